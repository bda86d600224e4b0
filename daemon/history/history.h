/* The past, in bounded memory. Start from a zeroed one. */
#pragma once

#include "daemon/history/events.h"
#include "daemon/history/roster.h"
#include "daemon/history/sharing.h"

typedef struct {
    Tiers tiers;
    Roster roster;
    Events events;
    Sharing sharing;
    Slice booking;            /* room to work in */
    uint64_t shared_until_ns; /* later GPU energy still waits to be shared */
} History;

/* Books the window that the meter has just closed, and amends those that its late amounts span. */
void history_add(History *history, const Meter *meter);
/* On the elapsed clock: the first reading, or a week ago. */
uint64_t history_watched_since_ns(const Meter *meter);
size_t history_bytes(const History *history);
void history_finish(History *history);

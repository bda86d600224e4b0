/* Decides what each tick reads: the dear sources only as often as someone can tell. */
#pragma once

#include "daemon/source/request.h"

/* Start from a zeroed one. */
typedef struct {
    uint64_t ticks;
    uint64_t sensors_elapsed_ns;
    uint64_t all_apps_elapsed_ns;
} Cadence;

/* The WANT_ bits of the tick at `now`. `watched`: someone subscribes, or a job runs. */
unsigned cadence_tick(Cadence *cadence, const Clocks *now, uint64_t interval_ns, bool watched);

/* One power rail, added up from the energy channels of all dies. */
#pragma once

#include "daemon/source/darwin/ioreport.h"

constexpr int MAX_RAIL_CHANNELS = 16;

/* A zeroed one is ready. */
typedef struct {
    size_t count;
    struct {
        uint64_t driver_id;
        char name[NAME_BYTES];
        uint64_t nj;
    } channels[MAX_RAIL_CHANNELS];
    uint64_t origin_nj; /* not 0 only after the channels have changed */
    uint64_t nj;
} RailSum;

/* The Rail that an energy channel belongs to, or ROLE_NONE: most are parts of another. */
int rail_of_channel(const char *name);

/* Whether the query, whose roles are rails, has found any channel of this one. */
bool rail_is_listed(const Subscription *subscription, size_t query, Rail rail);
/* Reads or fails the rail's part, and tells which. */
bool rail_sum_read(RailSum *sum, Subscription *subscription, size_t query, Rail rail,
                   Reading *reading);

/* Every pid. Walking /proc costs five times as much as asking after each pid, so the last list is
 * brought up to date for as long as few pids have been handed out since. */
#pragma once

#include "daemon/source/processes/kernel.h"

typedef struct {
    PidList pids;             /* in rising order */
    uint64_t tasks, last_pid; /* of /proc/loadavg at the last update; 0 if unknown */
    uint64_t updated_ns;
    uint64_t settled_pid; /* every fork up to this one is surely over */
    uint64_t settling_pid, settling_since_ns;
} Listing;

/* False, with errno, on failure. */
bool listing_update(Listing *listing, uint64_t now_ns);

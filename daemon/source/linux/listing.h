/* Every pid. Walking /proc costs as much as reading all the sleepers in it, so the list is kept
 * for as long as the kernel shows that nothing has been born or reaped. */
#pragma once

#include "daemon/source/processes/kernel.h"

typedef struct {
    PidList pids;
    uint64_t tasks, last_pid; /* of /proc/loadavg before the last walk */
    bool settled;
} Listing;

/* False, with errno, on failure. */
bool listing_update(Listing *listing);

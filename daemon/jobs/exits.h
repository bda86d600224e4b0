/* What the members of a job used between their last reading and their exit.
 *
 * A parent's counter gains all the CPU time of a child that it reaps. What was read from the child
 * itself is set against that gain, which leaves the time that only the parent can tell of. GPU time
 * has no such counter, and can only be estimated. */
#pragma once

#include "daemon/meter/meter.h"

/* One for each member that has not gone. */
typedef struct {
    uint64_t serial;
    uint64_t expected_ns; /* read from its children that have gone, and not yet in its counter */
    uint64_t overdue_ns;  /* the same, from the reading before */
    uint64_t surplus_ns;  /* of its last gain, what no child accounted for */
    size_t surplus_phase;
    double gpu_share;     /* of the last step that could be read */
    uint64_t gpu_tail_ns; /* at that rate, from then until its last client had closed */
    uint64_t blind_readings, blind_ns; /* in a row, in which its clients could not be read */
    bool used_gpu, had_client, ended;
} ExitWatch;

typedef ARRAY(ExitWatch) ExitWatches; /* by serial */

typedef struct Job Job;

/* For every reading of a running job. Books into its ledgers. */
void exits_add(Job *job, const Meter *meter);

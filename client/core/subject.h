/* What `get` and `wait` ask about: the machine or, with --pid or --name, those processes together.
 */
#pragma once

#include "client/core/session.h"
#include "common/metrics.h"

/* The machine's metric of that name, or the processes'. It must be one of the two. */
const Metric *subject_metric(bool of_processes, const char *name, Problem *problem);
/* For `snapshot`, `subscribe` or `summary`. */
json_t *subject_params(Session *session);
/* The processes' sum of one field of a reply to those params. `reason` is for NAN. */
double subject_sum(const json_t *result, const char *field, const char **reason);
/* The metric's value in a snapshot. */
double subject_value(bool of_processes, const json_t *snapshot, const Metric *metric,
                     const char **reason);

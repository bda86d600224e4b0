/* Conditions on metrics, as `wait` and `--budget` take them:
 *
 *     gpu_temp_c < 50    memory_bytes_max<=8GiB and wall_s < 5m
 */
#pragma once

#include "common/array.h"
#include "common/metrics.h"
#include "common/problem.h"

typedef struct {
    const Metric *metric;
    const char *sign; /* "<", "<=", "==", "!=", ">=" or ">" */
    double limit;     /* finite, in the metric's unit */
} Condition;

typedef ARRAY(Condition) Conditions;

/* Adds those of `text`, which "and", "&&" or a comma separates. `tables` ends with nullptr, and the
 * first that has a metric is taken. Free with ARRAY_FREE whatever this returns. */
bool conditions_parse(Conditions *conditions, const char *text, const MetricTable *const *tables,
                      Problem *problem);

/* Never for NAN. */
bool condition_holds(const Condition *condition, double value);

/* The value of each metric in one step of a chart. NAN is unknown. */
#pragma once

#include "daemon/history/range.h"

typedef enum { STATISTIC_AVG, STATISTIC_MAX } Statistic;

void series_of_system(const History *history, Range step, Statistic statistic,
                      double values[SYSTEM_METRIC_COUNT]);

/* The sum of some processes, step after step in order. */
typedef struct {
    const History *history;
    const bool *chosen; /* in the roster's order; borrowed */
    ARRAY(size_t) members;
    Standing *standing;
    const Bucket *last_leaf;
} ProcessSeries;

bool series_holds(ProcessMetric metric);
void process_series_init(ProcessSeries *series, const History *history, const bool *chosen);
void process_series_step(ProcessSeries *series, Range step, Statistic statistic,
                         double values[PROCESS_METRIC_COUNT]);
void process_series_finish(ProcessSeries *series);

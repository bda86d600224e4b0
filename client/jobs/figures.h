/* The figures of a job's report, as a table for budgets and for people. */
#pragma once

#include "common/metrics.h"

extern const MetricTable job_figures;

/* NAN if it is unknown. */
double figure_value(const json_t *report, const Metric *figure);
/* Why it is unknown, wholly or in part; nullptr if it is known. */
const char *figure_gap(const json_t *report, const Metric *figure);
/* How much more it may be, by what processes used between their last reading and their exit. */
double figure_margin(const json_t *report, const Metric *figure);

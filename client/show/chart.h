/* A series over time, as bars between labelled axes. */
#pragma once

#include "client/show/terminal.h"
#include "common/metrics.h"

typedef struct {
    const Metric *metric;
    const json_t *values; /* evenly spaced; null in gaps */
    double from_s, to_s;  /* start of the first step, and end of the last */
    bool peaks;           /* steps that share a column show their highest, not their mean */
    int height;           /* of the bars, in lines; even */
} Chart;

/* As wide as the terminal. At least one value must be known. Returns whether it marked a gap. */
bool chart_print(const Terminal *terminal, const Chart *chart);
const char *chart_gap_mark(const Terminal *terminal);

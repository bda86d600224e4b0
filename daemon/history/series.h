/* The value of each metric in one step of a chart. NAN is unknown. */
#pragma once

#include "daemon/history/cursor.h"
#include "daemon/history/range.h"

typedef enum { STATISTIC_AVG, STATISTIC_MAX } Statistic;

void series_of_system(const History *history, Range step, Statistic statistic,
                      double values[SYSTEM_METRIC_COUNT]);

bool series_holds(ProcessMetric metric);

typedef struct {
    Cursor cursor;
    bool is_empty; /* nobody was chosen, so nothing is known */
    /* Those of the chosen who ran before they were tracked, the first to be tracked last. */
    ARRAY(const Identity *) unseen;
} ProcessSeries;

/* Borrows `chosen`, which is in the roster's order. */
ProcessSeries series_open(const History *history, const bool *chosen);
/* The sum of the chosen. Steps must come in order. */
void series_of_processes(ProcessSeries *series, Range step, Statistic statistic,
                         double values[PROCESS_METRIC_COUNT]);
void series_close(ProcessSeries *series);

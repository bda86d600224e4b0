/* The value of each metric in one step of a chart. NAN is unknown. */
#pragma once

#include "daemon/history/cursor.h"
#include "daemon/history/range.h"

typedef enum { STATISTIC_AVG, STATISTIC_MAX } Statistic;

void series_of_system(const History *history, Range step, Statistic statistic,
                      double values[SYSTEM_METRIC_COUNT]);

bool series_holds(ProcessMetric metric);
/* The sum of the cursor's processes. Steps must come in order. */
void series_of_processes(Cursor *cursor, Range step, Statistic statistic,
                         double values[PROCESS_METRIC_COUNT]);

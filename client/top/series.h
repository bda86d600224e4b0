/* Metrics on a grid, kept up to date from the daemon's history. */
#pragma once

#include "client/core/session.h"
#include "client/top/timeline.h"

/* A zeroed one is empty. */
typedef struct {
    Grid grid;
    double *values;  /* a run of columns for each metric of the table */
    uint64_t chosen; /* a bit for each metric that was asked for */
    double newest_s; /* the newest sample when it was last loaded */
    double whole_s;  /* and when it was last loaded whole */
} Series;

typedef struct {
    const MetricTable *table;
    uint64_t chosen;
    int pid; /* with `name`, the process; unused without */
    const char *name;
} SeriesSource;

#define METRIC_BIT(metric) (UINT64_C(1) << (metric))

/* Asks only for the columns that may have changed. Finish it before giving it another source. */
bool series_update(Series *series, Session *session, const SeriesSource *source, const Grid *grid,
                   double newest_s);
void series_finish(Series *series);

/* NAN if unknown. */
double series_value(const Series *series, int metric, int column);
double series_peak(const Series *series, int metric);

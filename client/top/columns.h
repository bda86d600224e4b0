/* The columns of the table. */
#pragma once

#include "client/top/screen.h"
#include "common/metrics.h"

/* In the order in which they stand. */
typedef enum {
    COLUMN_PID,
    COLUMN_NAME,
    COLUMN_APP,
    COLUMN_GPU,
    COLUMN_GPU_POWER,
    COLUMN_CPU,
    COLUMN_CPU_POWER,
    COLUMN_GPU_MEMORY,
    COLUMN_MEMORY,
    COLUMN_RESIDENT,
    COLUMN_GPU_ENERGY,
    COLUMN_CPU_ENERGY,
    COLUMN_ANE_ENERGY,
    COLUMN_ENERGY,
    COLUMN_COUNT
} ColumnId;

constexpr int NO_METRIC = -1;
constexpr int NEVER = 1 << 20;

typedef struct {
    const char *title;
    const char *field; /* where it is no metric */
    int width;
    /* The narrowest terminal on which it is shown unless it is sorted by: */
    int process_room, app_room;
    int metric;  /* of a process in one window; without one, the column covers the charts' span */
    int account; /* what a summary has of it */
    Ink ink;
} Column;

extern const Column table_columns[COLUMN_COUNT];

/* Its name in a snapshot, or failing that in a summary. */
const char *column_field(ColumnId id);
/* Its name in a summary. */
const char *column_range_field(ColumnId id);
bool column_applies(ColumnId id, bool by_app);

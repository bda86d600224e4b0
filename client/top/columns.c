#include "client/top/columns.h"

const Column table_columns[COLUMN_COUNT] = {
    [COLUMN_PID] = {"PID", "pid", 7, 0, NEVER, NO_METRIC, NO_METRIC, INK_PLAIN},
    [COLUMN_NAME] = {"PROCESS", "name", 0, 0, 0, NO_METRIC, NO_METRIC, INK_PLAIN},
    [COLUMN_APP] = {"APP", "app", 14, 110, NEVER, NO_METRIC, NO_METRIC, INK_PLAIN},
    [COLUMN_GPU] = {"GPU", nullptr, 5, 0, 0, PROCESS_GPU_PERCENT, ACCOUNT_GPU_TIME, INK_GPU},
    [COLUMN_GPU_POWER] = {"GPU W", nullptr, 7, 0, 140, PROCESS_GPU_POWER, ACCOUNT_GPU_ENERGY,
                          INK_POWER},
    [COLUMN_CPU] = {"CPU", nullptr, 5, 0, 0, PROCESS_CPU_PERCENT, ACCOUNT_CPU_TIME, INK_CPU},
    [COLUMN_CPU_POWER] = {"CPU W", nullptr, 7, 120, 140, PROCESS_CPU_POWER, ACCOUNT_CPU_ENERGY,
                          INK_POWER},
    [COLUMN_GPU_MEMORY] = {"GPU MEM", nullptr, 8, 135, 160, PROCESS_GPU_MEMORY,
                           ACCOUNT_GPU_MEMORY_MAX, INK_MEMORY},
    [COLUMN_MEMORY] = {"MEMORY", nullptr, 8, 0, 0, PROCESS_MEMORY, ACCOUNT_MEMORY_MAX, INK_MEMORY},
    [COLUMN_RESIDENT] = {"RESIDENT", nullptr, 8, 0, 0, PROCESS_RESIDENT, ACCOUNT_RESIDENT_MAX,
                         INK_MEMORY},
    [COLUMN_GPU_ENERGY] = {"OF GPU", nullptr, 8, NEVER, 110, NO_METRIC, ACCOUNT_GPU_ENERGY,
                           INK_POWER},
    [COLUMN_CPU_ENERGY] = {"OF CPU", nullptr, 8, NEVER, 110, NO_METRIC, ACCOUNT_CPU_ENERGY,
                           INK_POWER},
    [COLUMN_ANE_ENERGY] = {"OF ANE", nullptr, 8, NEVER, 120, NO_METRIC, ACCOUNT_ANE_ENERGY,
                           INK_POWER},
    [COLUMN_ENERGY] = {"ENERGY", nullptr, 9, NEVER, 0, NO_METRIC, ACCOUNT_ENERGY, INK_POWER},
};

const char *column_field(ColumnId id) {
    int metric = table_columns[id].metric;
    return metric == NO_METRIC ? column_range_field(id) : process_metrics.metrics[metric].name;
}

const char *column_range_field(ColumnId id) {
    const Column *column = &table_columns[id];
    return column->field ? column->field : account_metrics.metrics[column->account].name;
}

bool column_applies(ColumnId id, bool by_app) {
    return (by_app ? table_columns[id].app_room : table_columns[id].process_room) != NEVER;
}

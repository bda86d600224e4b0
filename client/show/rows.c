#include "client/show/rows.h"

#include <string.h>

#include "client/show/field.h"
#include "client/show/format.h"

constexpr double MUCH_MAPPED_BYTES = 512.0 * 1024 * 1024;

constexpr int DETAIL_SPARE = 6;
constexpr int METRIC_PAIR_WIDTH = 36;

bool rows_know(const json_t *rows, const char *field) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_is_number(json_object_get(json_array_get(rows, i), field)))
            return true;
    return false;
}

bool rows_are_groups(const json_t *rows) {
    return rows_know(rows, "count");
}

bool row_maps_much(const json_t *row) {
    return field_number(row, "resident_bytes") - field_number(row, "memory_bytes") >
               MUCH_MAPPED_BYTES ||
           field_number(row, "resident_bytes_max") - field_number(row, "memory_bytes_max") >
               MUCH_MAPPED_BYTES;
}

bool rows_map_much(const json_t *rows) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (row_maps_much(json_array_get(rows, i)))
            return true;
    return false;
}

void rows_add_name_columns(Table *table, bool groups) {
    if (!groups)
        table_add_column(table, (TableColumn){.title = "PID"});
    table_add_column(table, (TableColumn){.title = "Name", .left = true, .least_width = 8});
    if (groups)
        table_add_column(table, (TableColumn){.title = "Procs", .spare = 5});
    else
        table_add_column(table, (TableColumn){"App", .left = true, .least_width = 8, .spare = 4,
                                              .hide_unknown = true});
}

void rows_add_name_cells(Table *table, bool groups, const json_t *row) {
    if (!groups)
        table_add(table, isnan(field_number(row, "pid")) ? "app" : format_id(row, "pid").text);
    table_add(table, format_process_name(row).text);
    if (groups)
        table_add(table, field_number(row, "count") > 0 ? format_id(row, "count").text : "");
    else
        table_add(table, field_text(row, "app"));
}

void rows_add_label_cells(Table *table, bool groups, const char *label) {
    if (!groups)
        table_add(table, "");
    table_add(table, label);
    table_add(table, "");
}

static RowColumn snapshot_column(int metric, bool maps_much) {
    switch (metric) {
    case PROCESS_GPU_PERCENT:
    case PROCESS_CPU_PERCENT:
    case PROCESS_MEMORY:
        return (RowColumn){metric, nullptr, 0};
    case PROCESS_GPU_POWER:
        return (RowColumn){metric, "GPU pwr", 1};
    case PROCESS_CPU_POWER:
        return (RowColumn){metric, "CPU pwr", 2};
    case PROCESS_RESIDENT:
        return (RowColumn){metric, nullptr, maps_much ? 0 : 3};
    case PROCESS_GPU_MEMORY:
        return (RowColumn){metric, nullptr, 3};
    case PROCESS_THREADS:
        return (RowColumn){metric, nullptr, 5};
    default:
        return (RowColumn){metric, nullptr, DETAIL_SPARE};
    }
}

int rows_print_snapshot(const Terminal *terminal, const json_t *snapshot, const char *sort,
                        bool detail, Unknowns *unknowns) {
    const json_t *rows = json_object_get(snapshot, "processes");
    bool groups = rows_are_groups(rows);
    bool maps_much = rows_map_much(rows);
    const Metric *shown[PROCESS_METRIC_COUNT];
    size_t shown_count = 0;
    Table table = {};
    rows_add_name_columns(&table, groups);
    for (int i = 0; i < PROCESS_METRIC_COUNT; i++) {
        const Metric *metric = &process_metrics.metrics[i];
        bool sorted = sort && strcmp(sort, metric->name) == 0;
        if ((metric->flags & METRIC_DETAIL) && !detail && !sorted)
            continue;
        if (!rows_know(rows, metric->name)) {
            unknowns_add(unknowns, metric->label, notes_reason(snapshot, metric->name, true));
            continue;
        }
        RowColumn column = snapshot_column(i, maps_much);
        table_add_column(&table, (TableColumn){.title = column.title ? column.title : metric->label,
                                               .spare = sorted ? 0 : column.spare});
        shown[shown_count++] = metric;
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        rows_add_name_cells(&table, groups, row);
        for (size_t j = 0; j < shown_count; j++)
            table_add(&table, format_field(shown[j]->unit, row, shown[j]->name).text);
    }
    return table_print(&table, terminal);
}

void rows_print_metrics(const Terminal *terminal, const MetricTable *metrics, const json_t *values,
                        const json_t *result, Unknowns *unknowns) {
    ARRAY(const Metric *) known = {};
    for (int i = 0; i < metrics->count; i++) {
        const Metric *metric = &metrics->metrics[i];
        if (isnan(field_number(values, metric->name)))
            unknowns_add(unknowns, metric->label, notes_reason(result, metric->name, false));
        else
            *ARRAY_PUSH(&known) = metric;
    }
    size_t across = terminal->columns >= 2 * METRIC_PAIR_WIDTH ? 2 : 1;
    size_t down = (known.count + across - 1) / across;
    Table table = {};
    for (size_t i = 0; i < across; i++) {
        table_add_column(&table, (TableColumn){.left = true});
        table_add_column(&table, (TableColumn){});
    }
    for (size_t cell = 0; cell < down * across; cell++) {
        size_t index = cell % across * down + cell / across;
        const Metric *metric = index < known.count ? known.items[index] : nullptr;
        table_add(&table, metric
                              ? format_text("%s%s", cell % across ? "    " : "", metric->label).text
                              : "");
        table_add(&table,
                  metric ? format_metric(metric, field_number(values, metric->name)).text : "");
    }
    table_print(&table, terminal);
    ARRAY_FREE(&known);
}

static void end_keys(Keys *keys) {
    *ARRAY_PUSH(keys) = nullptr;
    keys->count--;
}

void keys_add(Keys *keys, const char *const *names) {
    for (; *names; names++)
        *ARRAY_PUSH(keys) = *names;
    end_keys(keys);
}

void keys_add_metrics(Keys *keys, const MetricTable *table, bool detail) {
    for (int i = 0; i < table->count; i++)
        if (detail || !(table->metrics[i].flags & METRIC_DETAIL))
            *ARRAY_PUSH(keys) = table->metrics[i].name;
    end_keys(keys);
}

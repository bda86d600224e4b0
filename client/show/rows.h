/* The rows of `processes`, in a snapshot or a summary: what their tables have in common. */
#pragma once

#include "client/show/notes.h"
#include "client/show/table.h"
#include "common/metrics.h"

typedef struct {
    int metric;        /* its index in the metric table */
    const char *title; /* nullptr for the metric's label */
    int spare;         /* as in TableColumn */
} RowColumn;

/* Whether they are groups, from `by`, and not processes. */
bool rows_are_groups(const json_t *rows);
bool rows_know(const json_t *rows, const char *field);
/* Whether this process is far larger than its footprint, as one is that maps a model's weights from
 * a file. Wherever its footprint is shown, its resident size must be too. */
bool row_maps_much(const json_t *row);
bool rows_map_much(const json_t *rows);

/* The leading columns: pid, name and app, or a group's name and count. */
void rows_add_name_columns(Table *table, bool groups);
void rows_add_name_cells(Table *table, bool groups, const json_t *row);
/* In their place, for a line such as "Total". */
void rows_add_label_cells(Table *table, bool groups, const char *label);

/* A snapshot's table, which always has the column `sort`, if that is not nullptr. Adds the columns
 * that are wholly unknown to `unknowns`. Returns how many were left out for want of room. */
int rows_print_snapshot(const Terminal *terminal, const json_t *snapshot, const char *sort,
                        bool detail, Unknowns *unknowns);

/* Each known metric of `values` under its label, in as many columns as fit. The others are added to
 * `unknowns`, with the reasons that `result` gives. */
void rows_print_metrics(const Terminal *terminal, const MetricTable *metrics, const json_t *values,
                        const json_t *result, Unknowns *unknowns);

typedef ARRAY(const char *) Keys;

/* Adds the names of a table's metrics, and a nullptr that `count` leaves out. */
void keys_add_metrics(Keys *keys, const MetricTable *table, bool detail);
void keys_add(Keys *keys, const char *const *names);

#include "client/top/series.h"

#include <string.h>

#include "client/show/field.h"
#include "client/show/format.h"

constexpr double AMENDED_WITHIN_S = 15.0; /* a rail that is published late changes past windows */
constexpr double WHOLE_EVERY_S = 60.0;

static double *run_of(const Series *series, int metric) {
    return series->values + (size_t)metric * (size_t)series->grid.columns;
}

static json_t *ask_history(Session *session, const SeriesSource *source, const Grid *grid,
                           int first) {
    json_t *names = json_array();
    for (int metric = 0; metric < source->table->count; metric++)
        if (source->chosen & METRIC_BIT(metric))
            json_array_append_new(names, json_string(source->table->metrics[metric].name));
    json_t *params = json_pack("{s:f,s:f,s:s,s:o}", "since", fmax(grid_end_s(grid, first - 1), 0),
                               "until", grid_end_s(grid, grid->columns - 1), "step",
                               format_text("%.0fs", grid->step_s).text, "metrics", names);
    if (source->name)
        json_object_set_new(params, "pid", json_integer(source->pid));
    if (source->name && *source->name)
        json_object_set_new(params, "name", json_string(source->name));
    return session_call(session, "history", params);
}

/* The daemon's steps are coarser than ours where the history has just been rolled up. */
static void take_run(double *run, const Grid *grid, int first, const json_t *history,
                     const json_t *values) {
    const json_t *times = json_object_get(history, "time");
    double step_s = field_number(history, "step_s");
    size_t at = 0;
    for (int column = first; column < grid->columns; column++) {
        double middle_s = grid_end_s(grid, column) - grid->step_s / 2;
        while (number_of(json_array_get(times, at)) < middle_s)
            at++;
        bool covered = number_of(json_array_get(times, at)) - step_s < middle_s;
        run[column] = covered ? number_of(json_array_get(values, at)) : (double)NAN;
    }
}

/* The first column to load, or `columns` for none. */
static int first_stale_column(const Series *series, const SeriesSource *source, const Grid *grid,
                              double newest_s) {
    const Grid *old = &series->grid;
    int64_t shift = grid->last_step - old->last_step;
    if (!series->values || series->chosen != source->chosen || old->columns != grid->columns ||
        old->step_s != grid->step_s || old->phase_s != grid->phase_s || shift < 0 ||
        newest_s < series->newest_s || newest_s - series->whole_s >= WHOLE_EVERY_S)
        return 0;
    int64_t first = grid->columns - shift;
    int64_t amended = grid_column_of(grid, series->newest_s - AMENDED_WITHIN_S);
    if (newest_s != series->newest_s && amended < first)
        first = amended;
    return first > 0 ? (int)first : 0;
}

bool series_update(Series *series, Session *session, const SeriesSource *source, const Grid *grid,
                   double newest_s) {
    int first = first_stale_column(series, source, grid, newest_s);
    if (first == grid->columns)
        return true;
    json_t *history = ask_history(session, source, grid, first);
    if (!history)
        return false;
    int64_t shift = grid->last_step - series->grid.last_step;
    if (first == 0) {
        size_t count = (size_t)source->table->count * (size_t)grid->columns;
        series->values = alloc_resize(series->values, count, sizeof *series->values);
        series->whole_s = newest_s;
    }
    series->grid = *grid;
    series->chosen = source->chosen;
    series->newest_s = newest_s;
    const json_t *runs = json_object_get(history, "series");
    for (int metric = 0; metric < source->table->count; metric++) {
        if (!(source->chosen & METRIC_BIT(metric)))
            continue;
        double *run = run_of(series, metric);
        if (first > 0)
            memmove(run, run + shift, (size_t)first * sizeof *run);
        take_run(run, grid, first, history,
                 json_object_get(runs, source->table->metrics[metric].name));
    }
    json_decref(history);
    return true;
}

void series_finish(Series *series) {
    free(series->values);
    *series = (Series){};
}

double series_value(const Series *series, int metric, int column) {
    bool held =
        (series->chosen & METRIC_BIT(metric)) && column >= 0 && column < series->grid.columns;
    return held ? run_of(series, metric)[column] : (double)NAN;
}

double series_peak(const Series *series, int metric) {
    double peak = NAN;
    for (int column = 0; column < series->grid.columns; column++)
        peak = fmax(peak, series_value(series, metric, column));
    return peak;
}

#include "client/top/listing.h"

#include <string.h>
#include <strings.h>

#include "client/report/report.h"
#include "client/show/field.h"
#include "client/show/rows.h"
#include "client/top/fetch.h"
#include "client/top/layout.h"
#include "common/text.h"

constexpr double SPARKLINE_MOST_AGE_S = 30.0;
constexpr double ENERGY_EVERY_S = 5.0;

constexpr int LONGEST_WINDOW_STEPS = 120;

static json_t *common_params(const Top *top) {
    json_t *params = json_pack("{s:s,s:b}", "by", top->by_app ? "app" : "process", "all", true);
    if (top->pids)
        json_object_set_new(params, "pid", json_deep_copy(top->pids));
    return params;
}

/* The daemon sorts and filters processes, so that only a screenful crosses the socket. Apps are
 * joined from two replies, so that is done here. */
static json_t *row_params(const Top *top, const char *sort_field) {
    json_t *params = common_params(top);
    int reach = top->selected > top->scroll ? top->selected : top->scroll;
    json_object_set_new(params, "limit", json_integer(top->by_app ? 0 : reach + top->screen.lines));
    if (top->by_app)
        return params;
    char filter[3 * sizeof top->filter];
    text_copy(filter, sizeof filter, top->filter, sizeof top->filter);
    if (filter[strspn(filter, " ")])
        json_object_set_new(params, "name", json_string(filter));
    if (top_sort(top) != COLUMN_GPU) /* The default order breaks its ties by CPU use. */
        json_object_set_new(params, "sort", json_string(sort_field));
    return params;
}

json_t *listing_snapshot_params(const Top *top) {
    if (top->details.is_open)
        return json_pack("{s:i,s:b,s:b}", "pid", top->details.of.pid, "all", true, "detail", true);
    return top->timeline.in_past ? json_pack("{s:i}", "limit", 1)
                                 : row_params(top, column_field(top_sort(top)));
}

static Row *add_row(Listing *listing, const json_t *source) {
    Row *row = ARRAY_PUSH(&listing->rows);
    const json_t *pid = json_object_get(source, "pid");
    row->pid = json_is_integer(pid) ? (int)json_integer_value(pid) : NO_PID;
    text_copy(row->name, sizeof row->name, field_text_or(source, "name", ""), SIZE_MAX);
    text_copy(row->app, sizeof row->app, field_text_or(source, "app", ""), SIZE_MAX);
    row->title = format_process_name(source);
    row->start_s = field_number(source, "start_time");
    row->end_s = field_number(source, "end_time");
    row->maps_much = row_maps_much(source);
    for (int id = 0; id < COLUMN_COUNT; id++)
        row->values[id] = NAN;
    return row;
}

/* As `history` has it: an amount is divided by the time for which it was measured. */
static double past_value(const json_t *summary, const json_t *source, ColumnId id) {
    double amount = field_number(source, column_range_field(id));
    const Metric *metric = &process_metrics.metrics[table_columns[id].metric];
    if (metric->kind != KIND_RATE)
        return amount;
    const char *total = column_range_field(id == COLUMN_CPU_POWER ? COLUMN_CPU : id);
    double measured_s = field_number(json_object_get(summary, "measured_s"), total);
    double scale = metric->unit == UNIT_PERCENT ? 100 : 1;
    return measured_s > 0 ? scale * amount / measured_s : (double)NAN;
}

static void take_rows(Listing *listing, const json_t *result, bool is_summary) {
    const json_t *sources = json_object_get(result, "processes");
    listing->rows.count = 0;
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        Row *row = add_row(listing, source);
        for (ColumnId id = 0; id < COLUMN_COUNT; id++) {
            if (table_columns[id].metric == NO_METRIC)
                continue;
            row->values[id] = is_summary ? past_value(result, source, id)
                                         : field_number(source, column_field(id));
            row->partial[id] = is_summary && report_is_partial(source, table_columns[id].account);
        }
    }
    listing->count =
        (int)listing->rows.count + (int)json_integer_value(json_object_get(result, "omitted"));
    listing->to_s = field_number(result, is_summary ? "to" : "time");
    listing->from_s = is_summary ? field_number(result, "from") : listing->to_s;
}

static json_t *ask_summary(Top *top, json_t *params, int first_column, int last_column) {
    const Grid *grid = &top->timeline.grid;
    json_object_set_new(params, "since", json_real(fmax(grid_end_s(grid, first_column - 1), 0)));
    json_object_set_new(params, "until", json_real(grid_end_s(grid, last_column)));
    return session_call(top->session, "summary", params);
}

/* A window counts where it ends, so the one that holds the cursor may lie some steps ahead. */
static json_t *ask_moment(Top *top) {
    int cursor = timeline_cursor_column(&top->timeline);
    for (int last = cursor;; last++) {
        json_t *params = row_params(top, column_range_field(top_sort(top)));
        json_t *summary = ask_summary(top, params, cursor, last);
        if (!summary || !isnan(field_number(summary, "to")) || top_sleep_in(top, last) ||
            last == cursor + LONGEST_WINDOW_STEPS)
            return summary;
        json_decref(summary);
    }
}

static bool fetch_energy(Top *top) {
    double age_s = top->timeline.held.newest_s - field_number(top->energy, "to");
    if (!top->timeline.in_past && age_s >= 0 && age_s < ENERGY_EVERY_S && !top->has_ended)
        return true;
    json_t *params = common_params(top);
    json_object_set_new(params, "limit", json_integer(0));
    return replace_json(&top->energy,
                        ask_summary(top, params, 0, timeline_cursor_column(&top->timeline)));
}

static void join_energy(Listing *listing, const json_t *summary) {
    const json_t *sources = json_object_get(summary, "processes");
    size_t present = listing->rows.count;
    for (size_t i = 0; i < json_array_size(sources); i++) {
        const json_t *source = json_array_get(sources, i);
        const char *name = field_text_or(source, "name", "");
        size_t at = 0;
        while (at < present && strcmp(listing->rows.items[at].name, name) != 0)
            at++;
        Row *row = at < present ? &listing->rows.items[at] : add_row(listing, source);
        row->maps_much &= at < present;
        for (ColumnId id = COLUMN_GPU_ENERGY; id <= COLUMN_ENERGY; id++) {
            row->values[id] = report_amount(source, table_columns[id].account);
            row->partial[id] = report_is_partial(source, table_columns[id].account);
        }
    }
}

static int compare_apps(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    if (a->tie_rank != b->tie_rank)
        return a->tie_rank < b->tie_rank ? 1 : -1;
    return strcasecmp(a->name, b->name);
}

static void filter_and_sort_apps(Top *top) {
    Listing *listing = &top->listing;
    size_t kept = 0;
    for (size_t i = 0; i < listing->rows.count; i++) {
        Row row = listing->rows.items[i];
        row.rank = fmax(row.values[top_sort(top)], -1); /* The unknown come last. */
        row.tie_rank = top_sort(top) == COLUMN_NAME ? 0 : fmax(row.values[COLUMN_CPU], -1);
        if (text_contains(row.name, top->filter))
            listing->rows.items[kept++] = row;
    }
    listing->rows.count = kept;
    listing->count = (int)kept;
    ARRAY_SORT(&listing->rows, compare_apps);
}

static bool is_same_row(const Row *a, const Row *b) {
    return a->pid == b->pid && strcmp(a->name, b->name) == 0 &&
           !(fabs(a->start_s - b->start_s) > 1);
}

static bool load_rows(Top *top) {
    if (top->timeline.in_past) {
        json_t *summary = ask_moment(top);
        if (!summary)
            return false;
        take_rows(&top->listing, summary, true);
        json_decref(summary);
    } else {
        take_rows(&top->listing, top->snapshot, false);
    }
    if (!top->by_app)
        return true;
    if (!fetch_energy(top))
        return false;
    top->whole = report_whole(top->energy, ACCOUNT_ENERGY);
    join_energy(&top->listing, top->energy);
    filter_and_sort_apps(top);
    return true;
}

bool listing_fetch_rows(Top *top) {
    Listing *listing = &top->listing;
    bool follows = top->selected >= 0 && (size_t)top->selected < listing->rows.count;
    Row followed = follows ? listing->rows.items[top->selected] : (Row){};
    if (!load_rows(top))
        return false;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const Row *row = &listing->rows.items[i];
        if (follows && is_same_row(row, &followed))
            top->selected = (int)i;
        for (ColumnId id = 0; id < COLUMN_COUNT; id++)
            if (id == COLUMN_APP ? row->app[0] != '\0' : !isnan(row->values[id]))
                listing->known |= METRIC_BIT(id);
    }
    return true;
}

void listing_scroll_to_selection(Top *top) {
    int count = (int)top->listing.rows.count;
    int room = top->layout.row_count;
    if (top->selected >= count)
        top->selected = count - 1;
    if (top->scroll <= top->selected - room)
        top->scroll = top->selected - room + 1;
    if (top->scroll > top->selected)
        top->scroll = top->selected;
    if (top->scroll > count - room)
        top->scroll = count - room;
    if (top->scroll < 0)
        top->scroll = 0;
}

ColumnId listing_sparkline_column(const Top *top) {
    ColumnId sort = layout_sorted_column(top);
    if (table_columns[sort].metric != NO_METRIC)
        return sort;
    return top->layout.widths[COLUMN_GPU] ? COLUMN_GPU : COLUMN_CPU;
}

static Sparkline *find_sparkline(const Listing *listing, const Row *row) {
    for (size_t i = 0; i < listing->sparklines.count; i++)
        if (is_same_row(&listing->sparklines.items[i].of, row))
            return &listing->sparklines.items[i];
    return nullptr;
}

const Series *listing_sparkline(const Listing *listing, const Row *row) {
    const Sparkline *sparkline = find_sparkline(listing, row);
    return sparkline ? &sparkline->series : nullptr;
}

static bool fetch_sparkline(Top *top, const Row *row) {
    Sparkline *sparkline = find_sparkline(&top->listing, row);
    if (!sparkline)
        sparkline = ARRAY_PUSH(&top->listing.sparklines);
    sparkline->of = *row;
    sparkline->is_wanted = true;
    Series *series = &sparkline->series;
    Grid grid = grid_condense(&top->timeline.grid, top->layout.graph_width);
    SeriesSource source = {&process_metrics,
                           METRIC_BIT(table_columns[listing_sparkline_column(top)].metric),
                           row->pid, row->name};
    /* A request for each row at each tick would be most of our cost, so a step's worth may pass. */
    double newest_s = top->timeline.held.newest_s;
    bool may_wait = series->chosen == source.chosen && grid_equals(&series->grid, &grid) &&
                    newest_s - series->newest_s < SPARKLINE_MOST_AGE_S && !top->has_ended;
    return may_wait || series_update(series, top->session, &source, &grid, newest_s);
}

static void drop_unwanted_sparklines(Listing *listing) {
    for (size_t i = listing->sparklines.count; i-- > 0;) {
        Sparkline *sparkline = &listing->sparklines.items[i];
        if (sparkline->is_wanted) {
            sparkline->is_wanted = false;
        } else {
            series_finish(&sparkline->series);
            ARRAY_REMOVE(&listing->sparklines, i, 1);
        }
    }
}

bool listing_fetch_sparklines(Top *top) {
    Listing *listing = &top->listing;
    bool fetched = true;
    int end = top->scroll + top->layout.row_count;
    for (int i = top->scroll; fetched && i < end && i < (int)listing->rows.count; i++)
        if (listing->rows.items[i].pid != NO_PID)
            fetched = fetch_sparkline(top, &listing->rows.items[i]);
    drop_unwanted_sparklines(listing);
    return fetched;
}

void listing_drop_sparklines(Listing *listing) {
    drop_unwanted_sparklines(listing); /* Between fetches, none is wanted. */
}

void listing_finish(Listing *listing) {
    listing_drop_sparklines(listing);
    ARRAY_FREE(&listing->sparklines);
    ARRAY_FREE(&listing->rows);
    *listing = (Listing){};
}

bool row_lives_in(const Row *row, double end_s, double step_s) {
    return !(row->start_s > end_s) && !(row->end_s < end_s - step_s);
}

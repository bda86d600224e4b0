#include "client/top/fetch.h"

#include <string.h>

#include "client/show/field.h"
#include "client/top/details.h"
#include "client/top/layout.h"
#include "client/top/listing.h"

constexpr double STATUS_EVERY_S = 30.0;
constexpr double USUAL_SPAN_S = 600.0;

/* Charts, marks and the line of facts draw on these. */
static const uint64_t shown_metrics =
    METRIC_BIT(SYSTEM_GPU_PERCENT) | METRIC_BIT(SYSTEM_GPU_POWER) | METRIC_BIT(SYSTEM_GPU_FREQ) |
    METRIC_BIT(SYSTEM_GPU_TEMP) | METRIC_BIT(SYSTEM_GPU_MEMORY) | METRIC_BIT(SYSTEM_GPU_THROTTLED) |
    METRIC_BIT(SYSTEM_CPU_PERCENT) | METRIC_BIT(SYSTEM_CPU_POWER) | METRIC_BIT(SYSTEM_ANE_POWER) |
    METRIC_BIT(SYSTEM_SYSTEM_POWER) | METRIC_BIT(SYSTEM_FAN) | METRIC_BIT(SYSTEM_MEMORY_USED) |
    METRIC_BIT(SYSTEM_SWAP_USED) | METRIC_BIT(SYSTEM_MEMORY_PRESSURE) |
    METRIC_BIT(SYSTEM_THERMAL_PRESSURE) | METRIC_BIT(SYSTEM_BATTERY) |
    METRIC_BIT(SYSTEM_ON_BATTERY);

static Held read_held(const json_t *status) {
    Held held = {.interval_s = fmax(field_number(status, "interval_s"), 0.001)};
    held.oldest_s = field_number(status, "time");
    const json_t *tiers = json_object_get(json_object_get(status, "history"), "tiers");
    for (size_t i = 0; i < json_array_size(tiers) && held.tier_count < MOST_TIERS; i++) {
        const json_t *tier = json_array_get(tiers, i);
        held.tiers[held.tier_count].resolution_s = field_number(tier, "resolution_s");
        held.tiers[held.tier_count++].since_s = field_number(tier, "since");
        held.oldest_s = fmin(held.oldest_s, field_number(tier, "since"));
    }
    return held;
}

/* A sleep, or a clock that was set, moves the whole past. */
static bool past_may_have_moved(const Top *top, const json_t *before) {
    double passed_s = field_number(top->snapshot, "time") - field_number(before, "time");
    double ticks = field_number(top->snapshot, "seq") - field_number(before, "seq");
    return !(fabs(passed_s - ticks * top->timeline.held.interval_s) < 0.5);
}

static bool fetch_status(Top *top) {
    json_t *types = json_pack("{s:[s,s]}", "types", "sleep", "gpu_recovery");
    if (!replace_json(&top->events, session_call(top->session, "events", types)) ||
        !replace_json(&top->status, session_call(top->session, "status", nullptr)))
        return false;
    top->timeline.held = read_held(top->status);
    top->has_ended = field_is_true(json_object_get(top->status, "replay"), "done") &&
                     field_number(top->status, "seq") == field_number(top->snapshot, "seq");
    return true;
}

static bool fetch_present(Top *top) {
    json_t *before = top->snapshot;
    top->snapshot = session_call(top->session, "snapshot", listing_snapshot_params(top));
    bool moved = past_may_have_moved(top, before);
    json_decref(before);
    if (!top->snapshot)
        return false;
    double newest_s = field_number(top->snapshot, "time");
    if (isnan(newest_s))
        return failure_set(&top->session->failure, EXIT_FAILED, "the daemon's sample has no time");
    if (moved) {
        series_finish(&top->system);
        series_finish(&top->details.series);
        listing_drop_sparklines(&top->listing);
    }
    bool is_due = moved || !(newest_s - field_number(top->status, "time") < STATUS_EVERY_S);
    if (is_due && !fetch_status(top))
        return false;
    top->timeline.held.newest_s = newest_s;
    return true;
}

static void open_timeline(Top *top) {
    Timeline *timeline = &top->timeline;
    double held_s = timeline->held.newest_s - timeline->held.oldest_s;
    bool is_chosen = top->opening_span_s > 0;
    timeline_open(timeline, is_chosen        ? top->opening_span_s
                            : top->has_ended ? held_s
                                             : fmin(held_s, USUAL_SPAN_S));
    /* Full charts, unless that hides much of a recording. */
    if (!is_chosen && grid_span_s(&timeline->grid) > held_s * (top->has_ended ? 1.25 : 1.1))
        timeline_zoom_in(timeline);
    top->has_timeline = true;
}

static bool fetch_charts(Top *top) {
    Timeline *timeline = &top->timeline;
    timeline->grid.columns = top->screen.columns - GUTTER_COLUMNS;
    if (top->has_timeline)
        timeline_settle(timeline);
    else
        open_timeline(top);
    SeriesSource source = {.table = &system_metrics, .chosen = shown_metrics};
    if (!series_update(&top->system, top->session, &source, &timeline->grid,
                       timeline->held.newest_s))
        return false;
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++)
        if (!isnan(series_peak(&top->system, metric)) || !isnan(top_system_value(top, metric)))
            top->known |= METRIC_BIT(metric);
    return true;
}

bool fetch_view(Top *top) {
    if (!fetch_present(top) || !fetch_charts(top))
        return false;
    if (top->details.is_open) {
        layout_plan(top);
        return details_fetch(top);
    }
    if (!listing_fetch_rows(top))
        return false;
    layout_plan(top);
    listing_scroll_to_selection(top);
    return listing_fetch_sparklines(top);
}

void fetch_expire_status(Top *top) {
    json_object_del(top->status, "time");
}

void fetch_forget(Top *top) {
    replace_json(&top->status, nullptr);
    replace_json(&top->snapshot, nullptr);
    replace_json(&top->events, nullptr);
    replace_json(&top->energy, nullptr);
    series_finish(&top->system);
    listing_finish(&top->listing);
    details_close(&top->details);
    top->has_timeline = top->has_ended = false;
    top->timeline = (Timeline){};
    top->known = 0;
    top->selected = -1;
    top->scroll = 0;
}

double top_system_value(const Top *top, int metric) {
    if (top->timeline.in_past)
        return series_value(&top->system, metric, timeline_cursor_column(&top->timeline));
    return field_number(json_object_get(top->snapshot, "system"),
                        system_metrics.metrics[metric].name);
}

const char *top_reason(const Top *top, const char *name) {
    return field_text(json_object_get(top->snapshot, "unavailable"), name);
}

bool event_is(const json_t *event, const char *type) {
    return strcmp(field_text_or(event, "type", ""), type) == 0;
}

const json_t *top_sleep_in(const Top *top, int column) {
    const Grid *grid = &top->timeline.grid;
    const json_t *events = json_object_get(top->events, "events");
    double end_s = grid_end_s(grid, column);
    double interval_s = top->timeline.held.interval_s;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        /* From the first sample that it prevented to the last. Only a sleep has a duration. */
        double time_s = field_number(event, "time");
        if (time_s + interval_s <= end_s &&
            time_s + field_number(event, "duration_s") > end_s - grid->step_s)
            return event;
    }
    return nullptr;
}

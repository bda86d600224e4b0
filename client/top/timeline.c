#include "client/top/timeline.h"

#include <math.h>

#include "common/alloc.h"

constexpr double WEEK_S = 7 * 86400.0;

static const double steps_s[] = {1,   2,   5,   10,   15,   30,   60,   120,
                                 240, 600, 900, 1800, 3600, 7200, 10800};
constexpr int LAST_ZOOM = COUNT_OF(steps_s) - 1;

/* A step holds its end, and not its start. */
static int64_t grid_step_of(const Grid *grid, double time_s) {
    return (int64_t)ceil((time_s - grid->phase_s) / grid->step_s);
}

int64_t grid_column_of(const Grid *grid, double time_s) {
    return grid_step_of(grid, time_s) - grid->last_step + grid->columns - 1;
}

double grid_end_s(const Grid *grid, int column) {
    return (double)(grid->last_step - (grid->columns - 1 - column)) * grid->step_s + grid->phase_s;
}

double grid_span_s(const Grid *grid) {
    return grid->columns * grid->step_s;
}

bool grid_equals(const Grid *a, const Grid *b) {
    return a->step_s == b->step_s && a->phase_s == b->phase_s && a->last_step == b->last_step &&
           a->columns == b->columns;
}

Grid grid_condense(const Grid *grid, int columns) {
    int factor = (grid->columns + columns - 1) / columns;
    Grid condensed = *grid;
    condensed.step_s *= factor;
    condensed.columns = (grid->columns + factor - 1) / factor;
    double in_last_step_s = grid_end_s(grid, grid->columns - 1) - grid->step_s / 2;
    condensed.last_step = grid_step_of(&condensed, in_last_step_s);
    return condensed;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value > high ? high : value < low ? low : value;
}

/* Steps end between samples: on one, jitter would leave a step empty and give the next one two. */
static void keep_edges_off_samples(Timeline *timeline) {
    double interval_s = timeline->held.interval_s;
    double wanted_s = fmod(fabs(timeline->held.newest_s) + interval_s / 2, interval_s);
    if (!(fabs(remainder(wanted_s - timeline->grid.phase_s, interval_s)) <= interval_s / 4))
        timeline->grid.phase_s = wanted_s;
}

static double resolution_at(const Held *held, double time_s) {
    double resolution_s = held->interval_s;
    for (int i = 0; i < held->tier_count; i++) {
        resolution_s = fmax(resolution_s, held->tiers[i].resolution_s);
        if (held->tiers[i].since_s <= fmax(time_s, held->oldest_s))
            break;
    }
    return resolution_s;
}

/* Puts the cursor as near to `column` as shows no future, and no needless void before the past. */
static void place(Timeline *timeline, int zoom, int64_t column) {
    const Held *held = &timeline->held;
    Grid *grid = &timeline->grid;
    timeline->zoom = zoom;
    grid->step_s = steps_s[zoom];
    double first_sample_s = held->oldest_s + held->interval_s;
    timeline->cursor_s = timeline->in_past
                             ? fmin(fmax(timeline->cursor_s, first_sample_s), held->newest_s)
                             : held->newest_s;
    int64_t newest = grid_step_of(grid, held->newest_s);
    int64_t least = grid_step_of(grid, first_sample_s) + grid->columns - 1;
    int64_t after = grid->columns - 1 - clamp(column, 0, grid->columns - 1);
    grid->last_step = clamp(grid_step_of(grid, timeline->cursor_s) + after,
                            least < newest ? least : newest, newest);
}

static void place_where_held(Timeline *timeline, int zoom, int64_t column) {
    for (;; zoom++) {
        place(timeline, zoom, column);
        double left_s = grid_end_s(&timeline->grid, -1);
        if (zoom == LAST_ZOOM || steps_s[zoom] >= resolution_at(&timeline->held, left_s))
            return;
    }
}

void timeline_open(Timeline *timeline, double span_s) {
    int zoom = 0;
    while (zoom < LAST_ZOOM && steps_s[zoom] * timeline->grid.columns < fmin(span_s, WEEK_S))
        zoom++;
    timeline->in_past = false;
    timeline->grid.phase_s = NAN;
    keep_edges_off_samples(timeline);
    place_where_held(timeline, zoom, 0);
}

void timeline_settle(Timeline *timeline) {
    keep_edges_off_samples(timeline);
    place_where_held(timeline, timeline->zoom, grid_column_of(&timeline->grid, timeline->cursor_s));
}

int timeline_cursor_column(const Timeline *timeline) {
    return (int)grid_column_of(&timeline->grid, timeline->cursor_s);
}

void timeline_move(Timeline *timeline, int steps) {
    const Grid *grid = &timeline->grid;
    if (!timeline->in_past && steps < 0)
        steps++;
    timeline->cursor_s += steps * grid->step_s;
    timeline->in_past =
        grid_step_of(grid, timeline->cursor_s) <= grid_step_of(grid, timeline->held.newest_s);
    timeline_settle(timeline);
}

void timeline_go_to_oldest(Timeline *timeline) {
    timeline->in_past = true;
    timeline->cursor_s = timeline->held.oldest_s;
    timeline_settle(timeline);
}

void timeline_go_to_present(Timeline *timeline) {
    timeline->in_past = false;
    timeline_settle(timeline);
}

bool timeline_zoom_in(Timeline *timeline) {
    /* A step that is too fine for this span may be held for the shorter span of a finer one. */
    for (int zoom = timeline->zoom - 1; zoom >= 0; zoom--) {
        Timeline tried = *timeline;
        place_where_held(&tried, zoom, timeline_cursor_column(timeline));
        if (tried.zoom < timeline->zoom) {
            *timeline = tried;
            return true;
        }
    }
    return false;
}

bool timeline_zoom_out(Timeline *timeline) {
    if (timeline->zoom == LAST_ZOOM || grid_span_s(&timeline->grid) >= WEEK_S)
        return false;
    place_where_held(timeline, timeline->zoom + 1, timeline_cursor_column(timeline));
    return true;
}

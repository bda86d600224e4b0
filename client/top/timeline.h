/* Which stretch of time the charts show, and where the cursor is. */
#pragma once

#include <stdint.h>

/* Equal steps of time, one for each column. Step n ends at n * step_s + phase_s. */
typedef struct {
    double step_s, phase_s;
    int64_t last_step;
    int columns;
} Grid;

/* Below 0, or from `columns` up, if the moment is out of sight. */
int64_t grid_column_of(const Grid *grid, double time_s);
double grid_end_s(const Grid *grid, int column);
double grid_span_s(const Grid *grid);
bool grid_equals(const Grid *a, const Grid *b);
/* At least the same span in at most `columns`, each a whole number of the steps. */
Grid grid_condense(const Grid *grid, int columns);

constexpr int MOST_TIERS = 8;

/* What the daemon holds. */
typedef struct {
    double interval_s;
    double oldest_s, newest_s;
    struct {
        double resolution_s, since_s;
    } tiers[MOST_TIERS]; /* finest first */
    int tier_count;
} Held;

/* Set `held` and `grid.columns`, then open it. After changing them again, settle it. */
typedef struct {
    Held held;
    Grid grid;
    int zoom;
    bool in_past; /* else the cursor follows the newest sample */
    double cursor_s;
} Timeline;

/* With the finest steps that span `span_s`. */
void timeline_open(Timeline *timeline, double span_s);
/* Keeps the cursor in sight and within what is held, at steps no finer than are held there. */
void timeline_settle(Timeline *timeline);
int timeline_cursor_column(const Timeline *timeline);

/* Back if negative. The first step back stops at the newest column; past it lies the present. */
void timeline_move(Timeline *timeline, int steps);
void timeline_go_to_oldest(Timeline *timeline);
void timeline_go_to_present(Timeline *timeline);
/* These keep the cursor's moment, and return false at their limit. */
bool timeline_zoom_in(Timeline *timeline);
bool timeline_zoom_out(Timeline *timeline);

/* All that `top` knows and shows. fetch.c and keys.c change it, and the draw_ files only read. */
#pragma once

#include "client/report/report.h"
#include "client/show/format.h"
#include "client/top/columns.h"
#include "client/top/series.h"

constexpr int LEAST_COLUMNS = 80;
constexpr int LEAST_LINES = 24;
constexpr int GUTTER_COLUMNS = 20;
constexpr int MOST_CHARTS = 10;

typedef enum {
    LINK_WAITING, /* for the first sample */
    LINK_UP,
    LINK_SILENT, /* connected, but no sample or answer comes */
    LINK_GONE,
} Link;

/* A process or an app, at the cursor. */
typedef struct {
    char name[128];  /* as the daemon has it */
    Formatted title; /* with the script */
    char app[128];
    int pid;               /* NO_PID for an app, and for what an app used beyond its processes */
    double start_s, end_s; /* NAN if unknown, or alive */
    double values[COLUMN_COUNT];
    bool maps_much;
    bool partial[COLUMN_COUNT]; /* see report_is_partial */
    double rank, tie_rank;      /* for sorting apps */
} Row;

constexpr int NO_PID = -1;

typedef struct {
    Row of;
    Series series;
    bool is_wanted;
} Sparkline;

typedef struct {
    ARRAY(Row) rows; /* the first of them, down to the last in sight */
    int count;       /* of them all */
    double from_s, to_s;
    uint64_t known; /* a bit for each column in which there has been a value */
    ARRAY(Sparkline) sparklines;
} Listing;

typedef struct {
    int metric;
    const char *label;
    Ink ink;
    int lines;
} Chart;

/* Where each part of the screen starts. */
typedef struct {
    Chart charts[MOST_CHARTS];
    int chart_count;
    int charts_line, axis_line, lower_line, rows_line, row_count;
    int widths[COLUMN_COUNT]; /* 0 if hidden */
    int gap;                  /* after each column */
    int graph_width;          /* of the sparklines, or the apps' shares */
} Layout;

typedef struct {
    bool is_open;
    Row of;
    Series series;
    json_t *account;  /* its row in a summary of all that is held */
    json_t *lifetime; /* from `process`, while it lives */
    int scroll;
} Details;

typedef struct {
    Session *session;
    Screen screen;
    Layout layout;

    /* What the user chose: */
    const json_t *pids;
    double opening_span_s; /* 0 leaves it to us */
    int refresh_ms;
    bool by_app, shows_help, edits_filter;
    ColumnId sorts[2]; /* of processes, and of apps */
    char filter[96];
    int selected; /* a row, or -1 */
    int scroll;
    Formatted notice; /* until the next key */

    /* What the daemon said: */
    Link link;
    bool has_timeline, has_ended;
    double restart_s; /* when it came back, or 0 */
    json_t *status, *snapshot, *events;
    json_t *energy; /* a summary by app, from the charts' left edge to the cursor */
    Whole whole;    /* the energy of which each app has a share */
    Timeline timeline;
    Series system;
    uint64_t known; /* a bit for each system metric that has had a value */
    Listing listing;
    Details details;
} Top;

static inline ColumnId top_sort(const Top *top) {
    return top->sorts[top->by_app];
}

static inline bool top_fits(const Top *top) {
    return top->screen.columns >= LEAST_COLUMNS && top->screen.lines >= LEAST_LINES;
}

static inline bool top_is_replay(const Top *top) {
    return json_is_object(json_object_get(top->status, "replay"));
}

/* Takes `value`, and returns whether there is one. */
static inline bool replace_json(json_t **slot, json_t *value) {
    json_decref(*slot);
    *slot = value;
    return value != nullptr;
}

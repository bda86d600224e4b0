/* Filters, groups, sorts and limits the rows of a snapshot or a summary. */
#pragma once

#include "daemon/methods/result.h"

constexpr int MOST_FILTER_PIDS = 64;

extern const Param pid_param, name_param, by_param, sort_param, limit_param, all_param;

typedef struct {
    size_t pid_count;
    int32_t pids[MOST_FILTER_PIDS];
    char name[SCRIPT_BYTES];
    bool of_apps; /* rows are named by their app, so `name` is looked for there too */
} Filter;

typedef enum { BY_PROCESS, BY_NAME, BY_APP } Grouping;

typedef struct {
    Filter filter;
    int by;
    int sort; /* a metric's index, or one of the other fields of a row */
    size_t limit;
    bool all, detail;
} RowQuery;

bool filter_parse(Filter *filter, const json_t *params, Problem *problem);
bool filter_is_set(const Filter *filter);
bool filter_matches(const Filter *filter, int32_t pid, const char *name, const char *script,
                    const char *app);

/* `table` is process_metrics or account_metrics. Set the default limit first. */
bool row_query_parse(RowQuery *query, const MetricTable *table, const json_t *params,
                     Problem *problem);
bool row_query_equals(const RowQuery *a, const RowQuery *b);

constexpr int ROW_VALUES = PROCESS_METRIC_COUNT;

typedef struct {
    int32_t pid;    /* NO_PID for a group, and for an app's remainder */
    uint32_t count; /* of a group's processes */
    bool is_group, has_remainder;
    bool idle;        /* then it is dropped, after grouping, unless the query wants all */
    uint32_t unknown; /* a bit for each value, which then holds the part that is known */
    uint32_t slight;  /* and for each that, if unknown, is too little to make a group's so */
    const char *name, *script, *app; /* borrowed; empty if unknown */
    int64_t start_elapsed_ns, end_elapsed_ns;
    union { /* for sorting */
        double key;
        const char *text_key;
    };
    double values[ROW_VALUES];
} Row;

typedef ARRAY(Row) Rows;

/* NAN marks it unknown. */
void row_set(Row *row, int metric, double value);
double row_value(const Row *row, int metric);
/* Adds a reason, as `process.NAME`, for each value that the first `count` rows lack and that has
 * none yet. */
void rows_explain(const Rows *rows, size_t count, const MetricTable *table, bool detail,
                  json_t *unavailable);
/* Groups and sorts. Returns how many the limit lets through. */
size_t rows_arrange(Rows *rows, const MetricTable *table, const RowQuery *query);
/* With start and end times if `table` is account_metrics. */
json_t *row_json(const Row *row, const MetricTable *table, bool detail, const Engine *engine);

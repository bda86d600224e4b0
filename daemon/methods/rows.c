#include "daemon/methods/rows.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "daemon/methods/params.h"

static_assert((int)ACCOUNT_METRIC_COUNT <= (int)ROW_VALUES && ROW_VALUES <= 32, "a row holds both");

const Param pid_param = {"pid", "Only this pid, or these"};
const Param name_param = {"name", "Only those whose name or script holds this, in any letter case"};
const Param by_param = {"by", "One row for each: process (default), name or app"};
const Param sort_param = {"sort", "The field to sort by; GPU use by default"};
const Param limit_param = {"limit", "Most rows to return; 0 means all"};
const Param all_param = {"all", "List idle processes too"};

constexpr int SORT_GPU_USE = PROCESS_GPU_PERCENT;
constexpr int SORT_CPU_USE = PROCESS_CPU_PERCENT;
static_assert((int)SORT_GPU_USE == (int)ACCOUNT_GPU_TIME &&
                  (int)SORT_CPU_USE == (int)ACCOUNT_CPU_TIME,
              "each has the same place in both tables");

/* The other fields, numbered after the metrics. The last two are in summaries only. */
enum { SORT_PID = ROW_VALUES, SORT_COUNT, SORT_NAME, SORT_SCRIPT, SORT_APP, SORT_START, SORT_END };
static const char *const field_names[] = {"pid", "count",      "name",    "script",
                                          "app", "start_time", "end_time"};

bool filter_parse(Filter *filter, const json_t *params, Problem *problem) {
    return param_pids(params, &pid_param, filter->pids, MOST_FILTER_PIDS, &filter->pid_count,
                      problem) &&
           param_text(params, &name_param, filter->name, sizeof filter->name, problem);
}

bool filter_is_set(const Filter *filter) {
    return filter->pid_count > 0 || filter->name[0];
}

bool filter_matches(const Filter *filter, int32_t pid, const char *name, const char *script,
                    const char *app) {
    bool pid_matches = filter->pid_count == 0;
    for (size_t i = 0; i < filter->pid_count; i++)
        pid_matches |= filter->pids[i] == pid;
    return pid_matches && (!filter->name[0] || text_contains(name, filter->name) ||
                           text_contains(script, filter->name) ||
                           (filter->of_apps && text_contains(app, filter->name)));
}

static bool parse_sort(RowQuery *query, const MetricTable *table, const json_t *params,
                       Problem *problem) {
    char name[NAME_BYTES] = "";
    if (!param_text(params, &sort_param, name, sizeof name, problem))
        return false;
    query->sort = name[0] ? metric_find(table, name) : SORT_GPU_USE;
    int last = table == &account_metrics ? SORT_END : SORT_APP;
    for (int field = SORT_PID; field <= last && query->sort < 0; field++)
        if (strcasecmp(field_names[field - SORT_PID], name) == 0)
            query->sort = field;
    if (query->sort >= 0)
        return true;
    problem_unknown(problem, "field", name, metric_suggest(table, name));
    return problem_set(problem, "sort: %s", problem->text);
}

bool row_query_parse(RowQuery *query, const MetricTable *table, const json_t *params,
                     Problem *problem) {
    static const char *const groupings[] = {"process", "name", "app", nullptr};
    if (!params)
        return true;
    if (!filter_parse(&query->filter, params, problem) ||
        !param_choice(params, &by_param, groupings, &query->by, problem))
        return false;
    query->filter.of_apps = query->by == BY_APP;
    return parse_sort(query, table, params, problem) &&
           param_count(params, &limit_param, &query->limit, problem) &&
           param_flag(params, &all_param, &query->all, problem);
}

bool row_query_equals(const RowQuery *a, const RowQuery *b) {
    return a->by == b->by && a->sort == b->sort && a->limit == b->limit && a->all == b->all &&
           a->detail == b->detail && strcmp(a->filter.name, b->filter.name) == 0 &&
           a->filter.pid_count == b->filter.pid_count &&
           memcmp(a->filter.pids, b->filter.pids, a->filter.pid_count * sizeof(int32_t)) == 0;
}

void row_set(Row *row, int metric, double value) {
    row->values[metric] = isnan(value) ? 0 : value;
    row->unknown |= isnan(value) ? 1U << metric : 0;
}

double row_value(const Row *row, int metric) {
    return row->unknown & 1U << metric ? NAN : row->values[metric];
}

static int compare_names(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

/* What an app's remainder makes known, whatever its processes could not tell. */
#define TOLD_BY_REMAINDER \
    (1U << ACCOUNT_CPU_TIME | 1U << ACCOUNT_CPU_ENERGY | 1U << ACCOUNT_ANE_ENERGY | \
     1U << ACCOUNT_ENERGY)
/* A ratio, and peaks that may have come at different times. */
#define NOT_ADDITIVE (1U << PROCESS_IPC | 1U << PROCESS_PEAK_MEMORY)

static uint32_t unknown_together(const Row *group, const Row *row, const MetricTable *table) {
    if (row->has_remainder) {
        uint32_t unknown =
            (group->unknown & ~TOLD_BY_REMAINDER) | (row->unknown & TOLD_BY_REMAINDER);
        return unknown & 1U << ACCOUNT_GPU_ENERGY ? unknown | 1U << ACCOUNT_ENERGY : unknown;
    }
    return (group->unknown & row->unknown) | (group->unknown & ~group->slight) |
           (row->unknown & ~row->slight) | (table == &process_metrics ? NOT_ADDITIVE : 0);
}

static void add_values(Row *group, const Row *row, const MetricTable *table) {
    for (int metric = 0; metric < table->count; metric++) {
        bool is_peak = table == &account_metrics && table->metrics[metric].kind == KIND_GAUGE;
        group->values[metric] = is_peak ? fmax(group->values[metric], row->values[metric])
                                        : group->values[metric] + row->values[metric];
    }
    if (table == &account_metrics) /* no window is busier than the peak */
        group->values[ACCOUNT_GPU_PERCENT_MAX] =
            fmax(group->values[ACCOUNT_GPU_PERCENT_MAX], group->values[ACCOUNT_GPU_PERCENT_AVG]);
    uint32_t slight = group->slight & row->slight & group->unknown & row->unknown;
    group->unknown = unknown_together(group, row, table);
    group->slight = slight;
}

static void join(Row *group, const Row *row, const MetricTable *table) {
    add_values(group, row, table);
    group->has_remainder |= row->has_remainder;
    group->idle &= row->idle;
    if (row->end_elapsed_ns == NO_TIME ||
        (group->end_elapsed_ns != NO_TIME && row->end_elapsed_ns > group->end_elapsed_ns))
        group->end_elapsed_ns = row->end_elapsed_ns;
    if (row->has_remainder)
        return;
    group->count++;
    group->script = strcmp(group->script, row->script) == 0 ? group->script : "";
    group->app = strcmp(group->app, row->app) == 0 ? group->app : "";
    if (row->start_elapsed_ns < group->start_elapsed_ns)
        group->start_elapsed_ns = row->start_elapsed_ns;
}

static void group_rows(Rows *rows, const MetricTable *table, Grouping by) {
    for (size_t i = 0; i < rows->count; i++) {
        Row *row = &rows->items[i];
        if (by == BY_APP && row->app[0] && strcmp(row->app, row->name) != 0) {
            row->name = row->app;
            row->script = ""; /* "Terminal train.py" would claim all that the terminal ran */
        }
        row->key = row->has_remainder; /* a remainder comes last in its group */
    }
    ARRAY_SORT(rows, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        Row *row = &rows->items[i];
        Row *group = kept ? &rows->items[kept - 1] : nullptr;
        if (group && strcmp(group->name, row->name) == 0 &&
            (by == BY_APP || group->has_remainder == row->has_remainder)) {
            join(group, row, table);
            continue;
        }
        row->pid = NO_PID;
        row->count = !row->has_remainder;
        row->is_group = by == BY_APP || !row->has_remainder;
        rows->items[kept++] = *row;
    }
    rows->count = kept;
}

static int compare_ties(const Row *a, const Row *b) {
    double a_cpu = a->values[SORT_CPU_USE];
    double b_cpu = b->values[SORT_CPU_USE];
    if (a_cpu != b_cpu)
        return a_cpu > b_cpu ? -1 : 1;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int compare_keys(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    return a->key == b->key ? compare_ties(a, b) : a->key > b->key ? -1 : 1;
}

static int compare_texts(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    int order = !a->text_key[0] - !b->text_key[0];
    order = order ? order : strcasecmp(a->text_key, b->text_key);
    return order ? order : compare_ties(a, b);
}

/* Highest first, with the unknown last. */
static double sort_key(const Row *row, int sort) {
    /* A row of which only a part is known still ranks by that part. Where GPU use is unknown, it
     * ties with none, so that CPU use decides. */
    if (sort < ROW_VALUES)
        return row->values[sort] == 0 && (row->unknown & 1U << sort) && sort != SORT_GPU_USE
                   ? -1
                   : row->values[sort];
    switch (sort) {
    case SORT_PID:
        return row->pid == NO_PID ? -INFINITY : -(double)row->pid;
    case SORT_COUNT:
        return row->count;
    case SORT_START:
        return (double)row->start_elapsed_ns;
    default:
        return (double)row->end_elapsed_ns;
    }
}

size_t rows_arrange(Rows *rows, const MetricTable *table, const RowQuery *query) {
    if (query->by != BY_PROCESS)
        group_rows(rows, table, (Grouping)query->by);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (!rows->items[i].idle || query->all)
            rows->items[kept++] = rows->items[i];
    rows->count = kept;

    bool by_text = query->sort >= SORT_NAME && query->sort <= SORT_APP;
    for (size_t i = 0; i < rows->count; i++) {
        Row *row = &rows->items[i];
        const char *texts[] = {row->name, row->script, row->app};
        if (by_text)
            row->text_key = texts[query->sort - SORT_NAME];
        else
            row->key = sort_key(row, query->sort);
    }
    ARRAY_SORT(rows, by_text ? compare_texts : compare_keys);
    return query->limit && query->limit < rows->count ? query->limit : rows->count;
}

void rows_explain(const Rows *rows, size_t count, const MetricTable *table, bool detail,
                  json_t *unavailable) {
    uint32_t unknown = 0;
    for (size_t i = 0; i < count; i++)
        unknown |= rows->items[i].unknown;
    for (int index = 0; index < table->count; index++) {
        const Metric *metric = &table->metrics[index];
        if (!(unknown & 1U << index) || (!detail && metric->flags & METRIC_DETAIL))
            continue;
        char key[NAME_BYTES];
        snprintf(key, sizeof key, "process.%s", metric->name);
        bool of_group = table == &process_metrics && NOT_ADDITIVE & 1U << index;
        if (!json_object_get(unavailable, key))
            result_set_text(unavailable, key,
                            of_group ? "it does not add up over a group" : metric->null_when);
    }
}

json_t *row_json(const Row *row, const MetricTable *table, bool detail, const Engine *engine) {
    json_t *object = json_object();
    result_set(object, "pid", UNIT_COUNT, row->pid == NO_PID ? NAN : (double)row->pid);
    result_set_names(object, row->name, row->script, row->app);
    if (row->is_group)
        result_set_count(object, "count", row->count);
    if (table == &account_metrics) {
        result_set_moment(object, "start_time", engine, row->start_elapsed_ns);
        result_set_moment(object, "end_time", engine, row->end_elapsed_ns);
    }
    for (int metric = 0; metric < table->count; metric++)
        if (detail || !(table->metrics[metric].flags & METRIC_DETAIL))
            result_set_metric(object, &table->metrics[metric], row_value(row, metric));
    return object;
}

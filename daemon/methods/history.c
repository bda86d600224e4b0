#include <math.h>
#include <string.h>

#include "daemon/history/series.h"
#include "daemon/methods/params.h"
#include "daemon/methods/span.h"

enum { USUAL_POINTS = 300, MOST_POINTS = 12000, MOST_METRICS = SYSTEM_METRIC_COUNT };

static const Param step_param = {"step", "The length of each step; a round one by default"};
static const Param metrics_param = {"metrics", "A list of metrics; the main ones by default"};
static const Param stat_param = {"stat", "What a step shows: avg (default) or max"};

typedef struct {
    const Engine *engine;
    Span span;
    Filter filter;
    const MetricTable *table;
    int metrics[MOST_METRICS];
    size_t metric_count;
    int statistic;
    bool own_edges; /* the request gave a step, and both ends as numbers */

    Range range;
    uint64_t step_ns;
    int64_t last_end_ns;   /* elapsed */
    int64_t edge_slack_ns; /* a window that ends this long after a step still belongs to it */
    size_t points;
} Chart;

static bool add_metric(Chart *chart, const char *name, Problem *problem) {
    int metric = metric_find(chart->table, name);
    bool of_processes = chart->table == &process_metrics;
    if (metric < 0 && of_processes && metric_find(&system_metrics, name) >= 0)
        return problem_set(problem, "metrics: %s is the system's, so it takes no filter", name);
    if (metric < 0 && !of_processes && metric_find(&process_metrics, name) >= 0)
        return problem_set(problem, "metrics: %s is a process's, so it needs pid, name or job",
                           name);
    if (metric < 0) {
        problem_unknown(problem, "metric", name, metric_suggest(chart->table, name));
        return problem_set(problem, "metrics: %s", problem->text);
    }
    if (of_processes ? !series_holds((ProcessMetric)metric)
                     : chart->table->metrics[metric].flags & METRIC_DETAIL)
        return problem_set(problem, "metrics: the history does not keep %s", name);
    for (size_t i = 0; i < chart->metric_count; i++)
        if (chart->metrics[i] == metric)
            return true;
    chart->metrics[chart->metric_count++] = metric;
    return true;
}

/* Also takes names with commas or blanks between them, as people write them. */
static bool add_metrics(Chart *chart, const char *names, Problem *problem) {
    static const char separators[] = ", \t\r\n";
    for (names += strspn(names, separators); *names; names += strspn(names, separators)) {
        char name[NAME_BYTES];
        size_t length = strcspn(names, separators);
        snprintf(name, sizeof name, "%.*s", (int)length, names);
        if (!add_metric(chart, name, problem))
            return false;
        names += length;
    }
    return true;
}

static bool parse_metrics(Chart *chart, const json_t *params, Problem *problem) {
    const json_t *value = param_value(params, &metrics_param);
    if (!value)
        return add_metrics(chart,
                           chart->table == &process_metrics
                               ? "gpu_percent gpu_power_w cpu_percent memory_bytes resident_bytes"
                               : "gpu_percent gpu_power_w gpu_freq_mhz gpu_temp_c cpu_percent",
                           problem);
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        const char *names =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);
        if (!names)
            return param_refuse(&metrics_param, value, "a list of metrics", problem);
        if (!add_metrics(chart, names, problem))
            return false;
    }
    return chart->metric_count > 0 ||
           param_refuse(&metrics_param, value, "a list of metrics", problem);
}

static uint64_t round_step_ns(uint64_t length_ns) {
    static const uint64_t steps_ms[] = {100,   200,   500,    1000,   2000,   5000,    10000,
                                        30000, 60000, 120000, 300000, 900000, 1800000, 3600000};
    size_t i = 0;
    while (i + 1 < COUNT_OF(steps_ms) && length_ns / (steps_ms[i] * NS_PER_MS) > USUAL_POINTS)
        i++;
    return steps_ms[i] * NS_PER_MS;
}

/* False if the range is far wider than what is held, as with a `since` of 0. */
static bool plan_own_steps(Chart *chart) {
    uint64_t length_ns = (uint64_t)(chart->span.until_ns - chart->span.since_ns);
    chart->points = (length_ns - min_u64(length_ns, EDGE_SLACK_NS)) / chart->step_ns + 1;
    chart->last_end_ns = chart->span.since_ns + (int64_t)(chart->points * chart->step_ns);
    chart->edge_slack_ns = EDGE_SLACK_NS;
    return chart->points <= MOST_POINTS;
}

/* Short steps end on samples, or the ticks' jitter would leave one step empty and give the next
 * two. Long ones end on the wall clock's round times, as the minutes and quarter hours do. */
static void plan_steps(Chart *chart) {
    const Engine *engine = chart->engine;
    Range range = chart->range;
    uint64_t resolution_ns = span_resolution_ns(range, engine);
    if (!chart->step_ns)
        chart->step_ns = round_step_ns(
            range.first ? range.last->end_elapsed_ns - range.first->start_elapsed_ns : 0);
    chart->step_ns = max_u64(chart->step_ns, resolution_ns);
    if (!range.first)
        return;
    bool rolled_up = range.first->tier != TIER_SAMPLES;
    if (rolled_up)
        chart->step_ns = (chart->step_ns + resolution_ns - 1) / resolution_ns * resolution_ns;
    if (chart->own_edges && plan_own_steps(chart))
        return;

    int64_t last_ns = (int64_t)range.last->end_elapsed_ns;
    if (rolled_up) {
        uint64_t unit_ns =
            chart->step_ns <= tier_resolution_ns(TIER_QUARTERS) ? chart->step_ns : resolution_ns;
        uint64_t phase_ns =
            ((uint64_t)last_ns + engine->history.tiers.grid_offset_ns - NS_PER_MS) % unit_ns;
        chart->last_end_ns = last_ns + (int64_t)(unit_ns - phase_ns - NS_PER_MS);
        chart->edge_slack_ns = (int64_t)NS_PER_MS - 1;
    } else {
        chart->last_end_ns = last_ns;
        chart->edge_slack_ns = (int64_t)engine->feed->interval_ns / 2;
    }
    int64_t length_ns =
        chart->last_end_ns + chart->edge_slack_ns - (int64_t)range.first->end_elapsed_ns;
    chart->points = (size_t)length_ns / chart->step_ns + 1;
}

static Range step_range(const Chart *chart, int64_t end_ns) {
    const History *history = &chart->engine->history;
    int64_t until_ns = end_ns + chart->edge_slack_ns;
    int64_t since_ns = until_ns - (int64_t)chart->step_ns;
    int64_t first_ns = (int64_t)chart->range.first->end_elapsed_ns - 1;
    int64_t last_ns = (int64_t)chart->range.last->end_elapsed_ns;
    Range step = range_select(history, since_ns > first_ns ? since_ns : first_ns,
                              until_ns < last_ns ? until_ns : last_ns);
    if (step.first)
        return step;
    /* A step inside one long window is no gap: it shows that window. */
    const Bucket *next =
        tiers_first_leaf_ending_after(&history->tiers, (uint64_t)(until_ns > 0 ? until_ns : 0));
    bool inside = next && (int64_t)next->start_elapsed_ns < end_ns - chart->edge_slack_ns &&
                  next->end_elapsed_ns - next->start_elapsed_ns < bucket_awake_ns(next) + NS_PER_S;
    return inside ? (Range){next, next} : step;
}

static bool *choose_processes(const Chart *chart) {
    const Roster *roster = &chart->engine->history.roster;
    bool *chosen = alloc_zeroed(roster->all.count, sizeof *chosen);
    for (size_t i = 0; chart->table == &process_metrics && i < roster->all.count; i++)
        chosen[i] = roster->all.items[i].pid != NO_PID &&
                    span_chooses(&chart->span, &chart->filter, &roster->all.items[i]);
    return chosen;
}

static json_t *chart_json(const Chart *chart) {
    const Engine *engine = chart->engine;
    json_t *times = json_array();
    json_t *series = json_object();
    json_t *columns[MOST_METRICS];
    for (size_t i = 0; i < chart->metric_count; i++) {
        columns[i] = json_array();
        json_object_set_new(series, chart->table->metrics[chart->metrics[i]].name, columns[i]);
    }

    bool *chosen = choose_processes(chart);
    ProcessSeries processes;
    process_series_init(&processes, &engine->history, chosen);
    for (size_t point = 0; point < chart->points; point++) {
        int64_t end_ns =
            chart->last_end_ns - (int64_t)((chart->points - 1 - point) * chart->step_ns);
        double values[SYSTEM_METRIC_COUNT];
        if (chart->table == &process_metrics)
            process_series_step(&processes, step_range(chart, end_ns), (Statistic)chart->statistic,
                                values);
        else
            series_of_system(&engine->history, step_range(chart, end_ns),
                             (Statistic)chart->statistic, values);
        json_array_append_new(times, result_moment(engine, end_ns));
        for (size_t i = 0; i < chart->metric_count; i++)
            json_array_append_new(columns[i],
                                  metric_json(chart->table->metrics[chart->metrics[i]].unit,
                                              result_round_stat(values[chart->metrics[i]])));
    }
    process_series_finish(&processes);
    free(chosen);

    json_t *result = result_create(engine);
    result_set_seconds(result, "step_s", chart->step_ns);
    json_object_set_new(result, "time", times);
    json_object_set_new(result, "series", series);
    return result;
}

static bool run(Service *service, Call *call, const json_t *params, Problem *problem) {
    static const char *const statistics[] = {"avg", "max", NULL};
    Chart chart = {.engine = service->engine};
    SpanStatus status = span_parse(&chart.span, service->engine, params, problem);
    if (status != SPAN_OK)
        return span_refuse(status, call, problem);
    if (!filter_parse(&chart.filter, params, problem))
        return false;
    chart.table =
        filter_is_set(&chart.filter) || chart.span.job ? &process_metrics : &system_metrics;
    if (!parse_metrics(&chart, params, problem) ||
        !param_duration(params, &step_param, &chart.step_ns, problem) ||
        !param_choice(params, &stat_param, statistics, &chart.statistic, problem))
        return false;

    chart.own_edges = chart.step_ns && json_is_number(param_value(params, &since_param)) &&
                      json_is_number(param_value(params, &until_param));
    chart.range = span_range(&chart.span, service->engine);
    plan_steps(&chart);
    if (chart.points > MOST_POINTS)
        call_fail(call, ERROR_TOO_LARGE,
                  "that is %zu steps, and the limit is %d: use a longer step", chart.points,
                  MOST_POINTS);
    else
        call_reply(call, chart_json(&chart));
    return true;
}

const Method history_method = {"history", "Metrics over time, in equal steps",
                               PARAMS(&since_param, &until_param, &step_param, &metrics_param,
                                      &stat_param, &pid_param, &name_param, &job_filter_param),
                               run};

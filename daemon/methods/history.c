#include <math.h>
#include <string.h>

#include "daemon/history/series.h"
#include "daemon/methods/params.h"
#include "daemon/methods/steps.h"

constexpr int MOST_METRICS = SYSTEM_METRIC_COUNT;
static_assert((int)PROCESS_METRIC_COUNT <= MOST_METRICS, "a chart holds either table");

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
    Steps steps;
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
    for (size_t i = 0; i < value_item_count(value); i++) {
        const char *names = json_string_value(value_item(value, i));
        if (!names)
            return param_refuse(&metrics_param, value, "a list of metrics", problem);
        if (!add_metrics(chart, names, problem))
            return false;
    }
    return chart->metric_count > 0 ||
           param_refuse(&metrics_param, value, "a list of metrics", problem);
}

static bool *choose_processes(const Chart *chart) {
    const Roster *roster = &chart->engine->history.roster;
    bool *chosen = alloc_zeroed(roster->all.count, sizeof *chosen);
    for (size_t i = 0; i < roster->all.count; i++)
        chosen[i] = roster->all.items[i].pid != NO_PID &&
                    span_chooses(&chart->span, &chart->filter, &roster->all.items[i]);
    return chosen;
}

/* The values of each metric in turn. The caller frees them. */
static double *measure(const Chart *chart) {
    const Steps *steps = &chart->steps;
    double *columns = alloc_zeroed(chart->metric_count * steps->count, sizeof *columns);
    bool *chosen = chart->table == &process_metrics ? choose_processes(chart) : nullptr;
    ProcessSeries series = chosen ? series_open(steps->history, chosen) : (ProcessSeries){};
    for (size_t step = 0; step < steps->count; step++) {
        double values[MOST_METRICS];
        Range range = steps_range(steps, step);
        if (chart->table == &process_metrics)
            series_of_processes(&series, range, (Statistic)chart->statistic, values);
        else
            series_of_system(steps->history, range, (Statistic)chart->statistic, values);
        for (size_t i = 0; i < chart->metric_count; i++)
            columns[i * steps->count + step] = values[chart->metrics[i]];
    }
    series_close(&series);
    free(chosen);
    return columns;
}

static const char *empty_reason(const Chart *chart, int metric) {
    const Sample *sample = &chart->engine->meter.sample;
    if (chart->table == &process_metrics)
        return "no tracked process had it measured in this range, or its peak was not kept";
    return sample->system_reasons[metric][0] ? sample->system_reasons[metric] : NOT_IN_RANGE;
}

static json_t *head_json(const Chart *chart, const double *columns) {
    size_t count = chart->steps.count;
    json_t *unavailable = json_object();
    for (size_t i = 0; i < chart->metric_count; i++) {
        bool known = false;
        for (size_t step = 0; step < count && !known; step++)
            known = !isnan(columns[i * count + step]);
        if (!known)
            result_set_text(unavailable, chart->table->metrics[chart->metrics[i]].name,
                            empty_reason(chart, chart->metrics[i]));
    }
    json_t *times = json_array();
    for (size_t step = 0; step < count; step++)
        json_array_append_new(times,
                              result_moment(chart->engine, steps_end_ns(&chart->steps, step)));

    json_t *head = result_create(chart->engine);
    result_set_seconds(head, "step_s", chart->steps.step_ns);
    json_object_set_new(head, "unavailable", unavailable);
    json_object_set_new(head, "time", times);
    return head;
}

static void reply(const Chart *chart, Call *call) {
    double *columns = measure(chart);
    Buffer out = {};
    ResultList series = result_map_begin(&out, head_json(chart, columns), "series");
    for (size_t i = 0; i < chart->metric_count; i++) {
        const Metric *metric = &chart->table->metrics[chart->metrics[i]];
        const double *values = columns + i * chart->steps.count;
        json_t *column = json_array();
        for (size_t step = 0; step < chart->steps.count; step++)
            json_array_append_new(column,
                                  metric_json(metric->unit, result_round_stat(values[step])));
        result_map_add(&series, metric->name, column);
    }
    free(columns);
    result_list_reply(&series, call);
}

static bool answer(const Engine *engine, const Span *span, Call *call, const json_t *params,
                   Problem *problem) {
    static const char *const statistics[] = {"avg", "max", nullptr};
    Chart chart = {.engine = engine, .span = *span};
    if (!filter_parse(&chart.filter, params, problem))
        return false;
    chart.table =
        filter_is_set(&chart.filter) || chart.span.job ? &process_metrics : &system_metrics;
    uint64_t step_ns = 0;
    if (!parse_metrics(&chart, params, problem) ||
        !param_duration(params, &step_param, &step_ns, problem) ||
        !param_choice(params, &stat_param, statistics, &chart.statistic, problem))
        return false;

    bool own_edges = step_ns && json_is_number(param_value(params, &since_param)) &&
                     json_is_number(param_value(params, &until_param));
    chart.steps = steps_plan(engine, &chart.span, step_ns, own_edges);
    if (chart.steps.count > MOST_STEPS)
        call_fail(call, ERROR_TOO_LARGE,
                  "that is %zu steps, and the limit is %d: use a longer step", chart.steps.count,
                  MOST_STEPS);
    else
        reply(&chart, call);
    return true;
}

static bool run(Service *service, Call *call, const json_t *params, Problem *problem) {
    return span_run(answer, service->engine, call, params, problem);
}

const Method history_method = {"history", "Metrics over time, in equal steps",
                               PARAMS(&since_param, &until_param, &step_param, &metrics_param,
                                      &stat_param, &pid_param, &name_param, &job_filter_param),
                               run};

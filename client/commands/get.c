/* Status bars run this all day: on its way to a known value it loads no locale and no time zone. */
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/subject.h"
#include "client/core/value.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/notes.h"
#include "client/show/output.h"
#include "common/units.h"

static const Flag flag_over = {
    .name = "over",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "The average over the last DURATION, not the newest sample",
};
static const Flag flag_object = {.name = "json", .help = "Print the values as one JSON object"};

/* The rates of a process that the history gives exactly, as an amount over a time. */
typedef struct {
    ProcessMetric metric;
    const char *amount;
    double scale;
    const char *measured; /* the total that is known for as long as the amount */
} Rate;

static const Rate rates[] = {
    {PROCESS_GPU_PERCENT, "gpu_time_s", 100, "gpu_time_s"},
    {PROCESS_GPU_POWER, "gpu_energy_j", 1, "gpu_energy_j"},
    {PROCESS_CPU_PERCENT, "cpu_time_s", 100, "cpu_time_s"},
    {PROCESS_CPU_POWER, "cpu_energy_j", 1, "cpu_time_s"},
};

typedef struct {
    bool of_processes;
    const char *over;
    ARRAY(const Metric *) metrics;
    json_t *result; /* a snapshot or, with `over`, a summary */
} Query;

static const Rate *find_rate(const Metric *metric) {
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (metric == &process_metrics.metrics[rates[i].metric])
            return &rates[i];
    return nullptr;
}

static bool add_metric(Query *query, const char *name, Problem *problem) {
    const Metric *metric = subject_metric(query->of_processes, name, problem);
    if (!metric)
        return false;
    if (query->over && query->of_processes && !find_rate(metric))
        return problem_set(problem, "--over averages a process's GPU and CPU use and power, not %s",
                           name);
    if (query->over && (metric->flags & METRIC_DETAIL))
        return problem_set(problem, "%s is not kept in the history, so it takes no --over", name);
    *ARRAY_PUSH(&query->metrics) = metric;
    return true;
}

static bool choose_metrics(Query *query, const Invocation *invocation, Problem *problem) {
    bool chosen = true;
    for (char **word = invocation->arguments; chosen && *word; word++) {
        json_t *names = value_parse(&invocation->command->arguments, *word, problem);
        chosen = names != nullptr;
        for (size_t i = 0; chosen && i < json_array_size(names); i++)
            chosen = add_metric(query, json_string_value(json_array_get(names, i)), problem);
        json_decref(names);
    }
    return chosen;
}

static bool fetch_snapshot(Query *query, Session *session) {
    json_t *params = subject_params(session);
    for (size_t i = 0; i < query->metrics.count; i++)
        if (query->metrics.items[i]->flags & METRIC_DETAIL)
            json_object_set_new(params, "detail", json_true());
    query->result = session_call(session, "snapshot", params);
    return query->result != nullptr;
}

static bool fetch(Query *query, Session *session) {
    if (!query->over)
        return fetch_snapshot(query, session);
    session->may_start_daemon = false;
    json_t *params = subject_params(session);
    double over_s = from_nano(invocation_duration_ns(session->invocation, &flag_over, 0));
    json_object_set_new(params, "since", json_sprintf("%.3fs", over_s));
    query->result = session_call(session, "summary", params);
    if (!query->result)
        return false;
    double covered_s = field_number(query->result, "covered_s");
    if (covered_s > 0 && covered_s < over_s * 0.9)
        say("only %s of the last %s was measured", format_duration(covered_s).text,
            format_duration(over_s).text);
    return true;
}

static double value_of(const Query *query, const Metric *metric, const char **reason) {
    const json_t *result = query->result;
    if (!query->over)
        return subject_value(query->of_processes, result, metric, reason);
    if (!query->of_processes) {
        *reason = notes_reason(result, metric->name, false);
        return field_number(json_object_get(json_object_get(result, "system"), metric->name),
                            "avg");
    }
    const Rate *rate = find_rate(metric);
    double amount = subject_sum(result, rate->amount, reason);
    double span_s = field_number(json_object_get(result, "measured_s"), rate->measured);
    return span_s > 0 ? rate->scale * amount / span_s : (double)NAN;
}

static int print_values(const Query *query, bool as_json) {
    const json_t *result = query->result;
    json_t *object = json_object();
    Unknowns unknowns = {};
    if (isatty(STDERR_FILENO)) /* A poll must not fill a log with it. */
        notes_say_simulated(result);
    for (size_t i = 0; i < query->metrics.count; i++) {
        const Metric *metric = query->metrics.items[i];
        const char *reason;
        double value = value_of(query, metric, &reason);
        if (isnan(value))
            unknowns_add(&unknowns, metric->name, reason);
        if (as_json) {
            json_object_set_new(object, metric->name, output_json_number(value));
            continue;
        }
        if (isnan(value))
            putchar('-');
        else
            output_number(stdout, value);
        putchar(i + 1 < query->metrics.count ? ' ' : '\n');
    }
    if (as_json)
        output_json_line(stdout, object);
    json_decref(object);
    for (size_t i = 0; i < unknowns.count; i++)
        say("unknown: %s (%s)", unknowns.items[i].labels.items, unknowns.items[i].reason);
    int status = unknowns.count ? EXIT_FAILED : EXIT_DONE;
    unknowns_free(&unknowns);
    return status;
}

static int run(const Invocation *invocation, Session *session) {
    Query query = {.of_processes = flags_filter_processes(invocation),
                   .over = invocation_text(invocation, &flag_over)};
    Problem problem;
    int status;
    if (!choose_metrics(&query, invocation, &problem))
        status = fail(EXIT_USAGE, "%s", problem.text);
    else if (!fetch(&query, session))
        status = session_fail(session);
    else
        status = print_values(&query, invocation_has(invocation, &flag_object));
    json_decref(query.result);
    ARRAY_FREE(&query.metrics);
    return status;
}

const Command command_get = {
    .name = "get",
    .group = GROUP_PRESENT,
    .summary = "Print bare values, for a script or a status bar",
    .description = "The values stand on one line, in the order asked for, in the unit that ends "
                   "each metric's name. An unknown one is \"-\", and the exit status is then 1. "
                   "`gpuprocctl help metric-names` lists the metrics.\n"
                   "With --pid or --name, each value is the sum over the matching processes.",
    .arguments = {VALUE_LIST, "METRIC...", .metrics = METRICS(&system_metrics, &process_metrics)},
    .min_arguments = 1,
    .max_arguments = ARGUMENTS_UNLIMITED,
    .flags = FLAGS(&flag_over, &flag_pid, &flag_name, &flag_object),
    .examples =
        EXAMPLES({"gpuprocctl get gpu_percent gpu_power_w", "Two values, now"},
                 {"gpuprocctl get gpu_power_w --over 10s", "A steady figure for a status bar"},
                 {"gpuprocctl get resident_bytes --name ollama",
                  "A model server's memory, weights and all"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};

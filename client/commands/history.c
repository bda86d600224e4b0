#include <string.h>

#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/show/chart.h"
#include "client/show/csv.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/notes.h"
#include "client/show/output.h"
#include "client/show/table.h"

constexpr int LINES_AROUND_CHART = 4;
constexpr int LINES_AROUND_ALL = 4;
constexpr int LEAST_HEIGHT = 4;
constexpr int MOST_HEIGHT = 10;

static const Flag flag_step = {
    .name = "step",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "The length of each step (default: one that gives at most 300)",
    .is_param = true,
};
static const Flag flag_metrics = {
    .name = "metrics",
    .value = {VALUE_LIST, "METRIC,...", .metrics = METRICS(&system_metrics, &process_metrics)},
    .help = "The series to show",
    .is_param = true,
};
static const Flag flag_stat = {
    .name = "stat",
    .value = {.kind = VALUE_CHOICE, .name = "avg|max", .choices = CHOICES("avg", "max")},
    .help = "Each step's average (the default) or its peak",
    .is_param = true,
};
static const Flag flag_rows = {.name = "rows", .help = "Print rows even on a terminal"};

static const Metric *metric_called(const char *name, bool of_processes) {
    const MetricTable *table = of_processes ? &process_metrics : &system_metrics;
    int index = metric_find(table, name);
    return index < 0 ? nullptr : &table->metrics[index];
}

static bool has_value(const json_t *values) {
    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_is_number(json_array_get(values, i)))
            return true;
    return false;
}

static int chart_height(const Terminal *terminal, json_t *series) {
    int charts = 0;
    const char *name;
    json_t *values;
    json_object_foreach(series, name, values) {
        charts += has_value(values);
    }
    int height = (terminal->lines - LINES_AROUND_ALL) / (charts ? charts : 1) - LINES_AROUND_CHART;
    return height < LEAST_HEIGHT ? LEAST_HEIGHT : height > MOST_HEIGHT ? MOST_HEIGHT : height & ~1;
}

static void print_charts(const Terminal *terminal, const json_t *history, bool of_processes,
                         bool peaks) {
    const json_t *times = json_object_get(history, "time");
    json_t *series = json_object_get(history, "series");
    double step_s = field_number(history, "step_s");
    Chart chart = {
        .from_s = number_of(json_array_get(times, 0)) - step_s,
        .to_s = number_of(json_array_get(times, json_array_size(times) - 1)),
        .peaks = peaks,
        .height = chart_height(terminal, series),
    };
    notes_print_simulated(terminal, history);
    if (!(chart.to_s > chart.from_s)) {
        puts("Nothing is held for that range.");
        return;
    }
    terminal_line(terminal, STYLE_BOLD, "%s to %s, the %s of each %s",
                  format_time("%a %b %d %T", chart.from_s).text,
                  format_moment(chart.to_s, chart.from_s).text, peaks ? "peak" : "average",
                  format_duration(step_s).text);
    Unknowns unknowns = {};
    bool has_gap = false;
    const char *name;
    json_t *values;
    json_object_foreach(series, name, values) {
        chart.metric = metric_called(name, of_processes);
        chart.values = values;
        if (!chart.metric || !has_value(values)) {
            unknowns_add(&unknowns, name, notes_reason(history, name, of_processes));
            continue;
        }
        putchar('\n');
        has_gap |= chart_print(terminal, &chart);
    }
    if (has_gap)
        terminal_line(terminal, STYLE_DIM, "%s marks no value: asleep, or not measured.",
                      chart_gap_mark(terminal));
    unknowns_print(&unknowns, terminal);
}

static void print_rows(const Terminal *terminal, const json_t *history) {
    const json_t *times = json_object_get(history, "time");
    json_t *series = json_object_get(history, "series");
    const char *name;
    json_t *values;
    Table table = {.exact_titles = true};
    table_add_column(&table, (TableColumn){.title = "time", .left = true});
    json_object_foreach(series, name, values) {
        table_add_column(&table, (TableColumn){.title = name});
    }
    for (size_t i = 0; i < json_array_size(times); i++) {
        table_add(&table, format_time("%FT%T", number_of(json_array_get(times, i))).text);
        json_object_foreach(series, name, values) {
            const json_t *value = json_array_get(values, i);
            table_add(&table, json_is_number(value)
                                  ? format_text("%.*f", strstr(name, "_bytes") ? 0 : 3,
                                                json_number_value(value))
                                        .text
                                  : nullptr);
        }
    }
    table_print(&table, terminal);
}

static void print_csv(const json_t *history) {
    const json_t *times = json_object_get(history, "time");
    json_t *series = json_object_get(history, "series");
    const char *name;
    json_t *values;
    Csv csv = {.out = stdout};
    csv_add_text(&csv, "time");
    json_object_foreach(series, name, values) {
        csv_add_text(&csv, name);
    }
    csv_end_row(&csv);
    for (size_t i = 0; i < json_array_size(times); i++) {
        csv_add_value(&csv, json_array_get(times, i));
        json_object_foreach(series, name, values) {
            csv_add_value(&csv, json_array_get(values, i));
        }
        csv_end_row(&csv);
    }
}

static void say_if_coarser(const Invocation *invocation, const json_t *history) {
    double asked_s = (double)invocation_duration_ns(invocation, &flag_step, 0) / 1e9;
    if (asked_s > 0 && field_number(history, "step_s") > asked_s * 1.001)
        say("the steps are %s long, to fit how finely that range is held",
            format_field(UNIT_SECONDS, history, "step_s").text);
}

static int run(const Invocation *invocation, Session *session) {
    Terminal terminal = terminal_of(stdout);
    bool as_json = invocation_has(invocation, &flag_json);
    bool as_csv = invocation_has(invocation, &flag_csv);
    json_t *params = session_params(session);
    if (params && !as_json && !as_csv && !invocation_has(invocation, &flag_metrics))
        json_object_set_new(params, "metrics",
                            json_pack("[sss]", "gpu_percent", "gpu_power_w", "cpu_percent"));
    json_t *history = params ? session_call(session, "history", params) : nullptr;
    if (!history)
        return session_fail(session);
    say_if_coarser(invocation, history);
    if (as_json) {
        output_json(stdout, history);
    } else if (as_csv) {
        notes_say_simulated(history);
        print_csv(history);
    } else if (!terminal.is_terminal || invocation_has(invocation, &flag_rows)) {
        notes_say_simulated(history);
        print_rows(&terminal, history);
    } else {
        const char *stat = invocation_text(invocation, &flag_stat);
        print_charts(&terminal, history,
                     flags_filter_processes(invocation) || invocation_has(invocation, &flag_job),
                     stat && strcmp(stat, "max") == 0);
    }
    json_decref(history);
    return EXIT_DONE;
}

const Command command_history = {
    .name = "history",
    .group = GROUP_PAST,
    .summary = "Chart metrics over time",
    .description = "On a terminal each metric is a chart. In a pipe each step is a row, under the "
                   "local time of its end, with \"-\" where the machine slept or nothing was "
                   "measured. With --pid, --name or --job, the series are those processes' sums.",
    .flags = FLAGS(&flag_since, &flag_until, &flag_step, &flag_metrics, &flag_stat, &flag_pid,
                   &flag_name, &flag_job, &flag_rows, &flag_json, &flag_csv),
    .examples =
        EXAMPLES({"gpuprocctl history --since 8h --step 5m --metrics gpu_power_w,gpu_freq_mhz",
                  "Did the clock hold up overnight?"},
                 {"gpuprocctl history --since 1h --name python --metrics memory_bytes --stat max",
                  "Is the training run leaking?"}),
    .run = run,
};

#include <string.h>

#include "client/core/flags.h"
#include "client/core/stream.h"
#include "client/show/csv.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/output.h"
#include "client/show/rows.h"
#include "common/units.h"

constexpr int CELL_WIDTH = 8;
constexpr int TIME_WIDTH = 8;
constexpr int PID_WIDTH = 7;
constexpr int LEAST_NAME_WIDTH = 12;
constexpr int GAP = 2;

static const Flag flag_every = {
    .name = "every",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "Show one sample in each DURATION (default: every sample)",
    .is_param = true,
};
static const Flag flag_count = {
    .name = "count",
    .letter = 'c',
    .value = {.kind = VALUE_COUNT, .name = "N"},
    .help = "Stop after N samples",
};
static const Flag flag_columns = {
    .name = "metrics",
    .value = {VALUE_LIST, "METRIC,...", .metrics = METRICS(&system_metrics, &process_metrics)},
    .help = "The columns to show",
};

/* In the order in which they are given room. Resident size, unlike the footprint, counts a model's
 * mapped weights. */
static const char *const *const usual_of_machine =
    CHOICES("gpu_percent", "gpu_power_w", "gpu_freq_mhz", "gpu_temp_c", "cpu_percent",
            "cpu_power_w", "system_power_w", "memory_used_bytes");
static const char *const *const usual_of_process = CHOICES(
    "gpu_percent", "gpu_power_w", "cpu_percent", "resident_bytes", "memory_bytes", "cpu_power_w");

typedef struct {
    Terminal terminal;
    bool per_process;
    bool has_pids; /* the lines are not groups' */
    const MetricTable *table;
    Keys metrics;
    int lines_printed;
} Watch;

static const Metric *metric_called(const Watch *watch, const char *name) {
    return &watch->table->metrics[metric_find(watch->table, name)];
}

static int column_width(const Metric *metric) {
    int width = (int)strlen(metric->label);
    int least = metric->unit == UNIT_PERCENT ? 6 : CELL_WIDTH;
    return width > least ? width : least;
}

static bool take_named_metrics(Watch *watch, const json_t *names, json_t *params) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (metric_find(watch->table, name) < 0) {
            say(watch->per_process ? "%s is the machine's, and these lines are processes'"
                                   : "%s is a process's, so it needs --pid, --name or --by",
                name);
            return false;
        }
        keys_add(&watch->metrics, CHOICES(name));
        if (metric_called(watch, name)->flags & METRIC_DETAIL)
            json_object_set_new(params, "detail", json_true());
    }
    return true;
}

/* Those that fit, less what the first sample gives a reason for lacking. */
static void take_usual_metrics(Watch *watch, const json_t *snapshot) {
    int room = watch->terminal.columns - TIME_WIDTH - GAP - LEAST_NAME_WIDTH -
               (watch->has_pids ? PID_WIDTH + GAP : 0);
    Unknowns unknowns = {};
    for (const char *const *name = watch->per_process ? usual_of_process : usual_of_machine; *name;
         name++) {
        const Metric *metric = metric_called(watch, *name);
        const json_t *rows = json_object_get(snapshot, "processes");
        const json_t *system = json_object_get(snapshot, "system");
        bool known = watch->per_process ? json_array_size(rows) == 0 || rows_know(rows, *name)
                                        : !isnan(field_number(system, *name));
        /* An idle GPU has no clock or temperature yet, but will. */
        bool will_come = strncmp(*name, "gpu_", 4) == 0
                             ? !isnan(field_number(system, "gpu_percent"))
                             : metric->unit != UNIT_WATTS;
        if (!known && !will_come) {
            unknowns_add(&unknowns, metric->label,
                         notes_reason(snapshot, *name, watch->per_process));
            continue;
        }
        room -= column_width(metric) + GAP;
        if (room >= 0 || !watch->terminal.columns || watch->metrics.count == 0)
            keys_add(&watch->metrics, CHOICES(*name));
    }
    unknowns_print(&unknowns, &watch->terminal);
}

static void print_name(const Watch *watch, Style style, int column, const char *name) {
    int room = watch->terminal.columns ? watch->terminal.columns - column - GAP : INT32_MAX;
    char *text = terminal_fit_text(&watch->terminal, name, room);
    printf("%*s", *text ? GAP : 0, "");
    terminal_print(&watch->terminal, style, text);
    putchar('\n');
    free(text);
}

/* Prints a cell to the right of its column, and returns how far the cursor moved. */
static int print_cell(const Watch *watch, Style style, int width, const char *text) {
    Formatted cell = format_text("%*s%*s", GAP, "", width, text);
    terminal_print(&watch->terminal, style, cell.text);
    return (int)strlen(cell.text);
}

static void print_header(const Watch *watch) {
    int column = TIME_WIDTH;
    terminal_print(&watch->terminal, STYLE_BOLD, "Time    ");
    if (watch->has_pids)
        column += print_cell(watch, STYLE_BOLD, PID_WIDTH, "PID");
    for (size_t i = 0; i < watch->metrics.count; i++) {
        const Metric *metric = metric_called(watch, watch->metrics.items[i]);
        column += print_cell(watch, STYLE_BOLD, column_width(metric), metric->label);
    }
    print_name(watch, STYLE_BOLD, column, watch->per_process ? "Name" : "Busiest");
}

static void print_line(Watch *watch, const json_t *snapshot, const json_t *values,
                       const json_t *process) {
    int page = watch->terminal.lines > 2 ? watch->terminal.lines - 2 : INT32_MAX;
    if (watch->lines_printed % page == 0)
        print_header(watch);
    watch->lines_printed = watch->lines_printed % page + 1;
    int column = printf("%s", format_time("%T", field_number(snapshot, "time")).text);
    if (watch->has_pids)
        column += print_cell(watch, STYLE_PLAIN, PID_WIDTH, format_id(process, "pid").text);
    for (size_t i = 0; i < watch->metrics.count; i++) {
        const Metric *metric = metric_called(watch, watch->metrics.items[i]);
        column += print_cell(watch, STYLE_PLAIN, column_width(metric),
                             format_metric(metric, field_number(values, metric->name)).text);
    }
    print_name(watch, STYLE_PLAIN, column,
               process              ? format_process_name(process).text
               : watch->per_process ? "(no process)"
                                    : "");
}

static void print_lines(Watch *watch, const json_t *snapshot, bool is_first) {
    const json_t *rows = json_object_get(snapshot, "processes");
    if (is_first)
        notes_print_simulated(&watch->terminal, snapshot);
    if (is_first && watch->metrics.count == 0)
        take_usual_metrics(watch, snapshot);
    if (!watch->per_process) {
        print_line(watch, snapshot, json_object_get(snapshot, "system"), json_array_get(rows, 0));
        return;
    }
    for (size_t i = 0; i == 0 || i < json_array_size(rows); i++)
        print_line(watch, snapshot, json_array_get(rows, i), json_array_get(rows, i));
}

static void print_csv(Watch *watch, const json_t *snapshot, bool is_first, bool detail) {
    const char *const *names =
        watch->per_process ? CHOICES("pid", "name", "script", "app") : CHOICES(nullptr);
    Csv csv = {.out = stdout};
    if (is_first) {
        notes_say_simulated(snapshot);
        if (watch->metrics.count == 0)
            keys_add_metrics(&watch->metrics, watch->table, detail);
        csv_add_text(&csv, "time");
        csv_add_keys(&csv, names);
        csv_add_keys(&csv, watch->metrics.items);
        csv_end_row(&csv);
    }
    const json_t *rows = json_object_get(snapshot, "processes");
    for (size_t i = 0; i < (watch->per_process ? json_array_size(rows) : 1); i++) {
        const json_t *values =
            watch->per_process ? json_array_get(rows, i) : json_object_get(snapshot, "system");
        csv_add_value(&csv, json_object_get(snapshot, "time"));
        csv_add_fields(&csv, names, values);
        csv_add_fields(&csv, watch->metrics.items, values);
        csv_end_row(&csv);
    }
}

static int follow(Watch *watch, const Invocation *invocation, Stream *stream) {
    int count = invocation_count(invocation, &flag_count, 0);
    for (int64_t shown = 0; count == 0 || shown < count;) {
        json_t *snapshot;
        StreamEvent event = stream_next(stream, NO_DEADLINE, &snapshot);
        if (event == STREAM_FAILED)
            return session_fail(stream->session);
        if (event == STREAM_ENDED || event == STREAM_INTERRUPTED)
            break;
        if (event != STREAM_RESULT)
            continue;
        if (invocation_has(invocation, &flag_json))
            output_json_line(stdout, snapshot);
        else if (invocation_has(invocation, &flag_csv))
            print_csv(watch, snapshot, shown == 0, invocation_has(invocation, &flag_detail));
        else
            print_lines(watch, snapshot, shown == 0);
        json_decref(snapshot);
        shown++;
        if (!output_flush())
            return EXIT_FAILED;
    }
    return EXIT_DONE;
}

static int run(const Invocation *invocation, Session *session) {
    bool filtered = flags_filter_processes(invocation);
    Watch watch = {
        .terminal = terminal_of(stdout),
        .per_process = filtered || invocation_has(invocation, &flag_by) ||
                       invocation_has(invocation, &flag_limit) ||
                       invocation_has(invocation, &flag_all),
    };
    const char *by = invocation_text(invocation, &flag_by);
    watch.has_pids = watch.per_process && (!by || strcmp(by, "process") == 0);
    watch.table = watch.per_process ? &process_metrics : &system_metrics;
    json_t *params = session_params(session);
    if (!invocation_has(invocation, &flag_json) && (filtered || !watch.per_process))
        json_object_set_new(params, filtered ? "all" : "limit",
                            filtered ? json_true() : json_integer(1));
    if (invocation_duration_ns(invocation, &flag_every, NS_PER_S) < NS_PER_S)
        session->private_interval = invocation_text(invocation, &flag_every);

    int status = EXIT_USAGE;
    if (take_named_metrics(&watch, invocation_value(invocation, &flag_columns), params)) {
        Stream stream;
        bool opened = stream_open(&stream, session, "subscribe", json_incref(params));
        waiting_catch_interrupts();
        status = opened ? follow(&watch, invocation, &stream) : session_fail(session);
        stream_close(&stream);
    }
    json_decref(params);
    ARRAY_FREE(&watch.metrics);
    return status;
}

const Command command_watch = {
    .name = "watch",
    .group = GROUP_PRESENT,
    .summary = "Print a line for each sample, until Ctrl-C",
    .description = "A line shows the machine and its busiest process. With --pid, --name, --by, "
                   "--limit or --all, there is a line for each process instead. With --json, each "
                   "line is a whole snapshot.\n"
                   "If the daemon restarts, watch says so and carries on.",
    .flags = FLAGS(&flag_every, &flag_count, &flag_columns, &flag_pid, &flag_name, &flag_by,
                   &flag_sort, &flag_limit, &flag_all, &flag_detail, &flag_json, &flag_csv),
    .examples = EXAMPLES({"gpuprocctl watch", "The machine, each second"},
                         {"gpuprocctl watch --name train.py --every 5s", "One training run"},
                         {"gpuprocctl watch --csv --metrics gpu_power_w --count 60 > power.csv",
                          "Sixty samples, for a spreadsheet"}),
    .about_present = true,
    .run = run,
};

#include "client/core/flags.h"
#include "client/core/session.h"
#include "client/show/csv.h"
#include "client/show/facts.h"
#include "client/show/field.h"
#include "client/show/output.h"
#include "client/show/rows.h"

typedef enum {
    SHOW_ALWAYS,  /* unknown, it is explained */
    SHOW_KNOWN,   /* many machines lack it */
    SHOW_NONZERO, /* it is news only then */
} Showing;

static const struct {
    const char *label; /* starts a line */
    SystemMetric metric;
    Showing showing;
    const char *before, *after;
} phrases[] = {
    {"GPU", SYSTEM_GPU_PERCENT, SHOW_ALWAYS, "", " busy"},
    {nullptr, SYSTEM_GPU_POWER, SHOW_ALWAYS, "", ""},
    {nullptr, SYSTEM_GPU_FREQ, SHOW_KNOWN, "", ""},
    {nullptr, SYSTEM_GPU_TEMP, SHOW_KNOWN, "", ""},
    {nullptr, SYSTEM_GPU_MEMORY, SHOW_KNOWN, "", " in use"},
    {nullptr, SYSTEM_GPU_THROTTLED, SHOW_NONZERO, "throttled ", ""},
    {nullptr, SYSTEM_GPU_RECOVERIES, SHOW_NONZERO, "resets ", ""},
    {"CPU", SYSTEM_CPU_PERCENT, SHOW_ALWAYS, "", " busy"},
    {nullptr, SYSTEM_CPU_POWER, SHOW_ALWAYS, "", ""},
    {nullptr, SYSTEM_CPU_TEMP, SHOW_KNOWN, "", ""},
    {"Memory", SYSTEM_MEMORY_USED, SHOW_KNOWN, "", " in use"},
    {nullptr, SYSTEM_SWAP_USED, SHOW_NONZERO, "swap ", ""},
    {nullptr, SYSTEM_MEMORY_PRESSURE, SHOW_KNOWN, "pressure ", ""},
    {"Machine", SYSTEM_SYSTEM_POWER, SHOW_KNOWN, "", " in all"},
    {nullptr, SYSTEM_ANE_POWER, SHOW_NONZERO, "Neural Engine ", ""},
    {nullptr, SYSTEM_DRAM_POWER, SHOW_KNOWN, "DRAM ", ""},
    {nullptr, SYSTEM_FAN, SHOW_KNOWN, "fan ", ""},
    {nullptr, SYSTEM_BATTERY, SHOW_KNOWN, "battery ", ""},
    {nullptr, SYSTEM_THERMAL_PRESSURE, SHOW_NONZERO, "thermal pressure ", ""},
};

static void print_machine(const Terminal *terminal, const json_t *snapshot, Unknowns *unknowns) {
    const json_t *system = json_object_get(snapshot, "system");
    Facts facts = {.terminal = terminal};
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        const Metric *metric = &system_metrics.metrics[phrases[i].metric];
        double value = field_number(system, metric->name);
        if (phrases[i].label) {
            facts_end(&facts);
            facts.label = phrases[i].label;
        }
        if (isnan(value) && phrases[i].showing == SHOW_ALWAYS) {
            unknowns_add(unknowns, metric->label, notes_reason(snapshot, metric->name, false));
            if (phrases[i].label)
                facts_add(&facts, "-");
        } else if (value > 0 || phrases[i].showing != SHOW_NONZERO) {
            facts_add_known(&facts, phrases[i].before, format_metric(metric, value),
                            phrases[i].after);
        }
    }
    facts_end(&facts);
}

/* GPU states or CPU clusters. */
static void print_clocks(const Terminal *terminal, const json_t *list, const char *title,
                         const char *name_key) {
    if (json_array_size(list) == 0)
        return;
    Table table = {};
    table_add_column(&table, (TableColumn){.title = title, .left = true});
    table_add_column(&table, (TableColumn){.title = "Clock"});
    table_add_column(&table, (TableColumn){.title = "Time"});
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        table_add(&table, field_text(item, name_key));
        table_add(&table, format_field(UNIT_MHZ, item, "freq_mhz").text);
        table_add(&table, format_field(UNIT_PERCENT, item, "percent").text);
    }
    putchar('\n');
    table_print(&table, terminal);
}

static void print_machine_detail(const Terminal *terminal, const json_t *snapshot,
                                 Unknowns *unknowns) {
    const json_t *system = json_object_get(snapshot, "system");
    rows_print_metrics(terminal, &system_metrics, system, snapshot, unknowns);
    print_clocks(terminal, json_object_get(system, "gpu_states"), "GPU state", "state");
    print_clocks(terminal, json_object_get(system, "cpu_clusters"), "CPU cluster", "name");
}

static void print_snapshot(const Invocation *invocation, const json_t *snapshot) {
    Terminal terminal = terminal_of(stdout);
    Unknowns unknowns = {};
    bool detail = invocation_has(invocation, &flag_detail);
    notes_print_simulated(&terminal, snapshot);
    terminal_line(&terminal, STYLE_BOLD, "%s, over %s",
                  format_time("%a %b %d %T", field_number(snapshot, "time")).text,
                  format_field(UNIT_SECONDS, snapshot, "window_s").text);
    putchar('\n');
    (detail ? print_machine_detail : print_machine)(&terminal, snapshot, &unknowns);
    putchar('\n');

    int dropped = 0;
    const char *gpu_reason =
        field_text(json_object_get(snapshot, "unavailable"), "process.gpu_percent");
    if (json_array_size(json_object_get(snapshot, "processes")) > 0)
        dropped = rows_print_snapshot(&terminal, snapshot, invocation_text(invocation, &flag_sort),
                                      detail, &unknowns);
    else if (flags_filter_processes(invocation))
        terminal_line(&terminal, STYLE_PLAIN,
                      "No tracked process matches. `gpuprocctl process PID` reads any process.");
    else if (gpu_reason && !invocation_has(invocation, &flag_all))
        terminal_line(&terminal, STYLE_WARNING, "Who used the GPU is unknown: %s.", gpu_reason);
    else
        terminal_line(&terminal, STYLE_PLAIN, "No tracked process was active%s.",
                      invocation_has(invocation, &flag_all) ? "" : "; --all lists idle ones");
    if (field_number(snapshot, "omitted") > 0)
        terminal_line(&terminal, STYLE_DIM, "... and %.0f more.",
                      field_number(snapshot, "omitted"));
    if (unknowns.count > 0 || (detail && dropped > 0))
        putchar('\n');
    if (detail && dropped > 0)
        terminal_line(&terminal, STYLE_DIM, "%d more columns need a wider terminal, or --csv.",
                      dropped);
    unknowns_print(&unknowns, &terminal);
}

static void print_csv(const json_t *snapshot, bool detail) {
    Keys keys = {};
    keys_add(&keys, CHOICES("pid", "name", "script", "app", "count"));
    keys_add_metrics(&keys, &process_metrics, detail);
    notes_say_simulated(snapshot);
    csv_print(stdout, keys.items, json_object_get(snapshot, "processes"));
    ARRAY_FREE(&keys);
}

static int run(const Invocation *invocation, Session *session) {
    json_t *params = session_params(session);
    bool as_json = invocation_has(invocation, &flag_json);
    bool as_csv = invocation_has(invocation, &flag_csv);
    const char *sort = invocation_text(invocation, &flag_sort);
    int sorted = sort ? metric_find(&process_metrics, sort) : -1;
    if (sorted >= 0 && (process_metrics.metrics[sorted].flags & METRIC_DETAIL))
        json_object_set_new(params, "detail", json_true());
    bool detail = field_is_true(params, "detail");
    /* A person who names a process wants to see it, busy or not. */
    if (!as_json && !as_csv && flags_filter_processes(invocation))
        json_object_set_new(params, "all", json_true());

    json_t *snapshot = session_call(session, "snapshot", params);
    if (!snapshot)
        return session_fail(session);
    if (as_json)
        output_json(stdout, snapshot);
    else if (as_csv)
        print_csv(snapshot, detail);
    else
        print_snapshot(invocation, snapshot);
    json_decref(snapshot);
    return EXIT_DONE;
}

const Command command_snapshot = {
    .name = "snapshot",
    .group = GROUP_PRESENT,
    .summary = "Show the machine and its busy processes, once",
    .description =
        "The figures are those of the daemon's newest sample. A process's CPU is 100% for one "
        "core, "
        "and its GPU power is an estimate: a share of the measured whole.\n"
        "MEMORY is the footprint, as in Activity Monitor. RESIDENT also counts files that are "
        "mapped, such as a model's weights.",
    .flags = FLAGS(&flag_pid, &flag_name, &flag_by, &flag_sort, &flag_limit, &flag_all,
                   &flag_detail, &flag_json, &flag_csv),
    .examples = EXAMPLES(
        {"gpuprocctl snapshot", "What uses the GPU now"},
        {"gpuprocctl snapshot --by app --sort cpu_power_w --limit 5", "The five hungriest apps"},
        {"gpuprocctl snapshot --name python --json", "Every busy Python, for a script"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};

#include "client/report/report.h"

#include "client/core/command.h"
#include "client/show/csv.h"
#include "client/show/facts.h"
#include "client/show/field.h"
#include "client/show/rows.h"

static const struct {
    const char *key, *label;
    const char *rail; /* its name among the parts of the machine's energy */
    bool expected;    /* its absence needs a word */
} totals[] = {
    {"gpu_time_s", "GPU time", nullptr, true},
    {"cpu_time_s", "CPU time", nullptr, true},
    {"gpu_energy_j", "GPU energy", "GPU ", true},
    {"cpu_energy_j", "the CPU's whole energy", "CPU ", true},
    {"ane_energy_j", "Neural Engine energy", "Neural Engine ", false},
    {"dram_energy_j", "memory energy", "memory ", false},
    {"system_energy_j", "the whole machine's energy", nullptr, true},
};

bool report_falls_short(double measured_s, double covered_s) {
    return measured_s < covered_s * 0.99;
}

static void print_span_held(const Terminal *terminal, const json_t *summary) {
    double since_s = field_number(summary, "since");
    double until_s = field_number(summary, "until");
    double held_since_s = field_number(summary, "held_since");
    double to_s = field_number(summary, "to");
    double span_s = to_s - field_number(summary, "from");
    double asked_s = (until_s < to_s || isnan(until_s) ? to_s : until_s) - since_s;
    double resolution_s = field_number(summary, "resolution_s");
    if (held_since_s > since_s && report_falls_short(span_s, asked_s))
        terminal_line(terminal, STYLE_WARNING,
                      "Only %s of the %s asked for is held: the history starts at %s.",
                      format_duration(span_s).text, format_duration(asked_s).text,
                      format_moment(held_since_s, to_s).text);
    else if (report_falls_short(span_s + 2 * resolution_s, asked_s))
        terminal_line(
            terminal, STYLE_WARNING,
            "Only %s of the %s asked for has samples: the rest is sleep, or still to come.",
            format_duration(span_s).text, format_duration(asked_s).text);
    if (resolution_s >= 60 && (held_since_s < since_s || until_s < to_s + resolution_s))
        terminal_line(terminal, STYLE_DIM, "That far back, the history is kept in steps of %s.",
                      format_duration(resolution_s).text);
}

static void print_range(const Terminal *terminal, const json_t *summary) {
    double from_s = field_number(summary, "from");
    double to_s = field_number(summary, "to");
    double covered_s = field_number(summary, "covered_s");
    terminal_line(terminal, STYLE_BOLD, "%s to %s (%s)", format_time("%a %b %d %T", from_s).text,
                  format_moment(to_s, from_s).text, format_duration(to_s - from_s).text);
    print_span_held(terminal, summary);
    if (report_falls_short(covered_s + 1, to_s - from_s))
        terminal_line(terminal, STYLE_PLAIN,
                      "The machine slept for %s of it. The figures are for the %s awake.",
                      format_duration(to_s - from_s - covered_s).text,
                      format_duration(covered_s).text);
}

static void print_battery(const Terminal *terminal, const json_t *summary) {
    const json_t *battery = json_object_get(summary, "battery");
    double from = field_number(battery, "from_percent");
    double to = field_number(battery, "to_percent");
    if (fabs(from - to) < 0.05)
        facts_print(terminal, "Battery", "stayed at %.3g%%", to);
    else if (!isnan(from - to))
        facts_print(terminal, "Battery", "%s %.3g%% of a full charge, from %.3g%% to %.3g%%",
                    to < from ? "lost" : "gained", fabs(from - to), from, to);
}

void report_print_energy(const Terminal *terminal, const json_t *summary) {
    const json_t *amounts = json_object_get(summary, "totals");
    const json_t *measured_s = json_object_get(summary, "measured_s");
    double machine_j = field_number(amounts, "system_energy_j");
    double largest_j = 0;
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (totals[i].rail && field_number(amounts, totals[i].key) > largest_j)
            largest_j = field_number(amounts, totals[i].key);
    largest_j = machine_j > largest_j ? machine_j : largest_j;

    Facts facts = {terminal, .label = "Energy"};
    if (!isnan(machine_j)) {
        double mean_w = machine_j / field_number(measured_s, "system_energy_j");
        facts_print(terminal, facts.label, "%s for the whole machine, at %s on average",
                    format_energy(machine_j, largest_j).text,
                    format_value(UNIT_WATTS, mean_w).text);
        facts.label = "";
    }
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (totals[i].rail)
            facts_add_known(&facts, totals[i].rail,
                            format_energy(field_number(amounts, totals[i].key), largest_j), "");
    facts_end(&facts);
}

static double statistic(const json_t *summary, SystemMetric metric, const char *which) {
    const json_t *system = json_object_get(summary, "system");
    return field_number(json_object_get(system, system_metrics.metrics[metric].name), which);
}

static void add_statistic(Facts *facts, const json_t *summary, const char *before,
                          SystemMetric metric, const char *which, const char *after) {
    facts_add_known(
        facts, before,
        format_metric(&system_metrics.metrics[metric], statistic(summary, metric, which)), after);
}

static void print_conditions(const Terminal *terminal, const json_t *summary) {
    Facts gpu = {terminal, .label = "GPU"};
    add_statistic(&gpu, summary, "", SYSTEM_GPU_PERCENT, "avg", " busy");
    add_statistic(&gpu, summary, "", SYSTEM_GPU_POWER, "avg", "");
    add_statistic(&gpu, summary, "", SYSTEM_GPU_FREQ, "avg", "");
    add_statistic(&gpu, summary, "up to ", SYSTEM_GPU_TEMP, "max", "");
    if (statistic(summary, SYSTEM_GPU_THROTTLED, "avg") > 0)
        add_statistic(&gpu, summary, "throttled ", SYSTEM_GPU_THROTTLED, "avg", "");
    facts_end(&gpu);

    Facts cpu = {terminal, .label = "CPU"};
    add_statistic(&cpu, summary, "", SYSTEM_CPU_PERCENT, "avg", " busy");
    add_statistic(&cpu, summary, "", SYSTEM_CPU_POWER, "avg", "");
    add_statistic(&cpu, summary, "up to ", SYSTEM_CPU_TEMP, "max", "");
    facts_end(&cpu);
}

static void print_shortfalls(const Terminal *terminal, const json_t *summary) {
    double covered_s = field_number(summary, "covered_s");
    Unknowns unknowns = {};
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        double measured_s = field_number(json_object_get(summary, "measured_s"), totals[i].key);
        if (isnan(field_number(json_object_get(summary, "totals"), totals[i].key))) {
            if (totals[i].expected)
                unknowns_add(&unknowns, totals[i].label,
                             notes_reason(summary, totals[i].key, false));
        } else if (report_falls_short(measured_s, covered_s)) {
            terminal_line(
                terminal, STYLE_WARNING, "Measured for only %s of the %s, and so too low: %s.",
                format_duration(measured_s).text, format_duration(covered_s).text, totals[i].label);
        }
    }
    unknowns_print(&unknowns, terminal);
}

static void print_emptiness(const Terminal *terminal, const json_t *summary) {
    double held_since_s = field_number(summary, "held_since");
    if (isnan(held_since_s))
        terminal_line(terminal, STYLE_PLAIN, "Nothing is held yet.");
    else if (field_number(summary, "until") <= held_since_s)
        terminal_line(terminal, STYLE_PLAIN,
                      "Nothing is held that far back. The history starts on %s.",
                      format_time("%a %b %d at %T", held_since_s).text);
    else
        terminal_line(terminal, STYLE_PLAIN,
                      "No sample ends in that range: it is sleep, too short, or still to come.");
}

void report_print(const Terminal *terminal, const json_t *summary, ReportOptions options) {
    notes_print_simulated(terminal, summary);
    if (isnan(field_number(summary, "from"))) {
        print_emptiness(terminal, summary);
        return;
    }
    print_range(terminal, summary);
    fputc('\n', terminal->out);
    print_battery(terminal, summary);
    report_print_energy(terminal, summary);
    print_conditions(terminal, summary);
    fputc('\n', terminal->out);
    report_print_shares(terminal, summary, options);
    print_shortfalls(terminal, summary);
}

void report_print_csv(FILE *out, const json_t *summary) {
    Keys keys = {};
    keys_add(&keys, CHOICES("pid", "name", "script", "app", "count", "start_time", "end_time"));
    keys_add_metrics(&keys, &account_metrics, true);
    csv_print(out, keys.items, json_object_get(summary, "processes"));
    ARRAY_FREE(&keys);
}

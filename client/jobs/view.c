#include "client/jobs/view.h"

#include <string.h>

#include "client/jobs/figures.h"
#include "client/report/report.h"
#include "client/show/facts.h"
#include "client/show/field.h"
#include "client/show/notes.h"
#include "client/show/table.h"

constexpr int MOST_ROWS = 10;
constexpr int MOST_OTHERS = 3;

static void print_heading(const Terminal *terminal, const json_t *report) {
    const json_t *run = json_object_get(report, "run");
    double wall_s = field_number(report, "wall_s");
    double covered_s = field_number(report, "covered_s");
    Formatted end = format_text("%s", field_is_true(report, "running") ? " so far" : "");
    if (field_number(run, "signal") > 0)
        end = format_text(", ended by signal %.0f", field_number(run, "signal"));
    else if (!isnan(field_number(run, "status")))
        end = format_text(", exit status %.0f", field_number(run, "status"));
    terminal_line(terminal, STYLE_BOLD, "Job %s: %s%s", field_text_or(report, "job", "-"),
                  format_duration(wall_s).text, end.text);
    if (field_text(run, "error"))
        terminal_line(terminal, STYLE_WARNING, "This covers only the start of the run: %s.",
                      field_text(run, "error"));
    if (report_falls_short(covered_s + 1, wall_s))
        terminal_line(terminal, STYLE_PLAIN, "The machine slept for %s of it.",
                      format_duration(wall_s - covered_s).text);
}

/* With a "+" if it is known only in part. */
static void add_figure(Facts *facts, const json_t *report, const char *before, const char *name,
                       const char *after) {
    const Metric *figure = &job_figures.metrics[metric_find(&job_figures, name)];
    bool partial = figure_gap(report, figure) && figure->unit != UNIT_MHZ;
    facts_add_known(facts, before, format_metric(figure, figure_value(report, figure)),
                    format_text("%s%s", partial ? "+" : "", after).text);
}

static void print_totals(const Terminal *terminal, const json_t *report) {
    Facts gpu = {terminal, .label = "GPU"};
    add_figure(&gpu, report, "", "gpu_time_s", "");
    add_figure(&gpu, report, "", "gpu_percent_avg", " on average");
    add_figure(&gpu, report, "", "gpu_percent_max", " at peak");
    add_figure(&gpu, report, "", "gpu_power_w", "");
    add_figure(&gpu, report, "", "gpu_freq_mhz", "");
    add_figure(&gpu, report, "throttled ", "gpu_throttled_s", "");
    facts_end(&gpu);

    Facts cpu = {terminal, .label = "CPU"};
    add_figure(&cpu, report, "", "cpu_time_s", "");
    add_figure(&cpu, report, "", "cpu_power_w", "");
    facts_end(&cpu);

    Facts energy = {terminal, .label = "Energy"};
    add_figure(&energy, report, "", "energy_j", "");
    add_figure(&energy, report, "GPU ", "gpu_energy_j", "");
    add_figure(&energy, report, "CPU ", "cpu_energy_j", "");
    facts_end(&energy);

    Facts memory = {terminal, .label = "Memory"};
    add_figure(&memory, report, "", "memory_bytes_max", " at peak");
    add_figure(&memory, report, "resident ", "resident_bytes_max", "");
    add_figure(&memory, report, "GPU ", "gpu_memory_bytes_max", "");
    facts_end(&memory);
}

static void add_use_columns(Table *table) {
    static const char *const titles[] = {"GPU time",   "CPU time",  "Energy",
                                         "GPU energy", "GPU power", "Clock"};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        table_add_column(table,
                         (TableColumn){.title = titles[i], .spare = (int)i, .hide_unknown = true});
}

static void add_use_cells(Table *table, const json_t *totals) {
    table_add(table, format_field(UNIT_SECONDS, totals, "gpu_time_s").text);
    table_add(table, format_field(UNIT_SECONDS, totals, "cpu_time_s").text);
    table_add(table, format_field(UNIT_JOULES, totals, "energy_j").text);
    table_add(table, format_field(UNIT_JOULES, totals, "gpu_energy_j").text);
    table_add(table, format_field(UNIT_WATTS, totals, "gpu_power_w").text);
    table_add(table, format_field(UNIT_MHZ, totals, "gpu_freq_mhz").text);
}

static void print_phases(const Terminal *terminal, const json_t *phases) {
    if (json_array_size(phases) < 2)
        return;
    Table table = {};
    table_add_column(&table, (TableColumn){.title = "Phase", .left = true, .least_width = 10});
    table_add_column(&table, (TableColumn){.title = "Count"});
    table_add_column(&table, (TableColumn){.title = "Wall"});
    add_use_columns(&table);
    table_add_column(&table, (TableColumn){.title = "Energy each", .hide_unknown = true});
    for (size_t i = 0; i < json_array_size(phases); i++) {
        const json_t *phase = json_array_get(phases, i);
        double each_j = field_number(phase, "energy_j") / field_number(phase, "count");
        table_add(&table, field_text_or(phase, "label", "(start)"));
        table_add(&table, format_id(phase, "count").text);
        table_add(&table, format_field(UNIT_SECONDS, phase, "wall_s").text);
        add_use_cells(&table, phase);
        table_add(&table, format_value(UNIT_JOULES, each_j).text);
    }
    fputc('\n', terminal->out);
    table_print(&table, terminal);
}

/* As a summary with a limit would have it. */
static json_t *shorten(const json_t *report) {
    json_t *brief = json_deep_copy(report);
    json_t *rows = json_object_get(brief, "processes");
    json_t *other = json_object_get(brief, "other");
    for (size_t count; (count = json_array_size(rows)) > MOST_ROWS;) {
        for (int i = 0; i < ACCOUNT_METRIC_COUNT; i++) {
            const Metric *metric = &account_metrics.metrics[i];
            double sum = field_number(other, metric->name) +
                         field_number(json_array_get(rows, count - 1), metric->name);
            if (!isnan(sum))
                json_object_set_new(other, metric->name, json_real(sum));
        }
        json_array_remove(rows, count - 1);
    }
    return brief;
}

static void print_processes(const Terminal *terminal, const json_t *report) {
    fputc('\n', terminal->out);
    if (json_array_size(json_object_get(report, "processes")) < 2)
        return;
    json_t *brief = shorten(report);
    report_print_shares(terminal, brief, (ReportOptions){});
    json_decref(brief);
}

static void print_others(const Terminal *terminal, const json_t *others) {
    Facts sums = {terminal, .label = "Others"};
    facts_add_known(&sums, "GPU ", format_field(UNIT_SECONDS, others, "gpu_time_s"), "");
    facts_add_known(&sums, "CPU ", format_field(UNIT_SECONDS, others, "cpu_time_s"), "");
    facts_add_known(&sums, "", format_field(UNIT_JOULES, others, "energy_j"), "");
    facts_end(&sums);

    bool by_gpu = field_number(others, "gpu_time_s") > 0;
    const char *key = by_gpu ? "gpu_time_s" : "cpu_time_s";
    const json_t *rows = json_object_get(others, "processes");
    Facts largest = {terminal, .label = ""};
    for (size_t i = 0; i < MOST_OTHERS && field_number(json_array_get(rows, i), key) > 0; i++) {
        const json_t *row = json_array_get(rows, i);
        facts_add(&largest, "%s (%s %s)", format_process_name(row).text, by_gpu ? "GPU" : "CPU",
                  format_field(UNIT_SECONDS, row, key).text);
    }
    facts_end(&largest);
}

static void print_meanwhile(const Terminal *terminal, const json_t *report) {
    json_t *machine = json_object_get(report, "machine");
    json_t *summary = json_pack("{s:O?,s:O?}", "totals", machine, "measured_s",
                                json_object_get(machine, "measured_s"));
    terminal_line(terminal, STYLE_BOLD, "Meanwhile");
    report_print_energy(terminal, summary);
    json_decref(summary);
    print_others(terminal, json_object_get(report, "others"));
    fputc('\n', terminal->out);
}

static void print_missed(const Terminal *terminal, const json_t *report) {
    const json_t *totals = json_object_get(report, "totals");
    if (field_number(totals, "unread_gpu_time_s") > 0)
        terminal_line(terminal, STYLE_PLAIN,
                      "Up to about %s more of GPU time may have vanished with processes that "
                      "exited between readings.",
                      format_field(UNIT_SECONDS, totals, "unread_gpu_time_s").text);
    if (field_number(totals, "unmetered_cpu_time_s") >= 0.001 &&
        !(isnan(field_number(totals, "cpu_energy_j")) && isnan(field_number(totals, "gpu_time_s"))))
        terminal_line(terminal, STYLE_PLAIN,
                      "%s of the CPU time was in processes that exited between readings; its "
                      "energy was missed, as is all GPU use of one that was never read.",
                      format_field(UNIT_SECONDS, totals, "unmetered_cpu_time_s").text);
    size_t alive = 0;
    const json_t *rows = json_object_get(report, "processes");
    for (size_t i = 0; i < json_array_size(rows); i++)
        alive += json_is_null(json_object_get(json_array_get(rows, i), "end_time"));
    if (alive > 0 && json_object_get(report, "run") && !field_is_true(report, "running"))
        terminal_line(terminal, STYLE_PLAIN,
                      "%zu of its processes outlived the command, where this report ends.", alive);
}

static void print_gaps(const Terminal *terminal, const json_t *report) {
    static const char *const left_out[] = {"gpu_percent_avg", "gpu_percent_max", "gpu_power_w",
                                           "cpu_power_w",     "ane_energy_j",    "energy_j"};
    Unknowns unknown = {};
    Unknowns partial = {};
    for (int i = 0; i < job_figures.count; i++) {
        const Metric *figure = &job_figures.metrics[i];
        const char *gap = figure_gap(report, figure);
        for (size_t j = 0; j < COUNT_OF(left_out); j++)
            gap = strcmp(figure->name, left_out[j]) == 0 ? nullptr : gap;
        if (gap)
            unknowns_add(isnan(figure_value(report, figure)) ? &unknown : &partial, figure->label,
                         gap);
    }
    for (size_t i = 0; i < partial.count; i++)
        terminal_line(terminal, STYLE_WARNING, "Known only in part: %s (%s).",
                      partial.items[i].labels.items, partial.items[i].reason);
    unknowns_free(&partial);
    unknowns_print(&unknown, terminal);
}

static void print_budgets(const Terminal *terminal, const json_t *verdicts) {
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const json_t *verdict = json_array_get(verdicts, i);
        if (field_is_true(verdict, "met"))
            terminal_line(terminal, STYLE_GOOD, "The budget %s is met, at %.15g.",
                          field_text(verdict, "budget"), field_number(verdict, "value"));
        else
            terminal_line(terminal, STYLE_WARNING, "The budget %s failed: %s.",
                          field_text(verdict, "budget"), field_text(verdict, "reason"));
    }
}

void view_print_report(const Terminal *terminal, const json_t *report) {
    notes_print_simulated(terminal, report);
    print_heading(terminal, report);
    print_totals(terminal, report);
    print_phases(terminal, json_object_get(report, "phases"));
    print_processes(terminal, report);
    print_meanwhile(terminal, report);
    print_missed(terminal, report);
    print_gaps(terminal, report);
    print_budgets(terminal, json_object_get(report, "budgets"));
}

void view_print_list(const Terminal *terminal, const json_t *list) {
    const json_t *jobs = json_object_get(list, "jobs");
    if (json_array_size(jobs) == 0) {
        terminal_line(terminal, STYLE_PLAIN, "There are no jobs.");
        return;
    }
    notes_print_simulated(terminal, list);
    Table table = {};
    table_add_column(&table, (TableColumn){.title = "Job", .left = true, .least_width = 12});
    table_add_column(&table, (TableColumn){.title = "State", .left = true});
    table_add_column(&table, (TableColumn){.title = "Started", .spare = 3});
    table_add_column(&table, (TableColumn){.title = "Wall"});
    add_use_columns(&table);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        table_add(&table, field_text(job, "job"));
        table_add(&table, field_is_true(job, "running") ? "running" : "stopped");
        table_add(&table, format_time("%b %d %T", field_number(job, "from")).text);
        table_add(&table, format_field(UNIT_SECONDS, job, "wall_s").text);
        add_use_cells(&table, json_object_get(job, "totals"));
    }
    table_print(&table, terminal);
}

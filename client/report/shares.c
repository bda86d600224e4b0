/* The table of a report: who used what, and what share of the whole that is. */
#include "client/report/report.h"

#include <string.h>

#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/rows.h"

static const RowColumn usual_columns[] = {
    {ACCOUNT_ENERGY, nullptr, 1},           {ACCOUNT_GPU_TIME, nullptr, 1},
    {ACCOUNT_CPU_TIME, nullptr, 2},         {ACCOUNT_GPU_ENERGY, nullptr, 3},
    {ACCOUNT_CPU_ENERGY, nullptr, 4},       {ACCOUNT_ANE_ENERGY, nullptr, 5},
    {ACCOUNT_GPU_PERCENT_AVG, nullptr, 8},  {ACCOUNT_GPU_PERCENT_MAX, nullptr, 7},
    {ACCOUNT_MEMORY_MAX, "Peak mem", 2},    {ACCOUNT_RESIDENT_MAX, "Resident", 6},
    {ACCOUNT_GPU_MEMORY_MAX, "GPU mem", 9},
};

typedef struct {
    const json_t *summary, *rows;
    bool groups;
    int basis; /* the account metric that is shared out */
    int columns[ACCOUNT_METRIC_COUNT];
    size_t column_count;
    Whole wholes[ACCOUNT_METRIC_COUNT];
    bool has_partial;
    Table table;
} Shares;

static const Metric *account(int metric) {
    return &account_metrics.metrics[metric];
}

static double known_or_zero(double value) {
    return isnan(value) ? 0 : value;
}

double report_amount(const json_t *row, int metric) {
    double amount = field_number(row, account(metric)->name);
    if (metric != ACCOUNT_ENERGY || !isnan(amount))
        return amount;
    amount = known_or_zero(report_amount(row, ACCOUNT_GPU_ENERGY)) +
             known_or_zero(report_amount(row, ACCOUNT_CPU_ENERGY)) +
             known_or_zero(report_amount(row, ACCOUNT_ANE_ENERGY));
    return amount > 0 ? amount : (double)NAN;
}

bool report_is_partial(const json_t *row, int metric) {
    return report_amount(row, metric) > 0 &&
           (isnan(field_number(row, account(metric)->name)) ||
            (account(metric)->kind == KIND_GAUGE && field_number(row, "count") > 1));
}

Whole report_whole(const json_t *summary, int metric) {
    const json_t *rows = json_object_get(summary, "processes");
    double listed = known_or_zero(report_amount(json_object_get(summary, "other"), metric));
    for (size_t i = 0; i < json_array_size(rows); i++)
        listed += known_or_zero(report_amount(json_array_get(rows, i), metric));

    const json_t *totals = json_object_get(summary, "totals");
    double least = listed * 0.999; /* The replies are rounded. */
    double machine_j = field_number(totals, "system_energy_j");
    double machine_s = field_number(json_object_get(summary, "measured_s"), "system_energy_j");
    if (metric == ACCOUNT_ENERGY && machine_j >= least &&
        !report_falls_short(machine_s, field_number(summary, "covered_s")))
        return (Whole){listed, machine_j, WHOLE_MACHINE};
    double total = field_number(totals, account(metric)->name);
    return total >= least ? (Whole){listed, total, WHOLE_TOTAL}
                          : (Whole){listed, listed, WHOLE_LISTED};
}

static int choose_basis(const Shares *shares, int sorted) {
    if (sorted >= 0 && account(sorted)->kind == KIND_COUNTER && shares->wholes[sorted].whole > 0)
        return sorted;
    return shares->wholes[ACCOUNT_GPU_TIME].whole > 0 ? ACCOUNT_GPU_TIME : ACCOUNT_CPU_TIME;
}

static void add_column(Shares *shares, RowColumn column) {
    const char *title = column.title ? column.title : account(column.metric)->label;
    table_add_column(&shares->table, (TableColumn){.title = title, .spare = column.spare});
    shares->columns[shares->column_count++] = column.metric;
}

static void add_columns(Shares *shares, int sorted) {
    rows_add_name_columns(&shares->table, shares->groups);
    add_column(shares, (RowColumn){.metric = shares->basis});
    table_add_column(&shares->table, (TableColumn){.title = "Share"});
    bool maps_much = rows_map_much(shares->rows);
    bool has_energy = rows_know(shares->rows, "energy_j");
    for (size_t i = 0; i < COUNT_OF(usual_columns); i++) {
        RowColumn column = usual_columns[i];
        int metric = column.metric;
        if (metric == shares->basis || !rows_know(shares->rows, account(metric)->name) ||
            (metric == ACCOUNT_ANE_ENERGY && shares->wholes[metric].listed == 0))
            continue;
        if (metric == ACCOUNT_GPU_ENERGY && !has_energy)
            column.spare = 1;
        if (metric == ACCOUNT_RESIDENT_MAX && maps_much)
            column.spare = sorted == ACCOUNT_MEMORY_MAX ? 0 : 1; /* It outlasts the footprint. */
        if (metric == sorted)
            column.spare = 0;
        add_column(shares, column);
    }
    table_add_column(&shares->table, (TableColumn){.title = "Exited", .hide_unknown = true});
}

static void add_amount(Shares *shares, int metric, double amount, bool partial) {
    MetricUnit unit = account(metric)->unit;
    double largest_j = shares->wholes[ACCOUNT_ENERGY].whole;
    Formatted text = unit == UNIT_JOULES ? format_energy(amount, largest_j > 0 ? largest_j : amount)
                                         : format_value(unit, amount);
    const char *more = partial ? "+" : "";
    shares->has_partial |= partial;
    table_add(&shares->table, format_text("%s%s", text.text, more).text);
    if (metric == shares->basis) {
        double whole = shares->wholes[metric].whole;
        Formatted share =
            format_value(UNIT_PERCENT, whole > 0 ? 100 * amount / whole : (double)NAN);
        table_add(&shares->table, format_text("%s%s", share.text, amount < whole ? more : "").text);
    }
}

static void add_row(Shares *shares, const json_t *row) {
    rows_add_name_cells(&shares->table, shares->groups, row);
    for (size_t i = 0; i < shares->column_count; i++) {
        int metric = shares->columns[i];
        add_amount(shares, metric, report_amount(row, metric), report_is_partial(row, metric));
    }
    double end_s = field_number(row, "end_time");
    bool is_recent = field_number(shares->summary, "to") - end_s < 86400;
    table_add(&shares->table,
              isnan(end_s) ? "" : format_time(is_recent ? "%R" : "%b %d", end_s).text);
}

/* A line below the rows, which has only what adds up. */
static void add_sums(Shares *shares, const char *label, const double *amounts, bool is_total) {
    rows_add_label_cells(&shares->table, shares->groups, label);
    for (size_t i = 0; i < shares->column_count; i++) {
        int metric = shares->columns[i];
        if (account(metric)->kind == KIND_COUNTER)
            add_amount(shares, metric, amounts[metric],
                       amounts[metric] > 0 && is_total &&
                           shares->wholes[metric].kind == WHOLE_LISTED);
        else
            table_add(&shares->table, "");
    }
    table_add(&shares->table, "");
}

static bool shows_any(const Shares *shares, const double *amounts) {
    for (size_t i = 0; i < shares->column_count; i++) {
        int metric = shares->columns[i];
        if (account(metric)->kind == KIND_COUNTER && amounts[metric] > 0)
            return true;
    }
    return false;
}

static bool covers_every_app(const json_t *summary) {
    return strcmp(field_text_or(summary, "scope", ""), "apps") == 0;
}

bool report_misses_apps(const json_t *summary) {
    return !covers_every_app(summary) ||
           field_number(summary, "apps_measured_s") < field_number(summary, "covered_s") * 0.9;
}

/* Returns whether there is a line for the rest. */
static bool add_footer(Shares *shares, bool filtered) {
    double other[ACCOUNT_METRIC_COUNT];
    double rest[ACCOUNT_METRIC_COUNT];
    double total[ACCOUNT_METRIC_COUNT];
    for (int i = 0; i < ACCOUNT_METRIC_COUNT; i++) {
        other[i] = report_amount(json_object_get(shares->summary, "other"), i);
        total[i] = shares->wholes[i].whole;
        rest[i] = total[i] - shares->wholes[i].listed;
        if (shares->wholes[i].kind == WHOLE_LISTED)
            rest[i] = NAN;
        else if (rest[i] < shares->wholes[i].whole * 1e-4) /* The replies are rounded. */
            rest[i] = 0;
    }
    double omitted = field_number(shares->summary, "omitted");
    if (omitted > 0 || shows_any(shares, other))
        add_sums(shares,
                 omitted > 0 && !filtered ? format_text("%.0f more", omitted).text : "All others",
                 other, false);
    bool has_rest = shows_any(shares, rest);
    bool is_hardware = (shares->basis == ACCOUNT_ENERGY || rest[shares->basis] == 0) &&
                       !report_misses_apps(shares->summary) &&
                       shares->wholes[ACCOUNT_ENERGY].kind == WHOLE_MACHINE;
    if (has_rest)
        add_sums(shares, is_hardware ? "The rest (display etc.)" : "The rest", rest, false);
    shares->table.style = STYLE_BOLD;
    add_sums(shares, "Total", total, true);
    return has_rest && !is_hardware;
}

static void print_coverage(const Terminal *terminal, const json_t *summary) {
    double apps_s = field_number(summary, "apps_measured_s");
    double covered_s = field_number(summary, "covered_s");
    const char *scope = field_text_or(summary, "scope", "");
    if (strcmp(scope, "gpu") == 0)
        terminal_line(terminal, STYLE_PLAIN,
                      "The list covers only processes that have a GPU client, and jobs. Others, "
                      "such as a build or a backup, are missing from it.");
    else if (strcmp(scope, "all") == 0)
        terminal_line(terminal, STYLE_DIM,
                      "The list covers every process that lived long enough to be sampled.");
    else if (covers_every_app(summary) && report_falls_short(apps_s, covered_s))
        terminal_line(terminal, report_misses_apps(summary) ? STYLE_WARNING : STYLE_DIM,
                      "The list covers every app for %s of the %s (apps are read once a minute), "
                      "and only tracked processes for the remainder.",
                      format_duration(apps_s).text, format_duration(covered_s).text);
    else if (covers_every_app(summary))
        terminal_line(terminal, STYLE_DIM, "The list covers every app, the system's included.");
}

static bool has_app_row(const Shares *shares) {
    for (size_t i = 0; !shares->groups && i < json_array_size(shares->rows); i++)
        if (isnan(field_number(json_array_get(shares->rows, i), "pid")))
            return true;
    return false;
}

static void print_legend(const Terminal *terminal, const Shares *shares, bool explain_rest) {
    if (explain_rest)
        terminal_line(terminal, STYLE_DIM, "The rest is what no listed process owns%s.",
                      shares->wholes[ACCOUNT_ENERGY].kind == WHOLE_MACHINE
                          ? ", the display's energy and so on included"
                          : "");
    if (shares->wholes[shares->basis].kind == WHOLE_LISTED &&
        shares->wholes[shares->basis].whole > 0)
        terminal_line(terminal, STYLE_DIM,
                      "Shares are of the listed total, as the machine's is not fully known.");
    if (shares->has_partial)
        terminal_line(terminal, STYLE_DIM, "+ marks a figure that is known only in part%s.",
                      shares->groups ? ", such as one member's peak" : "");
    if (has_app_row(shares))
        terminal_line(terminal, STYLE_DIM,
                      "A row marked \"app\" is what an app used beyond its tracked processes.");
}

void report_print_shares(const Terminal *terminal, const json_t *summary, ReportOptions options) {
    Shares shares = {.summary = summary, .rows = json_object_get(summary, "processes")};
    if (json_array_size(shares.rows) == 0) {
        terminal_line(terminal, STYLE_PLAIN, "No %sprocess was seen to be active in this range.",
                      options.filtered ? "matching " : "");
        print_coverage(terminal, summary);
        return;
    }
    shares.groups = rows_are_groups(shares.rows);
    for (int i = 0; i < ACCOUNT_METRIC_COUNT; i++)
        shares.wholes[i] = report_whole(summary, i);
    int sorted = options.sort ? metric_find(&account_metrics, options.sort) : -1;
    shares.basis = choose_basis(&shares, sorted);

    add_columns(&shares, sorted);
    for (size_t i = 0; i < json_array_size(shares.rows); i++)
        add_row(&shares, json_array_get(shares.rows, i));
    bool explain_rest = add_footer(&shares, options.filtered);
    table_print(&shares.table, terminal);
    fputc('\n', terminal->out);
    if (sorted >= 0 && !rows_know(shares.rows, options.sort))
        terminal_line(terminal, STYLE_WARNING, "No row's %s is known, so this is no ranking by it.",
                      options.sort);
    print_coverage(terminal, summary);
    print_legend(terminal, &shares, explain_rest);
}

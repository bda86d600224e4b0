#include "client/jobs/budgets.h"

#include "client/core/failure.h"
#include "client/jobs/figures.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "client/show/output.h"

const Flag flag_budget = {
    .name = "budget",
    .letter = 'b',
    .value = {.kind = VALUE_TEXT, .name = "CONDITION"},
    .help = "Exit 4 unless this holds, such as 'gpu_energy_j<500'; may be repeated",
};

bool budgets_parse(Conditions *budgets, const Invocation *invocation, Problem *problem) {
    const char *text;
    for (int i = 0; (text = invocation_nth_text(invocation, &flag_budget, i)); i++)
        if (!conditions_parse(budgets, text, METRICS(&job_figures), problem))
            return problem_set(problem, "--budget: %s", problem->text);
    return true;
}

static bool is_met(const Condition *budget, const json_t *report, const char *doubt,
                   Problem *reason) {
    const Metric *figure = budget->metric;
    double value = figure_value(report, figure);
    double most = value + figure_margin(report, figure);
    const char *gap = doubt ? doubt : figure_gap(report, figure);
    if (gap)
        return problem_set(reason, "%s is %s: %s", figure->name,
                           isnan(value) ? "unknown" : "known only in part", gap);
    if (!condition_holds(budget, value))
        return problem_set(reason, "%s is %.15g", figure->name, value);
    if (!condition_holds(budget, most))
        return problem_set(reason,
                           "%s is %.6g, and may be %.6g with what processes used between their "
                           "last reading and their exit",
                           figure->name, value, most);
    return true;
}

bool budgets_judge(const Conditions *budgets, json_t *report, const char *doubt) {
    if (budgets->count == 0)
        return true;
    json_t *verdicts = json_array();
    bool all_met = true;
    for (size_t i = 0; i < budgets->count; i++) {
        const Condition *budget = &budgets->items[i];
        Problem reason;
        bool met = is_met(budget, report, doubt, &reason);
        all_met &= met;
        Formatted text =
            format_text("%s %s %.15g", budget->metric->name, budget->sign, budget->limit);
        json_array_append_new(verdicts,
                              json_pack("{s:s,s:o,s:b,s:s?}", "budget", text.text, "value",
                                        output_json_number(figure_value(report, budget->metric)),
                                        "met", met, "reason", met ? nullptr : reason.text));
    }
    json_object_set_new(report, "budgets", verdicts);
    return all_met;
}

void budgets_say_failures(const json_t *report) {
    const json_t *verdicts = json_object_get(report, "budgets");
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const json_t *verdict = json_array_get(verdicts, i);
        if (!field_is_true(verdict, "met"))
            say("the budget %s failed: %s", field_text(verdict, "budget"),
                field_text(verdict, "reason"));
    }
}

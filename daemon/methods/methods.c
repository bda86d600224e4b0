#include "daemon/methods/methods.h"

#include <string.h>
#include <strings.h>

#include "common/text.h"
#include "daemon/methods/params.h"
#include "daemon/methods/snapshot_cache.h"

extern const Method snapshot_method, subscribe_method, status_method, process_method,
    clients_method, summary_method, history_method, events_method, job_start_method,
    job_mark_method, job_get_method, job_stop_method, job_list_method, counters_method,
    readings_method, dump_method;
static const Method help_method;

static const Method *const methods[] = {
    &snapshot_method, &subscribe_method, &status_method,   &process_method,   &clients_method,
    &summary_method,  &history_method,   &events_method,   &job_start_method, &job_mark_method,
    &job_get_method,  &job_stop_method,  &job_list_method, &counters_method,  &readings_method,
    &dump_method,     &help_method,
};

static const Method *find_method(const char *name, Problem *problem) {
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcasecmp(methods[i]->name, name) == 0)
            return methods[i];
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        text_suggest(&suggestion, methods[i]->name);
    problem_unknown(problem, "method", name, suggestion.best);
    return nullptr;
}

static bool check_names(const Method *method, json_t *params, Problem *problem) {
    const char *name;
    json_t *value;
    json_object_foreach(params, name, value) {
        const Param *const *param = method->params;
        while (*param && strcmp((*param)->name, name) != 0)
            param++;
        if (*param)
            continue;
        Suggestion suggestion = {.typed = name};
        for (param = method->params; *param; param++)
            text_suggest(&suggestion, (*param)->name);
        return problem_unknown(problem, "parameter", name, suggestion.best);
    }
    return true;
}

void methods_dispatch(void *context, Call *call, const char *name, json_t *params) {
    Problem problem;
    const Method *method = find_method(name, &problem);
    if (!method)
        call_fail(call, ERROR_UNKNOWN_METHOD, "%s", problem.text);
    else if (!check_names(method, params, &problem) ||
             !method->run(context, call, params, &problem))
        call_fail(call, ERROR_INVALID_PARAMS, "%s", problem.text);
}

void methods_finish(Service *service) {
    snapshot_cache_destroy(service->snapshots);
}

static json_t *describe_method(const Method *method) {
    json_t *params = json_array();
    for (const Param *const *param = method->params; *param; param++)
        json_array_append_new(params,
                              json_pack("{ssss}", "name", (*param)->name, "help", (*param)->help));
    return json_pack("{ssssso}", "name", method->name, "help", method->help, "params", params);
}

static json_t *describe_metrics() {
    const MetricTable *tables[] = {&system_metrics, &process_metrics, &account_metrics,
                                   &lifetime_metrics};
    json_t *all = json_object();
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        json_t *list = json_array();
        for (int m = 0; m < tables[i]->count; m++) {
            const Metric *metric = &tables[i]->metrics[m];
            json_array_append_new(list, json_pack("{sssssssbssss}", "name", metric->name, "unit",
                                                  metric_unit_name(metric->unit), "kind",
                                                  metric_kind_name(metric->kind), "detail",
                                                  metric->flags & METRIC_DETAIL, "help",
                                                  metric->help, "null_when", metric->null_when));
        }
        json_object_set_new(all, tables[i]->name, list);
    }
    return all;
}

static const Param method_param = {"method", "Describe only this method"};

static bool run_help(Service *, Call *call, const json_t *params, Problem *problem) {
    char name[NAME_BYTES] = "";
    if (!param_text(params, &method_param, name, sizeof name, problem))
        return false;
    const Method *only = name[0] ? find_method(name, problem) : nullptr;
    if (name[0] && !only)
        return false;

    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (!only || only == methods[i])
            json_array_append_new(list, describe_method(methods[i]));
    call_reply(call, json_pack("{soso*}", "methods", list, "metrics",
                               only ? nullptr : describe_metrics()));
    return true;
}

static const Method help_method = {"help", "The methods, their parameters and the metrics",
                                   PARAMS(&method_param), run_help};

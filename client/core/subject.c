#include "client/core/subject.h"

#include "client/core/flags.h"
#include "client/show/field.h"
#include "client/show/notes.h"

const Metric *subject_metric(bool of_processes, const char *name, Problem *problem) {
    const MetricTable *table = of_processes ? &process_metrics : &system_metrics;
    int index = metric_find(table, name);
    if (index >= 0)
        return &table->metrics[index];
    problem_set(problem, "%s is %s", name,
                of_processes ? "the machine's, so it takes no --pid or --name"
                             : "a process's, so it needs --pid or --name");
    return nullptr;
}

json_t *subject_params(Session *session) {
    /* A group excuses a member that ended too soon to be measured. */
    json_t *params = session_params(session);
    json_object_update_new(params,
                           flags_filter_processes(session->invocation)
                               ? json_pack("{s:s,s:b,s:i}", "by", "name", "all", true, "limit", 0)
                               : json_pack("{s:i}", "limit", 1));
    return params;
}

double subject_sum(const json_t *result, const char *field, const char **reason) {
    const json_t *rows = json_object_get(result, "processes");
    double sum = 0;
    bool matched = false;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (field_number(row, "count") > 0) { /* and not an app's remainder */
            sum += field_number(row, field);
            matched = true;
        }
    }
    *reason = matched ? notes_reason(result, field, true) : "no tracked process matches";
    return matched ? sum : (double)NAN;
}

double subject_value(bool of_processes, const json_t *snapshot, const Metric *metric,
                     const char **reason) {
    if (!of_processes) {
        *reason = notes_reason(snapshot, metric->name, false);
        return field_number(json_object_get(snapshot, "system"), metric->name);
    }
    bool adds_up =
        metric->unit != UNIT_RATIO && metric != &process_metrics.metrics[PROCESS_PEAK_MEMORY];
    if (adds_up || json_array_size(json_object_get(snapshot, "processes")) < 2)
        return subject_sum(snapshot, metric->name, reason);
    *reason = "several processes match, and it does not add up";
    return NAN;
}

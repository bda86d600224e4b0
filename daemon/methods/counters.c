#include <math.h>

#include "daemon/methods/accounts.h"

static json_t *series_json(const CounterSeries *series, bool named) {
    double uses[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        uses[use] = use_set_has(series->known_uses, use) ? from_nano(series->uses[use]) : NAN;
    json_t *object = json_object();
    if (named) {
        result_set_text(object, "name", series->name);
        result_set_text(object, "script", series->script);
    }
    account_set_own_uses(object, uses);
    return object;
}

static double total_of(const Counters *counters, Total total) {
    return counters->known_totals[total] ? from_nano(counters->totals[total]) : NAN;
}

static bool run(Service *service, Call *call, const json_t *, Problem *) {
    const Counters *counters = &service->engine->counters;
    double uses[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        uses[use] = total_of(counters, account_totals[use]);
    json_t *totals = account_totals_json(uses, total_of(counters, TOTAL_DRAM_NJ),
                                         total_of(counters, TOTAL_SYSTEM_NJ));
    result_set(totals, "gpu_throttled_s", UNIT_SECONDS, total_of(counters, TOTAL_THROTTLED_NS));

    json_t *head = result_create(service->engine);
    result_set_seconds(head, "awake_s", counters->awake_ns);
    json_object_set_new(head, "totals", totals);
    json_object_set_new(head, "other", series_json(&counters->other, false));
    Buffer out = {};
    ResultList list = result_list_begin(&out, head, "processes");
    for (size_t i = 0; i < counters->series.count; i++)
        result_list_add(&list, series_json(&counters->series.items[i], true));
    result_list_reply(&list, call);
    return true;
}

const Method counters_method = {"counters", "Time and energy since the daemon started, by name",
                                NO_PARAMS, run};

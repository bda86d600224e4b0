#include "daemon/history/counters.h"

#include <string.h>

#include "common/units.h"

/* Long enough for any scraper to have seen its last value. Awake time: none scrapes in sleep. */
constexpr uint64_t RETIRED_NS = 3600 * NS_PER_S;

static CounterSeries *series_of(Counters *counters, const ProcessReading *process,
                                uint64_t now_ns) {
    CounterSeries *stalest = nullptr;
    for (size_t i = 0; i < counters->series.count; i++) {
        CounterSeries *series = &counters->series.items[i];
        if (strcmp(series->name, process->name) == 0 &&
            strcmp(series->script, process->script) == 0)
            return series;
        if (!stalest || series->active_ns < stalest->active_ns)
            stalest = series;
    }
    CounterSeries *series = &counters->other;
    if (counters->series.count < MOST_COUNTER_SERIES)
        series = ARRAY_PUSH(&counters->series);
    else if (stalest && now_ns - stalest->active_ns > RETIRED_NS)
        series = stalest;
    else
        return series;
    *series = (CounterSeries){};
    memcpy(series->name, process->name, NAME_BYTES);
    memcpy(series->script, process->script, SCRIPT_BYTES);
    return series;
}

static void add_process(Counters *counters, const Process *process, const Meter *meter) {
    uint64_t gains[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        gains[use] = flow_gained(&process->flows[use]);
    if (!uses_any(gains))
        return;
    CounterSeries *series = series_of(counters, &process->reading, meter->clocks.awake_ns);
    series->active_ns = meter->clocks.awake_ns;
    for (int use = 0; use < USE_COUNT; use++)
        series->uses[use] += gains[use];
    series->known_uses |= process_measured_uses(process);
    if (use_set_has(series->known_uses, USE_GPU_NS) && counters->known_totals[TOTAL_SHARED_NJ])
        series->known_uses |= use_set_of(USE_GPU_NJ);
}

void counters_add(Counters *counters, const Meter *meter) {
    counters->awake_ns += meter->sample.window_ns;
    for (int total = 0; total < TOTAL_FLOW_COUNT; total++) {
        const Flow *flow = &meter->totals[total];
        counters->totals[total] = flow->total;
        counters->known_totals[total] |= flow_is_measured(flow);
    }
    for (size_t i = 0; i < meter->processes.all.count; i++)
        add_process(counters, meter->processes.all.items[i], meter);
}

void counters_finish(Counters *counters) {
    ARRAY_FREE(&counters->series);
}

#include "daemon/methods/accounts.h"

#include <math.h>
#include <string.h>

const Total account_totals[USE_COUNT] = {
    [USE_CPU_NS] = TOTAL_CPU_NS, [USE_CPU_NJ] = TOTAL_CPU_NJ, [USE_GPU_NS] = TOTAL_GPU_NS,
    [USE_GPU_NJ] = TOTAL_GPU_NJ, [USE_ANE_NJ] = TOTAL_ANE_NJ,
};

static const AccountMetric use_metrics[USE_COUNT] = {
    [USE_CPU_NS] = ACCOUNT_CPU_TIME,   [USE_CPU_NJ] = ACCOUNT_CPU_ENERGY,
    [USE_GPU_NS] = ACCOUNT_GPU_TIME,   [USE_GPU_NJ] = ACCOUNT_GPU_ENERGY,
    [USE_ANE_NJ] = ACCOUNT_ANE_ENERGY,
};

static double known_part(double value) {
    return isnan(value) ? 0 : value;
}

static double energy_j(const double uses[USE_COUNT]) {
    return uses[USE_GPU_NJ] + uses[USE_CPU_NJ] + known_part(uses[USE_ANE_NJ]);
}

void account_row_set_uses(Row *row, const double uses[USE_COUNT], double covered_s) {
    for (int use = 0; use < USE_COUNT; use++)
        row_set(row, (int)use_metrics[use], uses[use]);
    row_set(row, ACCOUNT_ENERGY, energy_j(uses));
    /* Where it is unknown, it still ranks by the part that is known. */
    row->values[ACCOUNT_ENERGY] = row->values[ACCOUNT_GPU_ENERGY] +
                                  row->values[ACCOUNT_CPU_ENERGY] + row->values[ACCOUNT_ANE_ENERGY];
    row_set(row, ACCOUNT_GPU_PERCENT_AVG, covered_s > 0 ? 100 * uses[USE_GPU_NS] / covered_s : NAN);
}

void account_row_set_peaks(Row *row, double gpu_percent, const double sizes_bytes[SIZE_COUNT]) {
    row_set(row, ACCOUNT_GPU_PERCENT_MAX,
            row->unknown & 1U << ACCOUNT_GPU_TIME ? NAN : gpu_percent);
    row_set(row, ACCOUNT_MEMORY_MAX, sizes_bytes[SIZE_FOOTPRINT]);
    row_set(row, ACCOUNT_RESIDENT_MAX, sizes_bytes[SIZE_RESIDENT]);
    row_set(row, ACCOUNT_GPU_MEMORY_MAX, sizes_bytes[SIZE_GPU]);
}

void account_row_add_hidden(const Row *row, bool is_listed, double uses[USE_COUNT]) {
    for (int use = 0; use < USE_COUNT; use++)
        if (!is_listed || isnan(row_value(row, (int)use_metrics[use])))
            uses[use] += row->values[use_metrics[use]];
}

void account_set_own_uses(json_t *object, const double uses[USE_COUNT]) {
    static const Use order[] = {USE_GPU_NS, USE_GPU_NJ, USE_CPU_NS, USE_CPU_NJ};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        result_set_metric(object, &account_metrics.metrics[use_metrics[order[i]]], uses[order[i]]);
}

static json_t *totals_json(const double uses[USE_COUNT], double energy, double dram,
                           double system) {
    json_t *totals = json_object();
    account_set_own_uses(totals, uses);
    result_set_metric(totals, &account_metrics.metrics[ACCOUNT_ANE_ENERGY], uses[USE_ANE_NJ]);
    result_set_metric(totals, &account_metrics.metrics[ACCOUNT_ENERGY], energy);
    result_set(totals, "dram_energy_j", UNIT_JOULES, dram);
    result_set(totals, "system_energy_j", UNIT_JOULES, system);
    return totals;
}

json_t *account_totals_json(const double uses[USE_COUNT], double dram_energy_j,
                            double system_energy_j) {
    return totals_json(uses, energy_j(uses), dram_energy_j, system_energy_j);
}

json_t *account_measured_json(const uint64_t measured_ns[TOTAL_COUNT]) {
    double seconds[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        seconds[use] = from_nano(measured_ns[account_totals[use]]);
    return totals_json(seconds, fmin(seconds[USE_GPU_NJ], seconds[USE_CPU_NJ]),
                       from_nano(measured_ns[TOTAL_DRAM_NJ]),
                       from_nano(measured_ns[TOTAL_SYSTEM_NJ]));
}

json_t *account_system_json(const SystemUse *system) {
    json_t *all = json_object();
    for (int index = 0; index < SYSTEM_METRIC_COUNT; index++) {
        const Metric *metric = &system_metrics.metrics[index];
        const Stat *stat = &system->stats[index];
        if (metric->flags & METRIC_DETAIL)
            continue;
        bool known = stat->weight_s > 0;
        json_t *object = json_object();
        result_set(object, "avg", metric->unit, result_round_stat(stat_mean(stat)));
        result_set(object, "min", metric->unit, known ? result_round_stat(stat->min) : NAN);
        result_set(object, "max", metric->unit, known ? result_round_stat(stat->max) : NAN);
        json_object_set_new_nocheck(all, metric->name, object);
    }
    return all;
}

static const char *present_reason(const Sample *sample, const char *name) {
    static const struct {
        const char *total;
        SystemMetric metric;
    } energies[] = {
        {"gpu_energy_j", SYSTEM_GPU_POWER},       {"cpu_energy_j", SYSTEM_CPU_POWER},
        {"ane_energy_j", SYSTEM_ANE_POWER},       {"dram_energy_j", SYSTEM_DRAM_POWER},
        {"system_energy_j", SYSTEM_SYSTEM_POWER},
    };
    for (size_t i = 0; i < COUNT_OF(energies); i++)
        if (strcmp(energies[i].total, name) == 0)
            return sample->system_reasons[energies[i].metric];
    if (strcmp(name, "energy_j") == 0)
        return account_metrics.metrics[ACCOUNT_ENERGY].null_when;
    if (strcmp(name, "gpu_time_s") == 0)
        return sample->process_reasons[PROCESS_GPU_PERCENT];
    int metric = metric_find(&system_metrics, name);
    return metric < 0 ? "" : sample->system_reasons[metric];
}

json_t *account_unavailable_json(const Engine *engine, const json_t *totals, const json_t *system) {
    json_t *unavailable = json_object();
    const json_t *objects[] = {totals, system};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        const char *name;
        json_t *value;
        json_object_foreach((json_t *)objects[i], name, value) {
            if (!json_is_null(json_is_object(value) ? json_object_get(value, "avg") : value))
                continue;
            const char *reason = present_reason(&engine->meter.sample, name);
            result_set_text(unavailable, name, reason[0] ? reason : NOT_IN_RANGE);
        }
    }
    return unavailable;
}

#include "daemon/history/series.h"

#include <math.h>

static const struct {
    ProcessMetric metric;
    Use use;
    Total total; /* that must have been measured for the use to be known */
    double scale;
} rates[] = {
    {PROCESS_GPU_PERCENT, USE_GPU_NS, TOTAL_GPU_NS, 100},
    {PROCESS_GPU_POWER, USE_GPU_NJ, TOTAL_GPU_NJ, 1},
    {PROCESS_CPU_PERCENT, USE_CPU_NS, TOTAL_CPU_NS, 100},
    {PROCESS_CPU_POWER, USE_CPU_NJ, TOTAL_CPU_NS, 1},
};

static const ProcessMetric sizes[SIZE_COUNT] = {
    [SIZE_FOOTPRINT] = PROCESS_MEMORY,
    [SIZE_RESIDENT] = PROCESS_RESIDENT,
    [SIZE_GPU] = PROCESS_GPU_MEMORY,
};

static double stat_value(const Stat *stat, Statistic statistic) {
    return stat->weight_s == 0 ? NAN : statistic == STATISTIC_MAX ? stat->max : stat_mean(stat);
}

void series_of_system(const History *history, Range step, Statistic statistic,
                      double values[SYSTEM_METRIC_COUNT]) {
    SystemUse system;
    range_sum_system(history, step, &system);
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++)
        values[metric] = stat_value(&system.stats[metric], statistic);
}

bool series_holds(ProcessMetric metric) {
    bool held = false;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        held |= rates[i].metric == metric;
    for (int size = 0; size < SIZE_COUNT; size++)
        held |= sizes[size] == metric;
    return held;
}

void process_series_init(ProcessSeries *series, const History *history, const bool *chosen) {
    *series = (ProcessSeries){.history = history, .chosen = chosen};
    series->standing = alloc_zeroed(history->roster.all.count, sizeof *series->standing);
    for (size_t i = 0; i < history->roster.all.count; i++)
        if (chosen[i])
            *ARRAY_PUSH(&series->members) = i;
}

void process_series_finish(ProcessSeries *series) {
    free(series->standing);
    ARRAY_FREE(&series->members);
}

typedef struct {
    uint64_t uses[USE_COUNT];
    uint64_t gpu_peak;
    unsigned unknown_uses; /* a bit for each Use that some member present lacks */
    double sizes[SIZE_COUNT];
} LeafSum;

static void add_uses(const ProcessSeries *series, Unpacker unpacker, LeafSum *sum) {
    size_t hint = 0;
    for (Entry entry; unpack_entry(&unpacker, &entry);) {
        ptrdiff_t at = roster_find(&series->history->roster, entry.serial, &hint);
        if (at < 0 || !series->chosen[at])
            continue;
        for (int use = 0; use < USE_COUNT; use++)
            sum->uses[use] += entry.uses[use];
        sum->gpu_peak = max_u64(sum->gpu_peak, entry.gpu_peak);
    }
}

static void add_standing(const ProcessSeries *series, const Bucket *leaf, LeafSum *sum) {
    bool anyone = false;
    for (size_t i = 0; i < series->members.count; i++) {
        const Standing *standing = &series->standing[series->members.items[i]];
        const Identity *identity = &series->history->roster.all.items[series->members.items[i]];
        bool ended = identity->end_elapsed_ns != NO_TIME &&
                     identity->end_elapsed_ns <= (int64_t)leaf->end_elapsed_ns;
        if (!standing->known || (ended && leaf->tier == TIER_SAMPLES))
            continue;
        anyone = true;
        sum->unknown_uses |= ~identity_known_uses(identity, leaf->until_ns);
        for (int size = 0; size < SIZE_COUNT; size++)
            sum->sizes[size] += identity_size_bytes(identity, size, standing->sizes[size]);
    }
    for (int size = 0; size < SIZE_COUNT && !anyone; size++)
        sum->sizes[size] = NAN;
}

/* Returns the metrics whose peak within the leaf was not kept, a bit for each. */
static unsigned add_leaf(ProcessSeries *series, const Bucket *leaf, Stat *stats) {
    if (!series->last_leaf)
        range_standing_before(series->history, leaf, series->standing);
    range_standing_advance(series->history, leaf, series->standing);
    series->last_leaf = leaf;

    SystemUse system;
    LeafSum sum = {0};
    add_uses(series, unpack_system(&system, bucket_awake_ns(leaf), leaf->bytes, leaf->size), &sum);
    add_standing(series, leaf, &sum);

    unsigned peakless = 0;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        double measured_s = from_nano(system.measured_ns[rates[i].total]);
        if (measured_s == 0 || (sum.unknown_uses & 1U << rates[i].use))
            continue;
        Stat *stat = &stats[rates[i].metric];
        double amount = use_from_quanta((int)rates[i].use, sum.uses[rates[i].use]);
        stat_add(stat, rates[i].scale * amount / measured_s, measured_s);
        if (rates[i].use == USE_GPU_NS)
            stat->max = fmax(stat->max, (double)sum.gpu_peak / PEAK_QUANTA_PER_PERCENT);
        else if (leaf->tier != TIER_SAMPLES && amount > 0)
            peakless |= 1U << rates[i].metric;
    }
    for (int size = 0; size < SIZE_COUNT; size++)
        stat_add(&stats[sizes[size]], sum.sizes[size], from_nano(bucket_awake_ns(leaf)));
    return peakless;
}

void process_series_step(ProcessSeries *series, Range step, Statistic statistic,
                         double values[PROCESS_METRIC_COUNT]) {
    Stat stats[PROCESS_METRIC_COUNT] = {0};
    unsigned peakless = 0;
    for (const Bucket *leaf = step.first; leaf;
         leaf = leaf == step.last ? NULL : tiers_leaf_after(&series->history->tiers, leaf))
        peakless |= add_leaf(series, leaf, stats);
    for (int metric = 0; metric < PROCESS_METRIC_COUNT; metric++)
        values[metric] = statistic == STATISTIC_MAX && (peakless & 1U << metric)
                             ? NAN
                             : stat_value(&stats[metric], statistic);
}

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

typedef struct {
    uint64_t order; /* by moment, and those who leave first */
    double bytes;
} SizeChange;

/* The most that the chosen held at once, each at its peak: in a rolled-up leaf, some may have come
 * only after others had gone. */
static double size_bytes(const Cursor *cursor, int size) {
    const Bucket *leaf = cursor->leaf;
    ARRAY(SizeChange) changes = {};
    double held = 0;
    bool anyone = false;
    for (size_t i = 0; i < cursor->standing.count; i++) {
        const Standing *standing = &cursor->standing.items[i];
        const Identity *identity = &cursor->history->roster.all.items[standing->identity];
        double bytes = identity_size_bytes(identity, size, standing->sizes[size]);
        bool left = identity_ended_by(identity, leaf->end_elapsed_ns);
        if (left ? leaf->tier == TIER_SAMPLES || isnan(bytes)
                 : isnan(bytes) && identity_was_glimpsed(identity))
            continue;
        anyone = true;
        if (leaf->tier == TIER_SAMPLES || isnan(bytes) ||
            identity->seen_elapsed_ns <= (int64_t)leaf->start_elapsed_ns)
            held += bytes;
        else
            *ARRAY_PUSH(&changes) =
                (SizeChange){2 * (uint64_t)identity->seen_elapsed_ns + 1, bytes};
        if (left) {
            int64_t end_ns = identity->end_elapsed_ns > identity->seen_elapsed_ns
                                 ? identity->end_elapsed_ns
                                 : identity->seen_elapsed_ns + 1;
            *ARRAY_PUSH(&changes) = (SizeChange){2 * (uint64_t)end_ns, -bytes};
        }
    }
    ARRAY_SORT(&changes, array_compare_keys);
    double most = held;
    for (size_t i = 0; i < changes.count; i++) {
        held += changes.items[i].bytes;
        most = fmax(most, held);
    }
    ARRAY_FREE(&changes);
    return anyone ? most : NAN;
}

/* Those that are known for all of the chosen who were there. */
static UseSet known_uses(ProcessSeries *series) {
    const Cursor *cursor = &series->cursor;
    const Bucket *leaf = cursor->leaf;
    UseSet known = series->is_empty ? 0 : ~0U;
    if (leaf->until_ns > cursor->history->shared_until_ns)
        known &= ~use_set_of(USE_GPU_NJ);
    for (; series->unseen.count > 0; series->unseen.count--) {
        const Identity *next = series->unseen.items[series->unseen.count - 1];
        if (next->seen_elapsed_ns <= (int64_t)leaf->end_elapsed_ns)
            continue;
        if (next->start_elapsed_ns < (int64_t)leaf->end_elapsed_ns)
            known &= ~USE_SET_CPU;
        break;
    }
    for (size_t i = 0; i < cursor->standing.count; i++) {
        const Identity *identity =
            &cursor->history->roster.all.items[cursor->standing.items[i].identity];
        if (!identity_ended_by(identity, leaf->start_elapsed_ns) &&
            !identity_was_glimpsed(identity))
            known &= identity_known_uses(identity, leaf->from_ns, leaf->until_ns);
    }
    return known;
}

/* `peakless` marks the metrics whose peak within a leaf was not kept. */
static void add_leaf(const Cursor *cursor, UseSet known, Stat *stats, bool *peakless) {
    const Bucket *leaf = cursor->leaf;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        int use = (int)rates[i].use;
        double measured_s = from_nano(cursor->system.measured_ns[rates[i].total]);
        if (measured_s == 0 || !use_set_has(known, use))
            continue;
        Stat *stat = &stats[rates[i].metric];
        double amount = use_from_quanta(use, cursor->uses[use]);
        stat_add(stat, rates[i].scale * amount / measured_s, measured_s);
        if (use == USE_GPU_NS)
            stat->max = fmax(stat->max, (double)cursor->gpu_peak / PEAK_QUANTA_PER_PERCENT);
        else if (leaf->tier != TIER_SAMPLES && amount > 0)
            peakless[rates[i].metric] = true;
    }
    for (int size = 0; size < SIZE_COUNT; size++)
        stat_add(&stats[sizes[size]], size_bytes(cursor, size), from_nano(bucket_awake_ns(leaf)));
}

ProcessSeries series_open(const History *history, const bool *chosen) {
    ProcessSeries series = {.cursor = {.history = history, .chosen = chosen}, .is_empty = true};
    int64_t earliest_ns = INT64_MAX;
    for (size_t i = history->roster.all.count; i-- > 0;) {
        const Identity *identity = &history->roster.all.items[i];
        series.is_empty &= !chosen[i];
        if (chosen[i] && !identity_was_glimpsed(identity) &&
            identity->start_elapsed_ns != NO_TIME && identity->start_elapsed_ns < earliest_ns) {
            earliest_ns = identity->start_elapsed_ns;
            *ARRAY_PUSH(&series.unseen) = identity;
        }
    }
    return series;
}

void series_close(ProcessSeries *series) {
    cursor_finish(&series->cursor);
    ARRAY_FREE(&series->unseen);
}

void series_of_processes(ProcessSeries *series, Range step, Statistic statistic,
                         double values[PROCESS_METRIC_COUNT]) {
    Cursor *cursor = &series->cursor;
    Stat stats[PROCESS_METRIC_COUNT] = {};
    bool peakless[PROCESS_METRIC_COUNT] = {};
    for (const Bucket *leaf = step.first; leaf;
         leaf = leaf == step.last ? nullptr : tiers_leaf_after(&cursor->history->tiers, leaf)) {
        cursor_move(cursor, leaf);
        add_leaf(cursor, known_uses(series), stats, peakless);
    }
    for (int metric = 0; metric < PROCESS_METRIC_COUNT; metric++)
        values[metric] = statistic == STATISTIC_MAX && peakless[metric]
                             ? NAN
                             : stat_value(&stats[metric], statistic);
}

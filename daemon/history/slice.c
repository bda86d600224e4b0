#include "daemon/history/slice.h"

#include <math.h>

#include "common/units.h"

/* An app with this share of a slice's apps keeps its row, however many others there are. */
constexpr double TELLING_APP_SHARE = 0.02;

static void stat_merge(Stat *into, const Stat *more) {
    if (more->weight_s == 0)
        return;
    if (into->weight_s == 0 || more->min < into->min)
        into->min = more->min;
    if (into->weight_s == 0 || more->max > into->max)
        into->max = more->max;
    into->sum += more->sum;
    into->weight_s += more->weight_s;
}

void stat_add(Stat *stat, double value, double weight_s) {
    if (fabs(value) < 0x1p63 && weight_s > 0)
        stat_merge(stat, &(Stat){value * weight_s, weight_s, value, value});
}

double stat_mean(const Stat *stat) {
    if (stat->weight_s == 0)
        return NAN;
    double mean = stat->sum / stat->weight_s;
    return mean < stat->min ? stat->min : mean > stat->max ? stat->max : mean;
}

void system_use_merge(SystemUse *into, const SystemUse *more) {
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++)
        stat_merge(&into->stats[metric], &more->stats[metric]);
    for (int total = 0; total < STORED_TOTAL_COUNT; total++)
        into->energies[total] += more->energies[total];
    for (int total = 0; total < TOTAL_COUNT; total++)
        into->measured_ns[total] += more->measured_ns[total];
}

uint64_t entry_gpu_rate(const Entry *entry, uint64_t awake_ns) {
    double percent = 100.0 * TIME_QUANTUM_NS * (double)entry->uses[USE_GPU_NS] / (double)awake_ns;
    return percent < 1e12 ? (uint64_t)(percent * PEAK_QUANTA_PER_PERCENT + 0.5) : 0;
}

static void entry_merge(Entry *into, const Entry *more) {
    for (int use = 0; use < USE_COUNT; use++)
        into->uses[use] += more->uses[use];
    into->gpu_peak = max_u64(into->gpu_peak, more->gpu_peak);
    if (!(more->flags & ENTRY_UNGAUGED))
        for (int size = 0; size < SIZE_COUNT; size++)
            if ((into->flags & ENTRY_UNGAUGED) || more->sizes[size] > into->sizes[size])
                into->sizes[size] = more->sizes[size];
    into->flags &= more->flags;
}

void slice_merge(Slice *into, const Slice *more, Entries *spare) {
    system_use_merge(&into->system, &more->system);
    if (more->entries.count == 0)
        return;

    const Entries *old = &into->entries;
    ARRAY_RESERVE(spare, old->count + more->entries.count);
    size_t count = 0;
    size_t at = 0;
    for (size_t i = 0; i < more->entries.count; i++) {
        const Entry *entry = &more->entries.items[i];
        while (at < old->count && old->items[at].serial <= entry->serial)
            spare->items[count++] = old->items[at++];
        if (count > 0 && spare->items[count - 1].serial == entry->serial)
            entry_merge(&spare->items[count - 1], entry);
        else
            spare->items[count++] = *entry;
    }
    while (at < old->count)
        spare->items[count++] = old->items[at++];
    spare->count = count;

    Entries merged = *spare;
    *spare = into->entries;
    into->entries = merged;
}

double uses_weight(const uint64_t quanta[USE_COUNT]) {
    /* Time counts at a typical power, for where energy is unknown. */
    static const double weights[USE_COUNT] = {
        [USE_CPU_NS] = 1, [USE_GPU_NS] = 10, [USE_CPU_NJ] = 1, [USE_GPU_NJ] = 1, [USE_ANE_NJ] = 1};
    double weight = 0;
    for (int use = 0; use < USE_COUNT; use++)
        weight += weights[use] * use_from_quanta(use, quanta[use]);
    return weight;
}

typedef struct {
    uint64_t weight_nj; /* lightest first */
    Entry *entry;
} Weighed;

static void fold_kind(Entries *entries, unsigned kind, size_t most, bool keep_sizes) {
    Entry *other = &entries->items[0];
    ARRAY(Weighed) order = {};
    double all_nj = 0;
    for (size_t i = 0; i < entries->count; i++) {
        Entry *entry = &entries->items[i];
        if (entry->serial != SERIAL_OTHER && (entry->flags & ENTRY_APP) == kind) {
            double weight_nj = fmin(uses_weight(entry->uses) * 1e9, 0x1p63);
            *ARRAY_PUSH(&order) = (Weighed){(uint64_t)weight_nj, entry};
            all_nj += weight_nj;
        }
    }
    if (order.count > most)
        ARRAY_SORT(&order, array_compare_keys);
    for (size_t i = 0; i + most < order.count; i++) {
        if (kind == ENTRY_APP && (double)order.items[i].weight_nj > TELLING_APP_SHARE * all_nj)
            break;
        Entry *entry = order.items[i].entry;
        for (int use = 0; use < USE_COUNT; use++) {
            other->uses[use] += entry->uses[use];
            entry->uses[use] = 0;
        }
        entry->flags |= ENTRY_QUIET;
        if (!keep_sizes || entry->flags & ENTRY_UNGAUGED)
            entry->serial = SERIAL_OTHER;
    }
    ARRAY_FREE(&order);
}

void slice_fold(Slice *slice, size_t most_processes, size_t most_apps, bool keep_sizes) {
    Entries *entries = &slice->entries;
    size_t apps = 0;
    for (size_t i = 0; i < entries->count; i++)
        apps += (entries->items[i].flags & ENTRY_APP) != 0;
    if (apps <= most_apps && entries->count - apps <= most_processes + 1)
        return;

    if (entries->items[0].serial != SERIAL_OTHER)
        ARRAY_INSERT(entries, 0)->flags = ENTRY_UNGAUGED;
    fold_kind(entries, 0, most_processes, keep_sizes);
    fold_kind(entries, ENTRY_APP, most_apps, keep_sizes);
    size_t kept = 1;
    for (size_t i = 1; i < entries->count; i++)
        if (entries->items[i].serial != SERIAL_OTHER)
            entries->items[kept++] = entries->items[i];
    entries->count = kept;
}

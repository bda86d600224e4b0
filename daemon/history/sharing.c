#include "daemon/history/sharing.h"

#include <math.h>

static double share_nj(const Process *process) {
    return (double)flow_gained(&process->flows[USE_GPU_NJ]);
}

void sharing_start(Sharing *sharing, const Meter *meter) {
    double owners_nj = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++)
        owners_nj += share_nj(meter->processes.all.items[i]);
    sharing->quanta_left = 0;
    if (owners_nj > 0) {
        double shared_nj = (double)flow_gained(&meter->totals[TOTAL_SHARED_NJ]);
        sharing->owned_part = fmin(owners_nj / shared_nj, 1);
        sharing->quanta_left = (uint64_t)(owners_nj / ENERGY_QUANTUM_NJ) + 2;
    }
}

static double weigh_by_time(Sharing *sharing, const Meter *meter, const Slice *booking) {
    const Entries *held = &sharing->held.entries;
    double sum = 0;
    for (size_t i = 0; i < booking->entries.count; i++) {
        const Process *process = meter->processes.all.items[i];
        uint64_t time = booking->entries.items[i].uses[USE_GPU_NS];
        size_t at = ARRAY_LOWER_BOUND(held, process->serial);
        if (at < held->count && held->items[at].serial == process->serial)
            time += held->items[at].uses[USE_GPU_NS];
        double cost = app_table_cost(&meter->apps, process, meter->timeline.now_ns);
        sum += sharing->weights.items[i] = share_nj(process) > 0 ? (double)time * cost : 0;
    }
    return sum;
}

static double weigh_by_share(Sharing *sharing, const Meter *meter, const Bucket *leaf, bool late) {
    double sum = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        const Process *process = meter->processes.all.items[i];
        bool alive = process->start_elapsed_ns < (int64_t)leaf->end_elapsed_ns &&
                     (process->end_elapsed_ns == NO_TIME ||
                      process->end_elapsed_ns > (int64_t)leaf->start_elapsed_ns);
        sum += sharing->weights.items[i] = alive || !late ? share_nj(process) : 0;
    }
    return sum;
}

void sharing_give(Sharing *sharing, const Meter *meter, const Bucket *leaf, Slice *booking) {
    const Flow *shared = &meter->totals[TOTAL_SHARED_NJ];
    if (sharing->quanta_left == 0 || flow_measured_ns(shared, leaf->from_ns, leaf->until_ns) == 0)
        return;
    Slice *held = &sharing->held;
    slice_unpack(held, bucket_awake_ns(leaf), leaf->bytes, leaf->size);
    uint64_t unowned = booking->system.energies[TOTAL_GPU_NJ] + held->system.energies[TOTAL_GPU_NJ];
    for (size_t i = 0; i < held->entries.count; i++)
        unowned -= held->entries.items[i].uses[USE_GPU_NJ];
    double energy =
        fmin(round((double)unowned * sharing->owned_part), (double)sharing->quanta_left);

    /* Shares of a span of several windows say nothing of who ran in which. */
    bool late = amount_is_measured(shared->late);
    ARRAY_RESERVE(&sharing->weights, booking->entries.count);
    double weights = late ? weigh_by_time(sharing, meter, booking) : 0;
    if (weights == 0)
        weights = weigh_by_share(sharing, meter, leaf, late);

    double weighed = 0;
    uint64_t given = 0;
    for (size_t i = 0; i < booking->entries.count && weights > 0; i++) {
        weighed += sharing->weights.items[i];
        uint64_t due = min_u64((uint64_t)round(energy * (weighed / weights)), unowned);
        booking->entries.items[i].uses[USE_GPU_NJ] = due - given;
        given = due;
    }
    sharing->quanta_left -= min_u64(given, sharing->quanta_left);
}

void sharing_finish(Sharing *sharing) {
    ARRAY_FREE(&sharing->held.entries);
    ARRAY_FREE(&sharing->weights);
}

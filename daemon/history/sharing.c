#include "daemon/history/sharing.h"

#include <math.h>

void sharing_start(Sharing *sharing, const Meter *meter) {
    double owners_nj = 0;
    sharing->sharers.count = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        double share_nj = (double)flow_gained(&meter->processes.all.items[i]->flows[USE_GPU_NJ]);
        *ARRAY_PUSH(&sharing->sharers) = (Sharer){.owed = share_nj / ENERGY_QUANTUM_NJ};
        owners_nj += share_nj;
    }
    sharing->quanta_left = 0;
    if (owners_nj > 0) {
        double shared_nj = (double)flow_gained(&meter->totals[TOTAL_SHARED_NJ]);
        sharing->owned_part = fmin(owners_nj / shared_nj, 1);
        sharing->quanta_left = (uint64_t)(owners_nj / ENERGY_QUANTUM_NJ) + 2;
    }
}

/* Shares of a span of several windows say nothing of who ran in which. */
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
        bool shares = flow_gained(&process->flows[USE_GPU_NJ]) > 0;
        sum += sharing->sharers.items[i].weight = shares ? (double)time * cost : 0;
    }
    return sum;
}

/* Cuts the weights down to what each is owed, and spreads the rest over those who are owed more. */
static double weigh_by_debt(Sharing *sharing, double weights, double energy) {
    double given = 0;
    double owed = 0;
    for (size_t i = 0; i < sharing->sharers.count; i++) {
        Sharer *sharer = &sharing->sharers.items[i];
        sharer->weight = weights > 0 ? fmin(energy * sharer->weight / weights, sharer->owed) : 0;
        given += sharer->weight;
        owed += sharer->owed - sharer->weight;
    }
    double part = owed > 0 ? fmax(energy - given, 0) / owed : 0;
    double sum = 0;
    for (size_t i = 0; i < sharing->sharers.count; i++) {
        Sharer *sharer = &sharing->sharers.items[i];
        sum += sharer->weight += part * (sharer->owed - sharer->weight);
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

    double weights = amount_is_measured(shared->late) ? weigh_by_time(sharing, meter, booking) : 0;
    /* Time alone would hand a trainer's energy to whoever ran between its long command buffers, or
     * in its pauses if a late rail was spread evenly. */
    weights = weigh_by_debt(sharing, weights, energy);

    double weighed = 0;
    uint64_t given = 0;
    for (size_t i = 0; i < booking->entries.count && weights > 0; i++) {
        Sharer *sharer = &sharing->sharers.items[i];
        weighed += sharer->weight;
        uint64_t due = min_u64((uint64_t)round(energy * (weighed / weights)), unowned);
        booking->entries.items[i].uses[USE_GPU_NJ] = due - given;
        sharer->owed = fmax(sharer->owed - (double)(due - given), 0);
        given = due;
    }
    sharing->quanta_left -= min_u64(given, sharing->quanta_left);
}

void sharing_finish(Sharing *sharing) {
    ARRAY_FREE(&sharing->held.entries);
    ARRAY_FREE(&sharing->sharers);
}

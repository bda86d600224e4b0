#include "daemon/history/history.h"

#include <math.h>

#include "common/units.h"

/* The flow's total as it stood at `at_ns`, which lies in or before the window. */
static uint64_t total_at(const Flow *flow, uint64_t at_ns, const Timeline *timeline) {
    if (at_ns == timeline->now_ns)
        return flow->total;
    return flow->total - flow_gained(flow) + amount_before(flow->late, at_ns);
}

/* Rounding the running total, not each amount, means that the errors never add up. */
static uint64_t quanta_in(const Flow *flow, const Bucket *leaf, const Timeline *timeline,
                          uint64_t quantum, uint64_t rounding) {
    if (flow_gained(flow) == 0)
        return 0;
    return (total_at(flow, leaf->until_ns, timeline) + rounding) / quantum -
           (total_at(flow, leaf->from_ns, timeline) + rounding) / quantum;
}

/* Spread evenly over the serials, so that a crowd of tiny users is not all rounded to nothing. */
static uint64_t rounding_for(uint64_t serial, uint64_t quantum) {
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    return ((serial * golden_ratio) >> 32) * quantum >> 32;
}

static void book_system(SystemUse *system, const Meter *meter, const Bucket *leaf) {
    const Sample *sample = &meter->sample;
    *system = (SystemUse){};
    for (int total = 0; total < TOTAL_COUNT; total++)
        system->measured_ns[total] =
            flow_measured_ns(&meter->totals[total], leaf->from_ns, leaf->until_ns);
    for (int total = 0; total < STORED_TOTAL_COUNT; total++)
        system->energies[total] = quanta_in(&meter->totals[total], leaf, &meter->timeline,
                                            ENERGY_QUANTUM_NJ, ENERGY_QUANTUM_NJ / 2);

    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++) {
        Amount span = {0, sample->system_from_ns[metric], meter->timeline.now_ns};
        double weight_s = from_nano(amount_overlap_ns(span, leaf->from_ns, leaf->until_ns));
        if (metric == SYSTEM_GPU_FREQ)
            weight_s *= sample->system[SYSTEM_GPU_PERCENT] / 100;
        if (!(system_metrics.metrics[metric].flags & METRIC_DETAIL))
            stat_add(&system->stats[metric], sample->system[metric], weight_s);
    }

    /* A rail's power belongs to the span that it was published for, not to when it was shown. */
    for (int rail = 0; rail < RAIL_COUNT; rail++) {
        Stat *stat = &system->stats[rail_metrics[rail]];
        *stat = (Stat){};
        stat_add(stat, meter->rails[rail].power_w,
                 from_nano(system->measured_ns[TOTAL_GPU_NJ + rail]));
    }
}

static uint32_t size_quanta(uint64_t bytes) {
    if (bytes == UNREAD)
        return 0;
    return (uint32_t)min_u64((bytes + SIZE_QUANTUM_BYTES / 2) / SIZE_QUANTUM_BYTES + 1, UINT32_MAX);
}

static Entry entry_of(const Process *process, const Bucket *leaf, const Timeline *timeline) {
    static const int own[] = {USE_CPU_NS, USE_CPU_NJ, USE_GPU_NS};
    Entry entry = {.serial = process->serial, .flags = ENTRY_UNGAUGED};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        uint64_t quantum = use_quantum(own[i]);
        entry.uses[own[i]] = quanta_in(&process->flows[own[i]], leaf, timeline, quantum,
                                       rounding_for(process->serial, quantum));
    }
    return entry;
}

static void note_measured(Identity *identity, const Process *process, const Bucket *window) {
    const Flow *cpu = &process->flows[USE_CPU_NS];
    if (!use_set_has(identity->known_uses, USE_CPU_NS))
        identity->cpu_since_ns =
            amount_is_measured(cpu->late) ? cpu->late.from_ns : cpu->window.from_ns;
    UseSet measured = process_measured_uses(process);
    identity->known_uses |= measured;
    if (process->gone)
        return;
    UseSet lost = identity->known_uses & ~measured & ~use_set_of(USE_GPU_NJ);
    if (lost & ~(UseSet)identity->lost_uses)
        identity->lost_since_ns = window->from_ns;
    identity->lost_uses = (uint8_t)lost;
}

static Identity *enter_process(Roster *roster, const Process *process, const Bucket *window,
                               bool *is_new) {
    Identity *identity = roster_enter(roster, process->serial, process->reading.name,
                                      process->reading.script, process->app, is_new);
    if (*is_new)
        identity->seen_elapsed_ns = (int64_t)window->end_elapsed_ns;
    identity->stayed |= !*is_new && !process->gone;
    identity->pid = process->reading.pid;
    identity->start_elapsed_ns = process->start_elapsed_ns;
    identity->end_elapsed_ns = process->end_elapsed_ns;
    note_measured(identity, process, window);

    uint64_t quanta[USE_COUNT];
    for (int use = 0; use < USE_COUNT; use++)
        quanta[use] = process->flows[use].total / use_quantum(use);
    identity->weight = (float)uses_weight(quanta);
    return identity;
}

/* Sizes stand until an entry restates them, so it does only if asked to, or if one has changed. */
static void book_sizes(Entry *entry, Identity *identity, const Process *process, bool is_new,
                       bool restate) {
    bool changed = is_new && process->counted_from_ns > 0;
    restate |= is_new;
    for (int size = 0; size < SIZE_COUNT; size++) {
        uint32_t now = size_quanta(process->peak_bytes[size]);
        if (is_new)
            identity->base_sizes[size] = identity->last_sizes[size] = now;
        restate |= now != identity->last_sizes[size];
        changed |= now && identity->last_sizes[size] && now != identity->last_sizes[size];
        identity->last_sizes[size] = now;
    }
    if (!restate)
        return;
    for (int size = 0; size < SIZE_COUNT; size++)
        entry->sizes[size] = (int64_t)identity->last_sizes[size] - identity->base_sizes[size];
    entry->flags = changed ? 0 : ENTRY_QUIET;
}

static void book_processes(History *history, const Meter *meter, const Bucket *leaf) {
    Entries *entries = &history->booking.entries;
    entries->count = meter->processes.all.count;
    ARRAY_RESERVE(entries, entries->count);
    for (size_t i = 0; i < entries->count; i++)
        entries->items[i] = entry_of(meter->processes.all.items[i], leaf, &meter->timeline);
    sharing_give(&history->sharing, meter, leaf, &history->booking);

    bool is_window = leaf->until_ns == meter->timeline.now_ns;
    /* Every process restates its sizes once a minute, so a query never looks further back. */
    bool restate = is_window && tiers_begins_minute(&history->tiers, leaf);
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const Process *process = meter->processes.all.items[i];
        Entry *entry = &entries->items[i];
        bool used = uses_any(entry->uses);
        if (is_window && (used || process->windows_gone == 0)) {
            bool is_new;
            Identity *identity = enter_process(&history->roster, process, leaf, &is_new);
            book_sizes(entry, identity, process, is_new, restate);
        }
        if (used)
            entry->flags &= ~(unsigned)ENTRY_QUIET;
        if (used || !(entry->flags & ENTRY_UNGAUGED))
            entries->items[kept++] = *entry;
    }
    entries->count = kept;
}

static void enter_remainders(Roster *roster, const Meter *meter) {
    for (size_t i = 0; i < meter->apps.remainders.count; i++) {
        const Remainder *remainder = &meter->apps.remainders.items[i];
        if (remainder->serial == SERIAL_OTHER)
            continue;
        bool is_new;
        Identity *identity =
            roster_enter(roster, remainder->serial, remainder->name, "", remainder->name, &is_new);
        identity->pid = NO_PID;
        identity->start_elapsed_ns = NO_TIME;
        identity->end_elapsed_ns = (int64_t)meter->clocks.elapsed_ns;
        identity->known_uses |= use_set_of(USE_GPU_NS); /* every GPU user is tracked */
        uint64_t quanta[USE_COUNT];
        for (int use = 0; use < USE_COUNT; use++) {
            quanta[use] = remainder->uses[use].value / use_quantum(use);
            if (amount_is_measured(remainder->uses[use]))
                identity->known_uses |= use_set_of(use);
        }
        identity->weight += (float)uses_weight(quanta);
    }
}

static void book_remainders(Entries *entries, const Meter *meter, const Bucket *leaf) {
    for (size_t i = 0; i < meter->apps.remainders.count; i++) {
        const Remainder *remainder = &meter->apps.remainders.items[i];
        Entry entry = {.serial = remainder->serial,
                       .flags = ENTRY_UNGAUGED | (remainder->serial ? ENTRY_APP : 0)};
        for (int use = 0; use < USE_COUNT; use++) {
            Amount quanta = remainder->uses[use];
            quanta.value = (quanta.value + use_quantum(use) / 2) / use_quantum(use);
            entry.uses[use] =
                amount_before(quanta, leaf->until_ns) - amount_before(quanta, leaf->from_ns);
        }
        size_t at = ARRAY_LOWER_BOUND(entries, entry.serial);
        if (uses_any(entry.uses)) /* twice the same serial is added up when the slice is merged */
            *ARRAY_INSERT(entries, at) = entry;
    }
}

static void book(History *history, const Meter *meter, const Bucket *leaf) {
    book_system(&history->booking.system, meter, leaf);
    book_processes(history, meter, leaf);
    book_remainders(&history->booking.entries, meter, leaf);
}

static uint64_t earliest_ns(const Meter *meter) {
    uint64_t from_ns = meter->timeline.window_ns;
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++)
        from_ns = min_u64(from_ns, meter->sample.system_from_ns[metric]);
    for (int total = 0; total <= TOTAL_SHARED_NJ; total++)
        if (amount_is_measured(meter->totals[total].late))
            from_ns = min_u64(from_ns, meter->totals[total].late.from_ns);
    for (size_t i = 0; i < meter->processes.all.count; i++)
        for (int use = 0; use < USE_COUNT; use++)
            if (meter->processes.all.items[i]->flows[use].late.value > 0)
                from_ns = min_u64(from_ns, meter->processes.all.items[i]->flows[use].late.from_ns);
    return from_ns;
}

void history_add(History *history, const Meter *meter) {
    Tiers *tiers = &history->tiers;
    Amount unpaid = meter->claims.unpaid_nj;
    history->shared_until_ns = unpaid.value > 0 ? unpaid.from_ns : meter->timeline.now_ns;
    sharing_start(&history->sharing, meter);
    enter_remainders(&history->roster, meter);

    Bucket window = tiers_next_window(tiers, &meter->clocks, meter->sample.window_ns);
    bool begins_minute = tiers_begins_minute(tiers, &window);
    book(history, meter, &window);
    tiers_append(tiers, &window, &history->booking);

    uint64_t from_ns = earliest_ns(meter);
    const Bucket *leaf = &window;
    while (leaf->from_ns > from_ns && (leaf = tiers_leaf_before(tiers, leaf))) {
        book(history, meter, leaf);
        tiers_amend(tiers, leaf, &history->booking);
    }

    uint64_t held_since_ns = tiers_oldest_leaf(tiers)->start_elapsed_ns;
    roster_prune(&history->roster, held_since_ns, begins_minute);
    events_watch_sample(&history->events, &meter->sample);
    events_drop_before(&history->events, history_watched_since_ns(meter));
}

uint64_t history_watched_since_ns(const Meter *meter) {
    uint64_t now_ns = meter->clocks.elapsed_ns;
    return now_ns - min_u64(now_ns - meter->first_elapsed_ns, HISTORY_REACH_NS);
}

size_t history_bytes(const History *history) {
    size_t bytes = roster_bytes(&history->roster) + history->events.all.count * sizeof(Event);
    for (int tier = 0; tier < TIER_COUNT; tier++)
        bytes += history->tiers.tiers[tier].bytes;
    return bytes;
}

void history_finish(History *history) {
    tiers_finish(&history->tiers);
    roster_finish(&history->roster);
    events_finish(&history->events);
    ARRAY_FREE(&history->booking.entries);
    sharing_finish(&history->sharing);
}

#include "daemon/history/range.h"

#include <math.h>

#include "daemon/history/cursor.h"

Range range_select(const History *history, int64_t since_elapsed_ns, int64_t until_elapsed_ns) {
    const Tiers *tiers = &history->tiers;
    const Bucket *first =
        tiers_first_leaf_ending_after(tiers, since_elapsed_ns > 0 ? (uint64_t)since_elapsed_ns : 0);
    if (!first || (int64_t)first->end_elapsed_ns > until_elapsed_ns)
        return (Range){};
    const Bucket *beyond = tiers_first_leaf_ending_after(tiers, (uint64_t)until_elapsed_ns);
    return (Range){first, beyond ? tiers_leaf_before(tiers, beyond) : tiers_newest_leaf(tiers)};
}

uint64_t range_awake_ns(Range range) {
    return range.first ? range.last->until_ns - range.first->from_ns : 0;
}

/* The widest bucket after `bucket`, or the range's first for nullptr. */
static const Bucket *next_widest(const History *history, Range range, const Bucket *bucket) {
    if (!range.first)
        return nullptr;
    return tiers_widest(&history->tiers, bucket ? bucket->until_ns : range.first->from_ns,
                        range.last->until_ns);
}

void range_sum_system(const History *history, Range range, SystemUse *system) {
    *system = (SystemUse){};
    for (const Bucket *bucket = nullptr; (bucket = next_widest(history, range, bucket));) {
        SystemUse part;
        bucket_open(bucket, &part);
        system_use_merge(system, &part);
    }
}

/* For a range that begins within a minute, after its processes have restated their sizes. */
static void start_with_standing(const History *history, const Bucket *first, Account *accounts) {
    Cursor cursor = {.history = history};
    cursor_move(&cursor, first);
    for (size_t i = 0; i < cursor.standing.count; i++) {
        const Standing *standing = &cursor.standing.items[i];
        Account *account = &accounts[standing->identity];
        if (identity_ended_by(&history->roster.all.items[standing->identity],
                              first->start_elapsed_ns))
            continue;
        account->present = account->gauged = true;
        for (int size = 0; size < SIZE_COUNT; size++)
            account->sizes[size] = (int32_t)standing->sizes[size];
    }
    cursor_finish(&cursor);
}

static void add_entry(Account *account, const Entry *entry, const Bucket *bucket) {
    for (int use = 0; use < USE_COUNT; use++)
        account->uses[use] += entry->uses[use];
    uint64_t peak = bucket->tier == TIER_SAMPLES ? entry_gpu_rate(entry, bucket_awake_ns(bucket))
                                                 : entry->gpu_peak;
    if (peak > account->gpu_peak)
        account->gpu_peak = (uint32_t)min_u64(peak, UINT32_MAX);
    if (!(entry->flags & ENTRY_UNGAUGED)) {
        for (int size = 0; size < SIZE_COUNT; size++)
            if (!account->gauged || entry->sizes[size] > account->sizes[size])
                account->sizes[size] = (int32_t)entry->sizes[size];
        account->gauged = true;
    }
    account->present = true;
    account->active |= !(entry->flags & ENTRY_QUIET);
}

void range_sum(const History *history, Range range, RangeSum *sum) {
    const Roster *roster = &history->roster;
    *sum = (RangeSum){.accounts = alloc_zeroed(roster->all.count, sizeof *sum->accounts)};
    if (range.first && tiers_first_of_minute(&history->tiers, range.first) != range.first)
        start_with_standing(history, range.first, sum->accounts);

    for (const Bucket *bucket = nullptr; (bucket = next_widest(history, range, bucket));) {
        SystemUse part;
        Unpacker unpacker = bucket_open(bucket, &part);
        system_use_merge(&sum->system, &part);
        size_t hint = 0;
        for (Entry entry; unpack_entry(&unpacker, &entry);) {
            ptrdiff_t at = roster_find(roster, entry.serial, &hint);
            if (at >= 0)
                add_entry(&sum->accounts[at], &entry, bucket);
            else
                for (int use = 0; use < USE_COUNT; use++)
                    sum->other[use] += entry.uses[use];
        }
    }
}

/* A rolled-up leaf holds only extremes, and the power source tells which came first. */
static double charge_at_edge(const Bucket *leaf, bool at_start) {
    SystemUse system;
    bucket_open(leaf, &system);
    const Stat *charge = &system.stats[SYSTEM_BATTERY];
    bool draining = !(stat_mean(&system.stats[SYSTEM_ON_BATTERY]) <= 0);
    return charge->weight_s == 0 ? NAN : draining == at_start ? charge->max : charge->min;
}

bool range_battery(const History *history, Range range, double *from_percent, double *to_percent) {
    if (!range.first)
        return false;
    /* A window's gauge is read at its end, so the range began with that of the one before. */
    const Bucket *before = tiers_leaf_before(&history->tiers, range.first);
    bool adjoins = before && before->end_elapsed_ns + NS_PER_S > range.first->start_elapsed_ns;
    *from_percent = adjoins ? charge_at_edge(before, false) : NAN;
    if (isnan(*from_percent))
        *from_percent = charge_at_edge(range.first, true);
    *to_percent = charge_at_edge(range.last, false);
    return !isnan(*from_percent) && !isnan(*to_percent);
}

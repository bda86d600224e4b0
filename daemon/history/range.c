#include "daemon/history/range.h"

#include <math.h>
#include <string.h>

Range range_select(const History *history, int64_t since_elapsed_ns, int64_t until_elapsed_ns) {
    const Tiers *tiers = &history->tiers;
    const Bucket *first =
        tiers_first_leaf_ending_after(tiers, since_elapsed_ns > 0 ? (uint64_t)since_elapsed_ns : 0);
    if (!first || (int64_t)first->end_elapsed_ns > until_elapsed_ns)
        return (Range){0};
    const Bucket *beyond = tiers_first_leaf_ending_after(tiers, (uint64_t)until_elapsed_ns);
    return (Range){first, beyond ? tiers_leaf_before(tiers, beyond) : tiers_newest_leaf(tiers)};
}

uint64_t range_awake_ns(Range range) {
    return range.first ? range.last->until_ns - range.first->from_ns : 0;
}

static Unpacker open_bucket(const Bucket *bucket, SystemUse *system) {
    return unpack_system(system, bucket_awake_ns(bucket), bucket->bytes, bucket->size);
}

/* The widest bucket after `bucket`, or the range's first for NULL. */
static const Bucket *next_widest(const History *history, Range range, const Bucket *bucket) {
    if (!range.first)
        return NULL;
    return tiers_widest(&history->tiers, bucket ? bucket->until_ns : range.first->from_ns,
                        range.last->until_ns);
}

void range_sum_system(const History *history, Range range, SystemUse *system) {
    *system = (SystemUse){0};
    for (const Bucket *bucket = NULL; (bucket = next_widest(history, range, bucket));) {
        SystemUse part;
        open_bucket(bucket, &part);
        system_use_merge(system, &part);
    }
}

static bool begins_minute(const History *history, const Bucket *leaf) {
    return leaf->tier != TIER_SAMPLES ||
           tiers_holding(&history->tiers, TIER_MINUTES, leaf->from_ns)->from_ns == leaf->from_ns;
}

void range_standing_advance(const History *history, const Bucket *leaf, Standing *standing) {
    if (begins_minute(history, leaf))
        memset(standing, 0, history->roster.all.count * sizeof *standing);
    SystemUse system;
    Unpacker unpacker = open_bucket(leaf, &system);
    size_t hint = 0;
    for (Entry entry; unpack_entry(&unpacker, &entry);) {
        ptrdiff_t at = roster_find(&history->roster, entry.serial, &hint);
        if (at < 0 || (entry.flags & ENTRY_UNGAUGED))
            continue;
        standing[at].known = true;
        for (int size = 0; size < SIZE_COUNT; size++)
            standing[at].sizes[size] = (int32_t)entry.sizes[size];
    }
}

void range_standing_before(const History *history, const Bucket *leaf, Standing *standing) {
    if (begins_minute(history, leaf))
        return;
    const Bucket *minute = tiers_holding(&history->tiers, TIER_MINUTES, leaf->from_ns);
    for (const Bucket *earlier = tiers_holding(&history->tiers, TIER_SAMPLES, minute->from_ns);
         earlier != leaf; earlier++)
        range_standing_advance(history, earlier, standing);
}

static void start_with_standing(const History *history, const Bucket *first, Account *accounts) {
    const Roster *roster = &history->roster;
    Standing *standing = alloc_zeroed(roster->all.count, sizeof *standing);
    range_standing_before(history, first, standing);
    range_standing_advance(history, first, standing);
    for (size_t i = 0; i < roster->all.count; i++) {
        if (!standing[i].known)
            continue;
        int64_t end_ns = roster->all.items[i].end_elapsed_ns;
        if (end_ns != NO_TIME && end_ns <= (int64_t)first->start_elapsed_ns)
            continue;
        accounts[i].present = accounts[i].gauged = true;
        memcpy(accounts[i].sizes, standing[i].sizes, sizeof standing[i].sizes);
    }
    free(standing);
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
    if (range.first && !begins_minute(history, range.first))
        start_with_standing(history, range.first, sum->accounts);

    for (const Bucket *bucket = NULL; (bucket = next_widest(history, range, bucket));) {
        SystemUse part;
        Unpacker unpacker = open_bucket(bucket, &part);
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
    open_bucket(leaf, &system);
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
    *from_percent = adjoins ? charge_at_edge(before, false) : charge_at_edge(range.first, true);
    *to_percent = charge_at_edge(range.last, false);
    return !isnan(*from_percent) && !isnan(*to_percent);
}

#include "daemon/history/tiers.h"

#include <math.h>
#include <string.h>

#include "common/units.h"

constexpr uint64_t MINUTE_NS = 60 * NS_PER_S;
constexpr size_t KIB = 1024;

static const struct {
    uint64_t resolution_ns;
    uint64_t reach_ns;
    size_t crowded_bytes; /* past this, buckets keep fewer processes */
    size_t full_bytes;    /* past this, the oldest are left to the next tier */
    size_t crowded_processes;
} limits[TIER_COUNT] = {
    [TIER_SAMPLES] = {0, 60 * MINUTE_NS, 1792 * KIB, 2304 * KIB, 64},
    [TIER_MINUTES] = {MINUTE_NS, 1440 * MINUTE_NS, 1792 * KIB, 2816 * KIB, 64},
    [TIER_QUARTERS] = {15 * MINUTE_NS, HISTORY_REACH_NS, 1536 * KIB, SIZE_MAX, 96},
};

constexpr int MOST_PROCESSES = 1024;
constexpr int MOST_APPS = 24;
constexpr int MOST_WHILE_OPEN = 2048; /* generous, since a small steady user adds up */
constexpr int ALLOCATION_OVERHEAD_BYTES = 16;

uint64_t tier_resolution_ns(uint32_t tier) {
    return limits[tier].resolution_ns;
}

static size_t cost_bytes(const Bucket *bucket) {
    return sizeof *bucket + ALLOCATION_OVERHEAD_BYTES + bucket->size;
}

static Bucket *newest(const Tiers *tiers, uint32_t tier) {
    const Tier *held = &tiers->tiers[tier];
    return held->buckets.count ? &held->buckets.items[held->buckets.count - 1] : nullptr;
}

static Bucket *holding(const Tiers *tiers, uint32_t tier, uint64_t at_ns) {
    const Tier *held = &tiers->tiers[tier];
    size_t at = ARRAY_LOWER_BOUND(&held->buckets, at_ns + 1);
    bool found = at < held->buckets.count && held->buckets.items[at].from_ns <= at_ns;
    return found ? &held->buckets.items[at] : nullptr;
}

const Bucket *tiers_first_of_minute(const Tiers *tiers, const Bucket *leaf) {
    if (leaf->tier != TIER_SAMPLES)
        return leaf;
    return holding(tiers, TIER_SAMPLES, holding(tiers, TIER_MINUTES, leaf->from_ns)->from_ns);
}

static void unpack(Tiers *tiers, const Bucket *bucket) {
    slice_unpack(&tiers->unpacked, bucket_awake_ns(bucket), bucket->bytes, bucket->size);
}

static void repack(Tiers *tiers, Bucket *bucket, bool open) {
    Tier *tier = &tiers->tiers[bucket->tier];
    if (open)
        slice_fold(&tiers->unpacked, MOST_WHILE_OPEN, MOST_WHILE_OPEN, false);
    else
        slice_fold(&tiers->unpacked, MOST_PROCESSES, MOST_APPS, false);
    /* A sample states a size only as it changes, so dropping one would let the old one stand. */
    if (!open && tier->bytes > limits[bucket->tier].crowded_bytes)
        slice_fold(&tiers->unpacked, limits[bucket->tier].crowded_processes, MOST_APPS,
                   bucket->tier == TIER_SAMPLES);

    slice_pack(&tiers->unpacked, bucket_awake_ns(bucket), &tiers->packed);
    tier->bytes = tier->bytes - bucket->size + tiers->packed.count;
    if (bucket->size != tiers->packed.count) {
        /* Not realloc, whose leftovers would pepper the heap. */
        free(bucket->bytes);
        bucket->bytes = alloc_resize(nullptr, tiers->packed.count, 1);
    }
    bucket->size = (uint32_t)tiers->packed.count;
    memcpy(bucket->bytes, tiers->packed.items, bucket->size);
}

static void drop_until(Tier *tier, uint64_t until_ns) {
    size_t dropped = 0;
    for (; tier->buckets.items[dropped].until_ns <= until_ns; dropped++) {
        tier->bytes -= cost_bytes(&tier->buckets.items[dropped]);
        free(tier->buckets.items[dropped].bytes);
    }
    ARRAY_REMOVE(&tier->buckets, 0, dropped);
}

/* Drops whole buckets of the next tier, so that the tiers' leaves meet exactly. */
static void drop_old(Tiers *tiers, uint32_t index, uint64_t now_elapsed_ns) {
    Tier *tier = &tiers->tiers[index];
    uint32_t unit = index + 1 < TIER_COUNT ? index + 1 : index;
    for (;;) {
        const Bucket *oldest = holding(tiers, unit, tier->buckets.items[0].from_ns);
        bool expired = now_elapsed_ns - oldest->end_elapsed_ns >= limits[index].reach_ns;
        if (oldest == newest(tiers, unit) || !(expired || tier->bytes > limits[index].full_bytes))
            return;
        /* The finer tiers must not reach further back than this one. */
        uint64_t until_ns = oldest->until_ns;
        for (uint32_t finer = 0; finer <= index; finer++)
            drop_until(&tiers->tiers[finer], until_ns);
    }
}

uint64_t tiers_cell_end_ns(const Tiers *tiers, uint64_t elapsed_ns, uint64_t cell_ns) {
    uint64_t phase_ns = (elapsed_ns + tiers->grid_offset_ns - GRID_SLACK_NS) % cell_ns;
    return elapsed_ns + (cell_ns - phase_ns) - GRID_SLACK_NS;
}

static bool in_same_cell(const Tiers *tiers, uint32_t tier, uint64_t a_ns, uint64_t b_ns) {
    uint64_t cell_ns = limits[tier].resolution_ns;
    return cell_ns &&
           tiers_cell_end_ns(tiers, a_ns, cell_ns) == tiers_cell_end_ns(tiers, b_ns, cell_ns);
}

Bucket tiers_next_window(Tiers *tiers, const Clocks *end, uint64_t window_ns) {
    if (!newest(tiers, TIER_SAMPLES)) {
        uint64_t cell_ns = limits[TIER_QUARTERS].resolution_ns;
        uint64_t phase_ns = (uint64_t)(fmod(fabs(end->time_s), from_nano(cell_ns)) * 1e9);
        tiers->grid_offset_ns = 2 * cell_ns + phase_ns - end->elapsed_ns % cell_ns;
    }
    return (Bucket){.until_ns = end->awake_ns,
                    .from_ns = end->awake_ns - window_ns,
                    .end_elapsed_ns = end->elapsed_ns,
                    .start_elapsed_ns = end->elapsed_ns - min_u64(window_ns, end->elapsed_ns)};
}

static bool extends_newest(const Tiers *tiers, uint32_t tier, const Bucket *window) {
    const Bucket *last = newest(tiers, tier);
    return last && in_same_cell(tiers, tier, last->end_elapsed_ns, window->end_elapsed_ns);
}

bool tiers_begins_minute(const Tiers *tiers, const Bucket *window) {
    return !extends_newest(tiers, TIER_MINUTES, window);
}

/* A window's peak is its own rate, so only the buckets above it store one. */
static void note_peaks(Slice *slice, const Bucket *leaf) {
    for (size_t i = 0; i < slice->entries.count; i++) {
        Entry *entry = &slice->entries.items[i];
        entry->gpu_peak = entry_gpu_rate(entry, bucket_awake_ns(leaf));
    }
}

void tiers_append(Tiers *tiers, const Bucket *window, Slice *slice) {
    for (uint32_t tier = 0; tier < TIER_COUNT; tier++) {
        Bucket *bucket = newest(tiers, tier);
        if (!extends_newest(tiers, tier, window)) {
            if (bucket && tier != TIER_SAMPLES) {
                unpack(tiers, bucket);
                repack(tiers, bucket, false);
            }
            bucket = ARRAY_PUSH(&tiers->tiers[tier].buckets);
            *bucket = *window;
            bucket->tier = tier;
            tiers->tiers[tier].bytes += cost_bytes(bucket);
        }
        unpack(tiers, bucket);
        bucket->until_ns = window->until_ns;
        bucket->end_elapsed_ns = window->end_elapsed_ns;
        if (tier == TIER_MINUTES)
            note_peaks(slice, window);
        slice_merge(&tiers->unpacked, slice, &tiers->spare);
        repack(tiers, bucket, tier != TIER_SAMPLES);
    }
    for (uint32_t tier = 0; tier < TIER_COUNT; tier++)
        drop_old(tiers, tier, window->end_elapsed_ns);
}

/* Late time adds to what the window already held of the same process. */
static void note_amended_peaks(Slice *more, const Slice *amended, const Bucket *window) {
    for (size_t i = 0; i < more->entries.count; i++) {
        Entry *entry = &more->entries.items[i];
        size_t at = ARRAY_LOWER_BOUND(&amended->entries, entry->serial);
        entry->gpu_peak = entry_gpu_rate(&amended->entries.items[at], bucket_awake_ns(window));
    }
}

void tiers_amend(Tiers *tiers, const Bucket *leaf, Slice *more) {
    if (leaf->tier != TIER_SAMPLES)
        note_peaks(more, leaf);
    for (uint32_t tier = leaf->tier; tier < TIER_COUNT; tier++) {
        Bucket *bucket = holding(tiers, tier, leaf->from_ns);
        unpack(tiers, bucket);
        slice_merge(&tiers->unpacked, more, &tiers->spare);
        if (tier == TIER_SAMPLES)
            note_amended_peaks(more, &tiers->unpacked, leaf);
        repack(tiers, bucket, tier != TIER_SAMPLES && bucket == newest(tiers, tier));
    }
}

const Bucket *tiers_newest_leaf(const Tiers *tiers) {
    return newest(tiers, TIER_SAMPLES);
}

const Bucket *tiers_oldest_leaf(const Tiers *tiers) {
    return tiers_first_leaf_ending_after(tiers, 0);
}

static const Bucket *leaf_holding(const Tiers *tiers, uint64_t at_ns) {
    const Bucket *leaf = nullptr;
    for (uint32_t tier = 0; tier < TIER_COUNT && !leaf; tier++)
        leaf = holding(tiers, tier, at_ns);
    return leaf;
}

const Bucket *tiers_leaf_before(const Tiers *tiers, const Bucket *leaf) {
    return leaf->from_ns ? leaf_holding(tiers, leaf->from_ns - 1) : nullptr;
}

const Bucket *tiers_leaf_after(const Tiers *tiers, const Bucket *leaf) {
    if (leaf->tier == TIER_SAMPLES)
        return leaf == newest(tiers, TIER_SAMPLES) ? nullptr : leaf + 1;
    return leaf_holding(tiers, leaf->until_ns);
}

const Bucket *tiers_first_leaf_ending_after(const Tiers *tiers, uint64_t elapsed_ns) {
    if (!tiers_newest_leaf(tiers))
        return nullptr;
    for (uint32_t tier = TIER_COUNT; tier-- > 0;) {
        const Tier *held = &tiers->tiers[tier];
        size_t at = array_lower_bound(&held->buckets.items->end_elapsed_ns, held->buckets.count,
                                      sizeof(Bucket), elapsed_ns + 1);
        if (at == held->buckets.count)
            return nullptr;
        const Bucket *bucket = &held->buckets.items[at];
        if (tier == TIER_SAMPLES || !holding(tiers, tier - 1, bucket->from_ns))
            return bucket;
    }
    return nullptr;
}

const Bucket *tiers_widest(const Tiers *tiers, uint64_t from_ns, uint64_t until_ns) {
    for (uint32_t tier = TIER_COUNT; tier-- > 0;) {
        const Bucket *bucket = holding(tiers, tier, from_ns);
        if (bucket && bucket->from_ns == from_ns && bucket->until_ns <= until_ns)
            return bucket;
    }
    return nullptr;
}

void tiers_finish(Tiers *tiers) {
    for (uint32_t tier = 0; tier < TIER_COUNT; tier++) {
        for (size_t i = 0; i < tiers->tiers[tier].buckets.count; i++)
            free(tiers->tiers[tier].buckets.items[i].bytes);
        ARRAY_FREE(&tiers->tiers[tier].buckets);
    }
    ARRAY_FREE(&tiers->unpacked.entries);
    ARRAY_FREE(&tiers->spare);
    ARRAY_FREE(&tiers->packed);
}

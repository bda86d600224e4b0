/* Packed slices at three resolutions. Each coarser tier also covers the span of the finer ones, so
 * that a long range is mostly read from a few coarse slices. Windows tile the awake clock; each
 * belongs to the minute and the quarter hour in which it ends. */
#pragma once

#include "common/units.h"
#include "daemon/history/packing.h"

constexpr uint64_t HISTORY_REACH_NS = NS_PER_S * 86400 * 7;
/* A window that ends less than this after the minute still closes that minute. */
constexpr uint64_t GRID_SLACK_NS = NS_PER_MS;

enum { TIER_SAMPLES, TIER_MINUTES, TIER_QUARTERS, TIER_COUNT };

typedef struct {
    uint64_t until_ns, from_ns; /* awake */
    uint64_t end_elapsed_ns, start_elapsed_ns;
    char *bytes;
    uint32_t size;
    uint32_t tier;
} Bucket;

typedef struct {
    ARRAY(Bucket) buckets; /* oldest first */
    size_t bytes;
} Tier;

typedef struct {
    Tier tiers[TIER_COUNT];
    uint64_t grid_offset_ns; /* puts the minutes on the wall clock's, as it was at the start */
    Slice unpacked;
    Entries spare;
    Buffer packed;
} Tiers;

static inline uint64_t bucket_awake_ns(const Bucket *bucket) {
    return bucket->until_ns - bucket->from_ns;
}

static inline Unpacker bucket_open(const Bucket *bucket, SystemUse *system) {
    return unpack_system(system, bucket_awake_ns(bucket), bucket->bytes, bucket->size);
}

void tiers_finish(Tiers *tiers);
/* 0 for the samples, whose length varies. */
uint64_t tier_resolution_ns(uint32_t tier);

/* The span of the window to append next. */
Bucket tiers_next_window(Tiers *tiers, const Clocks *end, uint64_t window_ns);
bool tiers_begins_minute(const Tiers *tiers, const Bucket *window);
/* Also drops what has grown too old. Changes `slice`. */
void tiers_append(Tiers *tiers, const Bucket *window, Slice *slice);
/* Adds to a leaf and to the coarser buckets that hold it. Changes `more`. */
void tiers_amend(Tiers *tiers, const Bucket *leaf, Slice *more);

/* The leaves are the finest buckets held for each moment. Each of these is nullptr if there is
 * none.
 */
const Bucket *tiers_oldest_leaf(const Tiers *tiers);
const Bucket *tiers_newest_leaf(const Tiers *tiers);
const Bucket *tiers_leaf_before(const Tiers *tiers, const Bucket *leaf);
const Bucket *tiers_leaf_after(const Tiers *tiers, const Bucket *leaf);
const Bucket *tiers_first_leaf_ending_after(const Tiers *tiers, uint64_t elapsed_ns);

/* The coarsest bucket that starts at the leaf edge `from_ns` and ends by `until_ns`. */
const Bucket *tiers_widest(const Tiers *tiers, uint64_t from_ns, uint64_t until_ns);
/* The first sample of a sample's minute. A leaf that is rolled up is its own. */
const Bucket *tiers_first_of_minute(const Tiers *tiers, const Bucket *leaf);
/* The end of the cell that holds a moment, on a grid of `cell_ns` that is in step with the tiers.
 */
uint64_t tiers_cell_end_ns(const Tiers *tiers, uint64_t elapsed_ns, uint64_t cell_ns);

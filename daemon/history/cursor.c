#include "daemon/history/cursor.h"

#include <string.h>

static void note_sizes(Cursor *cursor, uint64_t identity, const Entry *entry) {
    size_t at = ARRAY_LOWER_BOUND(&cursor->standing, identity);
    if (at == cursor->standing.count || cursor->standing.items[at].identity != identity)
        ARRAY_INSERT(&cursor->standing, at)->identity = identity;
    memcpy(cursor->standing.items[at].sizes, entry->sizes, sizeof entry->sizes);
}

static void read_leaf(Cursor *cursor, const Bucket *leaf) {
    cursor->leaf = leaf;
    cursor->gpu_peak = 0;
    memset(cursor->uses, 0, sizeof cursor->uses);
    Unpacker unpacker = bucket_open(leaf, &cursor->system);
    size_t hint = 0;
    for (Entry entry; unpack_entry(&unpacker, &entry);) {
        ptrdiff_t at = roster_find(&cursor->history->roster, entry.serial, &hint);
        if (at < 0 || (cursor->chosen && !cursor->chosen[at]))
            continue;
        for (int use = 0; use < USE_COUNT; use++)
            cursor->uses[use] += entry.uses[use];
        cursor->gpu_peak = max_u64(cursor->gpu_peak, entry.gpu_peak);
        if (!(entry.flags & ENTRY_UNGAUGED))
            note_sizes(cursor, (uint64_t)at, &entry);
    }
}

/* Every process restates its sizes as a minute begins. */
void cursor_move(Cursor *cursor, const Bucket *leaf) {
    if (leaf == cursor->leaf)
        return;
    const Bucket *first = tiers_first_of_minute(&cursor->history->tiers, leaf);
    if (first == leaf)
        cursor->standing.count = 0;
    for (const Bucket *next = cursor->leaf ? leaf : first; next <= leaf; next++)
        read_leaf(cursor, next);
}

void cursor_finish(Cursor *cursor) {
    ARRAY_FREE(&cursor->standing);
}

/* Walks the leaves in order for some of the roster. A process has an entry only where it has news,
 * so this also follows what its sizes are meanwhile. */
#pragma once

#include "daemon/history/history.h"

typedef struct {
    uint64_t identity;         /* its index in the roster */
    int64_t sizes[SIZE_COUNT]; /* as in an Entry */
} Standing;

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    const History *history;
    const bool *chosen; /* in the roster's order; nullptr for all */

    const Bucket *leaf;
    SystemUse system;
    uint64_t uses[USE_COUNT]; /* of the chosen together */
    uint64_t gpu_peak;        /* of the highest, where the leaf is rolled up */
    ARRAY(Standing) standing; /* all who were there in the leaf's minute so far, by identity */
} Cursor;

/* To any leaf at first, and then to the same one or the next. */
void cursor_move(Cursor *cursor, const Bucket *leaf);
void cursor_finish(Cursor *cursor);

/* A section of a recording that is keyed by id: clients, processes or apps. */
#pragma once

#include "daemon/recording/fields.h"

/* An entry starts with its id, a uint64_t. */
typedef struct {
    size_t entry_bytes;
    uint64_t highest_id;
    /* Null resets the entry, releasing what it owns; a zeroed entry owns nothing. */
    bool (*patch)(void *entry, json_t *patch, Problem *problem);
} RosterKind;

/* Sorted by id. A zeroed one is empty. */
typedef struct {
    void *entries;
    size_t count, capacity;
} Roster;

/* Applies a merge patch. Null empties the roster and frees its storage. */
bool roster_patch(Roster *roster, const RosterKind *kind, json_t *patch, Problem *problem);

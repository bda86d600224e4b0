#include "daemon/recording/roster.h"

#include "daemon/recording/recording.h"

constexpr uint64_t REMOVED = UINT64_MAX; /* in place of an id, so that the entry sorts last */

static uint64_t *entry_at(const Roster *roster, const RosterKind *kind, size_t index) {
    return (uint64_t *)(void *)((char *)roster->entries + index * kind->entry_bytes);
}

static void reset(const RosterKind *kind, void *entry) {
    kind->patch(entry, json_null(), nullptr);
}

typedef struct {
    size_t sorted_count; /* newcomers wait behind these until the whole patch is applied */
    ARRAY(size_t) removed;
} Changes;

static bool patch_entry(Roster *roster, const RosterKind *kind, Changes *changes, const char *key,
                        json_t *patch, Problem *problem) {
    uint64_t id;
    if (!field_read_key(key, &id) || id > kind->highest_id || id == REMOVED)
        return problem_set(problem, " is not a valid id");
    size_t index = array_lower_bound(roster->entries, changes->sorted_count, kind->entry_bytes, id);
    bool known = index < changes->sorted_count && *entry_at(roster, kind, index) == id;
    if (json_is_null(patch)) {
        if (known)
            *ARRAY_PUSH(&changes->removed) = index;
        return true;
    }
    if (!known) {
        index = roster->count;
        roster->entries = array_open_gap(roster->entries, &roster->count, &roster->capacity, index,
                                         kind->entry_bytes);
        *entry_at(roster, kind, index) = id;
        reset(kind, entry_at(roster, kind, index));
    }
    return kind->patch(entry_at(roster, kind, index), patch, problem);
}

static void settle(Roster *roster, const RosterKind *kind, Changes *changes) {
    for (size_t i = 0; i < changes->removed.count; i++) {
        uint64_t *entry = entry_at(roster, kind, changes->removed.items[i]);
        reset(kind, entry);
        *entry = REMOVED;
    }
    if (changes->removed.count || roster->count != changes->sorted_count)
        array_sort(roster->entries, roster->count, kind->entry_bytes, array_compare_keys);
    roster->count -= changes->removed.count;
    ARRAY_FREE(&changes->removed);
}

bool roster_patch(Roster *roster, const RosterKind *kind, json_t *patch, Problem *problem) {
    if (json_is_null(patch)) {
        for (size_t i = 0; i < roster->count; i++)
            reset(kind, entry_at(roster, kind, i));
        free(roster->entries);
        *roster = (Roster){};
        return true;
    }
    Changes changes = {.sorted_count = roster->count};
    bool valid = true;
    const char *key;
    json_t *value;
    json_object_foreach(patch, key, value) {
        valid =
            patch_entry(roster, kind, &changes, key, value, problem) || field_blame(problem, key);
        /* From twice the limit, no removal still to come could bring it back under. */
        if (!valid || roster->count - changes.removed.count > 2 * (size_t)RECORDING_MAX_ENTRIES)
            break;
    }
    settle(roster, kind, &changes);
    if (valid && roster->count > RECORDING_MAX_ENTRIES)
        return problem_set(problem, " has more than %d entries", RECORDING_MAX_ENTRIES);
    return valid;
}

#include "daemon/history/roster.h"

#include <math.h>
#include <string.h>

#include "common/units.h"

constexpr int MOST_IDENTITIES = 10000;
constexpr int PRUNED_AT_ONCE = 2500;

const char *identity_name(const Identity *identity) {
    return identity->names;
}

const char *identity_script(const Identity *identity) {
    return identity->names + strlen(identity->names) + 1;
}

const char *identity_app(const Identity *identity) {
    const char *script = identity_script(identity);
    return script + strlen(script) + 1;
}

UseSet identity_known_uses(const Identity *identity, uint64_t from_ns, uint64_t until_ns) {
    UseSet known = identity->known_uses;
    if (until_ns <= identity->cpu_since_ns)
        known &= ~USE_SET_CPU;
    if (from_ns >= identity->lost_since_ns)
        known &= ~(UseSet)identity->lost_uses;
    /* Its share is known wherever its GPU time and the rail are. */
    return use_set_has(known, USE_GPU_NS) ? known | use_set_of(USE_GPU_NJ)
                                          : known & ~use_set_of(USE_GPU_NJ);
}

bool identity_ended_by(const Identity *identity, uint64_t elapsed_ns) {
    return identity->end_elapsed_ns != NO_TIME && identity->end_elapsed_ns <= (int64_t)elapsed_ns;
}

bool identity_was_glimpsed(const Identity *identity) {
    return identity->pid != NO_PID && identity->end_elapsed_ns != NO_TIME && !identity->stayed;
}

double identity_size_bytes(const Identity *identity, int size, int64_t difference) {
    int64_t quanta = identity->base_sizes[size] + difference;
    return quanta > 0 ? (double)(quanta - 1) * SIZE_QUANTUM_BYTES : NAN;
}

static void forget_names(Roster *roster, Identity *identity) {
    const char *app = identity_app(identity);
    roster->names_bytes -= (size_t)(app - identity->names) + strlen(app) + 1;
    free(identity->names);
}

Identity *roster_enter(Roster *roster, uint64_t serial, const char *name, const char *script,
                       const char *app, bool *is_new) {
    size_t at = ARRAY_LOWER_BOUND(&roster->all, serial);
    *is_new = at == roster->all.count || roster->all.items[at].serial != serial;
    Identity *identity = *is_new ? ARRAY_INSERT(&roster->all, at) : &roster->all.items[at];
    if (!*is_new) {
        if (strcmp(identity_name(identity), name) == 0 &&
            strcmp(identity_script(identity), script) == 0 &&
            strcmp(identity_app(identity), app) == 0)
            return identity;
        forget_names(roster, identity);
    }
    size_t bytes = strlen(name) + strlen(script) + strlen(app) + 3;
    identity->serial = serial;
    identity->names = alloc_resize(nullptr, bytes, 1);
    stpcpy(stpcpy(stpcpy(identity->names, name) + 1, script) + 1, app);
    roster->names_bytes += bytes;
    return identity;
}

ptrdiff_t roster_find(const Roster *roster, uint64_t serial, size_t *hint) {
    size_t at = *hint;
    if (at >= roster->all.count || roster->all.items[at].serial != serial)
        at = ARRAY_LOWER_BOUND(&roster->all, serial);
    if (at == roster->all.count || roster->all.items[at].serial != serial)
        return -1;
    *hint = at + 1;
    return (ptrdiff_t)at;
}

typedef struct {
    uint64_t weight_nj; /* lightest first */
    Identity *identity;
} Candidate;

/* Makes the lightest that have ended look too old to keep. */
static void condemn_lightest(Roster *roster) {
    ARRAY(Candidate) ended = {};
    for (size_t i = 0; i < roster->all.count; i++) {
        Identity *identity = &roster->all.items[i];
        if (identity->end_elapsed_ns != NO_TIME)
            *ARRAY_PUSH(&ended) =
                (Candidate){(uint64_t)fmin(identity->weight * 1e9, 0x1p63), identity};
    }
    ARRAY_SORT(&ended, array_compare_keys);
    for (size_t i = 0; i < ended.count && i < PRUNED_AT_ONCE; i++)
        ended.items[i].identity->end_elapsed_ns = -1;
    ARRAY_FREE(&ended);
}

void roster_prune(Roster *roster, uint64_t held_since_elapsed_ns, bool by_age) {
    bool crowded = roster->all.count >= max_u64(MOST_IDENTITIES, roster->crowded_count);
    if (!crowded && !by_age)
        return;
    if (crowded)
        condemn_lightest(roster);
    size_t kept = 0;
    for (size_t i = 0; i < roster->all.count; i++) {
        Identity *identity = &roster->all.items[i];
        if (identity_ended_by(identity, held_since_elapsed_ns))
            forget_names(roster, identity);
        else
            roster->all.items[kept++] = *identity;
    }
    roster->all.count = kept;
    /* With that many alive, trying again at once would free nothing. */
    if (crowded)
        roster->crowded_count = kept + PRUNED_AT_ONCE / 2;
}

size_t roster_bytes(const Roster *roster) {
    return roster->all.count * sizeof(Identity) + roster->names_bytes;
}

void roster_finish(Roster *roster) {
    for (size_t i = 0; i < roster->all.count; i++)
        free(roster->all.items[i].names);
    ARRAY_FREE(&roster->all);
}

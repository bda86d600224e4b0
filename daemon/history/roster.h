/* Who the history's serial numbers were. An entry whose serial is not here counts as `other`. */
#pragma once

#include "daemon/history/slice.h"

constexpr int NO_PID = -1;

typedef struct {
    uint64_t serial;
    int64_t start_elapsed_ns; /* or NO_TIME */
    int64_t end_elapsed_ns;   /* NO_TIME while it runs; for an app, when it was last booked */
    int64_t seen_elapsed_ns;  /* the end of its first window */
    uint64_t cpu_since_ns;    /* awake: from when its CPU use is known */
    uint64_t lost_since_ns;   /* awake: from when its `lost_uses` are not */
    char *names;              /* name, script and app, each ended by a NUL */
    /* In quanta, plus one; 0 is unknown. */
    uint32_t base_sizes[SIZE_COUNT];
    uint32_t last_sizes[SIZE_COUNT];
    int32_t pid;       /* NO_PID for an app's remainder */
    float weight;      /* see uses_weight */
    UseSet known_uses; /* ever measured */
    uint8_t lost_uses; /* once measured, but not in its last window */
    bool stayed;       /* it was still there at its second tick */
} Identity;

typedef struct {
    ARRAY(Identity) all; /* by serial */
    size_t names_bytes;
    size_t crowded_count; /* the least at which to evict again */
} Roster;

void roster_finish(Roster *roster);
size_t roster_bytes(const Roster *roster);

/* Adds it if it is new. The pointer is good until the next call. */
Identity *roster_enter(Roster *roster, uint64_t serial, const char *name, const char *script,
                       const char *app, bool *is_new);
/* Forgets those that ended by then and, when there are too many, the least that have ended. */
void roster_prune(Roster *roster, uint64_t held_since_elapsed_ns, bool by_age);

/* The index of `serial`, or -1. Quick if it is at `*hint`, which is left just after it. */
ptrdiff_t roster_find(const Roster *roster, uint64_t serial, size_t *hint);

const char *identity_name(const Identity *identity);
const char *identity_script(const Identity *identity);
const char *identity_app(const Identity *identity);
/* Those that are known for some of a span of awake time. */
UseSet identity_known_uses(const Identity *identity, uint64_t from_ns, uint64_t until_ns);
bool identity_ended_by(const Identity *identity, uint64_t elapsed_ns);
/* It ended too soon to be measured. What is unknown of it is then no more than any exit loses, and
 * must not make the sum of all its namesakes unknown. */
bool identity_was_glimpsed(const Identity *identity);
/* NAN if unknown. */
double identity_size_bytes(const Identity *identity, int size, int64_t difference);

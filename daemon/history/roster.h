/* Who the history's serial numbers were. An entry whose serial is not here counts as `other`. */
#pragma once

#include "daemon/history/slice.h"

#define NO_PID (-1)

typedef struct {
    uint64_t serial;
    int64_t start_elapsed_ns; /* or NO_TIME */
    int64_t end_elapsed_ns;   /* NO_TIME while it runs; for an app, when it was last booked */
    uint64_t cpu_since_ns;    /* awake: from when its CPU use is known */
    char *names;              /* name, script and app, each ended by a NUL */
    /* In quanta, plus one; 0 is unknown. */
    uint32_t base_sizes[SIZE_COUNT];
    uint32_t last_sizes[SIZE_COUNT];
    int32_t pid; /* NO_PID for an app's remainder */
    float weight;
    uint8_t known_uses; /* a bit for each Use that was ever measured */
} Identity;

typedef struct {
    ARRAY(Identity) all; /* by serial */
    size_t names_bytes;
    size_t crowded_count;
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
/* A bit for each Use that is known for a range that ends at `until_ns`. */
unsigned identity_known_uses(const Identity *identity, uint64_t until_ns);
/* NAN if unknown. */
double identity_size_bytes(const Identity *identity, int size, int64_t difference);

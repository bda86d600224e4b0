/* Tells which processes belong to which job. A member stays one for as long as it lives. */
#pragma once

#include "daemon/source/request.h"

typedef struct Followers Followers;

Followers *followers_create();
void followers_destroy(Followers *followers);

/* For readings that no tracker made: sets `follows` of each process. Call it for every reading
 * whose processes were read, in order. */
void followers_mark(Followers *followers, const Follow follows[MAX_FOLLOWS],
                    ProcessReadings *processes);

/* The rest is for the tracker, which keeps its processes elsewhere and can read environments. */

typedef struct {
    ProcessReading *process;
    const char *job; /* its GPUPROC_JOB if it is newborn, else nullptr */
    bool birth_seen;
} Candidate;

typedef ARRAY(Candidate) Candidates;

/* The slots whose follow has not been marked yet. */
uint64_t followers_unstarted(const Followers *followers, const Follow follows[MAX_FOLLOWS]);

/* As followers_mark, for candidates sorted by pid. Follows in `postponed` do not start yet. */
void followers_mark_candidates(Followers *followers, const Follow follows[MAX_FOLLOWS],
                               uint64_t postponed, const Candidates *candidates);

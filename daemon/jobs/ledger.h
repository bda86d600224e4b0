/* What a job, or one of its phases, has added up from the meter's steps. */
#pragma once

#include "daemon/meter/meter.h"

typedef struct {
    uint64_t awake_ns, elapsed_ns;
    uint64_t uses[USE_COUNT];  /* of its members, as read from them */
    uint64_t unmetered_cpu_ns; /* never read from a member, only from the parent that reaped it */
    uint64_t unread_gpu_ns;    /* an estimate of what vanished with members; in no total */
    uint64_t peak_bytes[SIZE_COUNT]; /* of the members together */
    unsigned known_sizes;            /* a bit for each Size that was ever read */
    double gpu_peak_percent;         /* over whole windows */

    uint64_t machine[TOTAL_FLOW_COUNT];
    uint64_t measured_ns[TOTAL_FLOW_COUNT];
} Ledger;

void ledger_merge(Ledger *into, const Ledger *more);

/* One process's account in a job's span. */
typedef struct {
    uint64_t serial;
    int32_t pid;
    char name[NAME_BYTES], script[SCRIPT_BYTES], app[NAME_BYTES];
    int64_t start_elapsed_ns, end_elapsed_ns;
    uint64_t uses[USE_COUNT];
    unsigned known_uses;   /* a bit for each Use that was ever measured */
    unsigned lacking_uses; /* and for each that its last read lacked */
    uint64_t peak_bytes[SIZE_COUNT];
    unsigned known_sizes;
    uint64_t earlier_peak_bytes; /* the kernel's lifetime peak before the job */
    double gpu_peak_percent;
} Member;

/* A bounded list, in which the least give way to `rest`. */
typedef struct {
    ARRAY(Member) listed; /* by serial */
    size_t most;
    Member rest;
} Members;

bool members_list(const Members *members, uint64_t serial);
/* `rest` if there is no room. Good until the next call. */
Member *members_enter(Members *members, const Process *process, bool *is_new);

/* An exact account of some processes between two fresh readings. */
#pragma once

#include "daemon/jobs/exits.h"
#include "daemon/jobs/ledger.h"
#include "daemon/source/request.h"

constexpr int MOST_PHASE_LABELS = 256;

typedef struct {
    char label[NAME_BYTES]; /* empty before the first mark */
    uint64_t count;
    Ledger ledger;
} Phase;

typedef enum { JOB_STARTING, JOB_RUNNING, JOB_STOPPED } JobState;

typedef struct {
    uint64_t last, first;
} SerialRun;

struct Job {
    char name[NAME_BYTES];
    JobState state;
    int slot; /* of its Follow, until it stops */
    Follow follow;
    Clocks start, end;
    uint64_t stop_order;
    uint64_t mark_ns;        /* awake time at which the current phase began */
    uint64_t young_since_ns; /* and at which the job, or a member's use of the GPU, last began */
    unsigned blurred_uses;   /* a bit for each Use that could not be read at the start */
    bool lost_gpu_time;      /* a member's clients closed while they could not be read */

    Ledger whole;
    ARRAY(Phase) phases; /* one for each label, in order of first use */
    size_t phase;        /* the current one */
    Members members, others;
    ExitWatches watches;
    ARRAY(SerialRun) serials; /* of its members, sorted */
};

/* The total whose span tells for how long each use of a process is known. */
extern const Total job_use_totals[USE_COUNT];

void job_destroy(Job *job);
/* On the reading that starts it, whose steps lie before the job. False if it has no process. */
bool job_begin(Job *job, const Meter *meter);
/* On each later one. False once it has no process left and can gain none. */
bool job_add(Job *job, const Meter *meter);
/* Ends the current phase and begins one with this label. False if there are too many labels. */
bool job_mark(Job *job, const char *label);
/* Of a process in the meter's table, while the job runs. */
bool job_follows(const Job *job, const Process *process);
/* Of a process in the history, at any time. */
bool job_has_member(const Job *job, uint64_t serial);

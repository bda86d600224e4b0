/* An exact account of some processes between two fresh readings. */
#pragma once

#include "daemon/jobs/ledger.h"
#include "daemon/source/request.h"

enum { MOST_PHASE_LABELS = 256 };

typedef struct {
    char label[NAME_BYTES]; /* empty before the first mark */
    uint64_t count;
    Ledger ledger;
} Phase;

typedef enum { JOB_STARTING, JOB_RUNNING, JOB_STOPPED } JobState;

typedef struct {
    char name[NAME_BYTES];
    JobState state;
    int slot; /* of its Follow, until it stops */
    Follow follow;
    Clocks start, end;
    uint64_t stop_order;

    Ledger whole;
    ARRAY(Phase) phases; /* one for each label, in order of first use */
    size_t phase;        /* the current one */
    Members members, others;
    ARRAY(uint64_t) serials; /* of its first members, sorted */
} Job;

/* The total whose span tells for how long each use of a process is known. */
extern const Total job_use_totals[USE_COUNT];

void job_destroy(Job *job);
/* On the reading that starts it, whose steps lie before the job. False if it has no process. */
bool job_begin(Job *job, const Meter *meter);
/* On each later one. False once it has no process left and can gain none. */
bool job_add(Job *job, const Meter *meter);
/* Ends the current phase and begins one with this label. False if there are too many labels. */
bool job_mark(Job *job, const char *label);
bool job_has_member(const Job *job, uint64_t serial);

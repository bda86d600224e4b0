/* The jobs by name, and what they ask of the feed. Start from a zeroed one with `feed` set. */
#pragma once

#include "daemon/jobs/job.h"
#include "daemon/sampler/feed.h"

constexpr int MOST_STOPPED_JOBS = 32;

typedef struct {
    Feed *feed;
    ARRAY(Job *) all; /* oldest first */
    uint64_t last_follow_id, stops;
} Jobs;

/* The newest with that name, or nullptr. */
Job *jobs_find(const Jobs *jobs, const char *name);
/* Asks the feed to follow its processes; `follow->job` is its name. nullptr if too many run. */
Job *jobs_prepare(Jobs *jobs, const Follow *follow);
/* On a reading taken after jobs_prepare. If it has no process, it is discarded. */
bool jobs_begin(Jobs *jobs, Job *job, const Meter *meter);
void jobs_discard(Jobs *jobs, Job *job);
/* May discard the job that stopped longest ago. */
void jobs_stop(Jobs *jobs, Job *job);

/* For every reading. */
void jobs_add(Jobs *jobs, const Meter *meter);
void jobs_finish(Jobs *jobs);

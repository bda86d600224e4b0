#include "daemon/jobs/jobs.h"

#include <string.h>

#include "common/units.h"

/* A process's GPU counters vanish when it exits. Losing up to a tick of them matters little to a
 * long one, so a job is read this often only while it is young, or a member is new to the GPU. */
constexpr uint64_t YOUNG_PERIOD_NS = 100 * NS_PER_MS;
constexpr uint64_t YOUNG_NS = 60 * NS_PER_S;

Job *jobs_find(const Jobs *jobs, const char *name) {
    for (size_t i = jobs->all.count; i-- > 0;)
        if (strcmp(jobs->all.items[i]->name, name) == 0)
            return jobs->all.items[i];
    return nullptr;
}

Job *jobs_prepare(Jobs *jobs, const Follow *follow) {
    int slot = 0;
    while (slot < MAX_FOLLOWS && jobs->feed->follows[slot].id)
        slot++;
    if (slot == MAX_FOLLOWS)
        return nullptr;
    Job *job = alloc_zeroed(1, sizeof *job);
    memcpy(job->name, follow->job, NAME_BYTES);
    job->slot = slot;
    job->follow = *follow;
    job->follow.id = ++jobs->last_follow_id;
    jobs->feed->follows[slot] = job->follow;
    jobs->feed->watchers++;
    *ARRAY_PUSH(&jobs->all) = job;
    return job;
}

static void release(Jobs *jobs, Job *job) {
    if (job->state == JOB_STOPPED)
        return;
    job->state = JOB_STOPPED;
    jobs->feed->follows[job->slot] = (Follow){};
    jobs->feed->watchers--;
}

void jobs_discard(Jobs *jobs, Job *job) {
    release(jobs, job);
    size_t at = 0;
    while (jobs->all.items[at] != job)
        at++;
    ARRAY_REMOVE(&jobs->all, at, 1);
    job_destroy(job);
}

static void set_pace(const Jobs *jobs) {
    jobs->feed->extra_period_ns = 0;
    for (size_t i = 0; i < jobs->all.count; i++) {
        const Job *job = jobs->all.items[i];
        if (job->state == JOB_RUNNING && job->end.awake_ns - job->young_since_ns < YOUNG_NS)
            jobs->feed->extra_period_ns = YOUNG_PERIOD_NS;
    }
}

bool jobs_begin(Jobs *jobs, Job *job, const Meter *meter) {
    if (!job_begin(job, meter)) {
        jobs_discard(jobs, job);
        return false;
    }
    job->state = JOB_RUNNING;
    for (size_t i = jobs->all.count; i-- > 0;)
        if (jobs->all.items[i] != job && strcmp(jobs->all.items[i]->name, job->name) == 0)
            jobs_discard(jobs, jobs->all.items[i]);
    set_pace(jobs);
    return true;
}

static void forget_oldest_stopped(Jobs *jobs) {
    for (;;) {
        size_t stopped = 0;
        Job *oldest = nullptr;
        for (size_t i = 0; i < jobs->all.count; i++) {
            Job *job = jobs->all.items[i];
            if (job->state != JOB_STOPPED)
                continue;
            stopped++;
            if (!oldest || job->stop_order < oldest->stop_order)
                oldest = job;
        }
        if (stopped <= MOST_STOPPED_JOBS)
            return;
        jobs_discard(jobs, oldest);
    }
}

static void stop(Jobs *jobs, Job *job) {
    job->stop_order = ++jobs->stops;
    release(jobs, job);
}

void jobs_stop(Jobs *jobs, Job *job) {
    stop(jobs, job);
    forget_oldest_stopped(jobs);
    set_pace(jobs);
}

void jobs_add(Jobs *jobs, const Meter *meter) {
    for (size_t i = 0; i < jobs->all.count; i++)
        if (jobs->all.items[i]->state == JOB_RUNNING && !job_add(jobs->all.items[i], meter))
            stop(jobs, jobs->all.items[i]);
    forget_oldest_stopped(jobs);
    set_pace(jobs);
}

void jobs_finish(Jobs *jobs) {
    for (size_t i = 0; i < jobs->all.count; i++)
        job_destroy(jobs->all.items[i]);
    ARRAY_FREE(&jobs->all);
}

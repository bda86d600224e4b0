/* `job.start`, `job.mark`, `job.get`, `job.stop` and `job.list`. Every edge is a fresh reading. */
#include <string.h>

#include "daemon/methods/fresh.h"
#include "daemon/methods/job_report.h"
#include "daemon/methods/params.h"
#include "daemon/methods/result.h"

/* The slow rails are read at the two ends, so that the machine's energy is cut there too. */
constexpr int WANTS_AT_MARK = WANT_GPU_POWER;
constexpr int WANTS_AT_END = WANT_GPU_POWER | WANT_SENSORS;

static const Param job_param = {"job", "The job's name"};
static const Param member_pid_param = {"pid", "The process to measure, or a list of them"};
static const Param member_name_param = {"name", "Or all whose name or script holds this"};
static const Param children_param = {"children", "Their descendants too; true by default"};
static const Param label_param = {"label", "The name of the phase that begins"};

static bool parse_required(const json_t *params, const Param *param, char text[NAME_BYTES],
                           Problem *problem) {
    return param_text(params, param, text, NAME_BYTES, problem) &&
           (text[0] || problem_set(problem, "%s: is required", param->name));
}

static void discard_starting(const Fresh *fresh) {
    Jobs *jobs = &fresh->service->engine->jobs;
    jobs_discard(jobs, jobs_find(jobs, fresh->job));
}

/* The first of its pids that no process has, or -1. */
static int32_t find_missing_pid(const Follow *follow, const Meter *meter) {
    for (size_t i = 0; i < follow->pid_count; i++) {
        const Process *process = process_table_holder(&meter->processes, follow->pids[i]);
        if (!process || !process->listed)
            return follow->pids[i];
    }
    return -1;
}

static void answer_start(const Fresh *fresh) {
    Engine *engine = fresh->service->engine;
    Job *job = jobs_find(&engine->jobs, fresh->job);
    Follow follow = job->follow;
    int32_t missing_pid = find_missing_pid(&follow, &engine->meter);
    if (missing_pid >= 0)
        jobs_discard(&engine->jobs, job);
    if (missing_pid < 0 && jobs_begin(&engine->jobs, job, &engine->meter))
        call_reply(fresh->call, job_report_json(engine, job));
    else if (!engine->meter.processes_fresh)
        call_fail(fresh->call, ERROR_UNAVAILABLE, "cannot read processes: %s",
                  meter_part_reason(&engine->feed->reading, PART_PROCESSES));
    else if (missing_pid >= 0)
        call_fail(fresh->call, ERROR_NOT_FOUND, "no process has pid %d", (int)missing_pid);
    else if (follow.name[0])
        call_fail(fresh->call, ERROR_NOT_FOUND, "no process is named like \"%s\"", follow.name);
    else
        call_fail(fresh->call, ERROR_UNAVAILABLE, "its processes could not be read just now");
}

static bool run_start(Service *service, Call *call, const json_t *params, Problem *problem) {
    Follow follow = {.children = true};
    if (!parse_required(params, &job_param, follow.job, problem) ||
        !param_pids(params, &member_pid_param, follow.pids, MAX_FOLLOW_PIDS, &follow.pid_count,
                    problem) ||
        !param_text(params, &member_name_param, follow.name, sizeof follow.name, problem) ||
        !param_flag(params, &children_param, &follow.children, problem))
        return false;
    if (follow.pid_count == 0 && !follow.name[0])
        return problem_set(problem, "pid or name: one is required");
    Jobs *jobs = &service->engine->jobs;
    const Job *same = jobs_find(jobs, follow.job);
    if (same && same->state != JOB_STOPPED)
        return problem_set(problem, "job: \"%s\" is already running", follow.job);
    if (!jobs_prepare(jobs, &follow)) {
        call_fail(call, ERROR_BUSY, "%d jobs are running, which is the limit", MAX_FOLLOWS);
        return true;
    }
    Fresh fresh = {service, call, WANTS_AT_END, -1, .answer = answer_start, discard_starting};
    memcpy(fresh.job, follow.job, NAME_BYTES);
    fresh_wait(&fresh);
    return true;
}

/* Fails the call if there is none. */
static Job *find_job(const Fresh *fresh) {
    Job *job = jobs_find(&fresh->service->engine->jobs, fresh->job);
    if (job && job->state != JOB_STARTING)
        return job;
    call_fail(fresh->call, ERROR_NOT_FOUND, "no job is named \"%s\"", fresh->job);
    return nullptr;
}

static void answer_get(const Fresh *fresh) {
    const Job *job = find_job(fresh);
    if (job)
        call_reply(fresh->call, job_report_json(fresh->service->engine, job));
}

static void answer_mark(const Fresh *fresh) {
    Job *job = find_job(fresh);
    if (!job)
        return;
    if (job->state == JOB_STOPPED)
        call_fail(fresh->call, ERROR_NOT_FOUND, "job \"%s\" has stopped", job->name);
    else if (!job_mark(job, fresh->label))
        call_fail(fresh->call, ERROR_TOO_LARGE,
                  "a job has at most %d labels; marks with one label add up, so reuse one",
                  MOST_PHASE_LABELS);
    else
        answer_get(fresh);
}

static void answer_stop(const Fresh *fresh) {
    Job *job = find_job(fresh);
    if (!job)
        return;
    jobs_stop(&fresh->service->engine->jobs, job);
    answer_get(fresh);
}

static bool answer_when_fresh(Fresh *fresh, const json_t *params, Problem *problem) {
    if (!parse_required(params, &job_param, fresh->job, problem))
        return false;
    const Job *job = jobs_find(&fresh->service->engine->jobs, fresh->job);
    if (job && job->state != JOB_STOPPED)
        fresh_wait(fresh);
    else
        fresh->answer(fresh);
    return true;
}

static bool run_mark(Service *service, Call *call, const json_t *params, Problem *problem) {
    Fresh fresh = {service, call, WANTS_AT_MARK, -1, .answer = answer_mark};
    return parse_required(params, &label_param, fresh.label, problem) &&
           answer_when_fresh(&fresh, params, problem);
}

static bool run_get(Service *service, Call *call, const json_t *params, Problem *problem) {
    return answer_when_fresh(&(Fresh){service, call, WANTS_AT_MARK, -1, .answer = answer_get},
                             params, problem);
}

static bool run_stop(Service *service, Call *call, const json_t *params, Problem *problem) {
    return answer_when_fresh(&(Fresh){service, call, WANTS_AT_END, -1, .answer = answer_stop},
                             params, problem);
}

static bool run_list(Service *service, Call *call, const json_t *, Problem *) {
    const Engine *engine = service->engine;
    json_t *list = json_array();
    for (size_t i = 0; i < engine->jobs.all.count; i++)
        if (engine->jobs.all.items[i]->state != JOB_STARTING)
            json_array_append_new(list, job_brief_json(engine, engine->jobs.all.items[i]));
    json_t *result = result_create(engine);
    json_object_set_new(result, "jobs", list);
    call_reply(call, result);
    return true;
}

const Method job_start_method = {
    "job.start", "Starts an exact account of some processes, now",
    PARAMS(&job_param, &member_pid_param, &member_name_param, &children_param), run_start};
const Method job_mark_method = {"job.mark", "Ends a job's phase and begins the next",
                                PARAMS(&job_param, &label_param), run_mark};
const Method job_get_method = {"job.get", "A job's account up to now", PARAMS(&job_param), run_get};
const Method job_stop_method = {"job.stop", "Stops a job, and gives its account",
                                PARAMS(&job_param), run_stop};
const Method job_list_method = {"job.list", "The running jobs, and those that stopped last",
                                NO_PARAMS, run_list};

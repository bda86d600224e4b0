#include <string.h>

#include "client/core/flags.h"
#include "client/core/stream.h"
#include "client/core/subject.h"
#include "client/jobs/condition.h"
#include "client/show/field.h"
#include "client/show/format.h"
#include "common/units.h"

constexpr int STILL_WAITING = -1;

static const Flag flag_for = {
    .name = "for",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "How long it must hold without a break (default: one sample)",
};
static const Flag flag_timeout = {
    .name = "timeout",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "Give up after this long, with exit status 4",
};

/* The sample from before the subscription, and one whose reading may have been under way. */
constexpr int STALE_SAMPLES = 2;

typedef struct {
    Session *session;
    Conditions conditions;
    bool of_processes;
    double needed_s;

    double seq, time_s; /* of the last sample */
    int64_t samples;    /* taken so far from this daemon */
    bool holds;
    double held_s;
    bool said_unknown;
    Problem state; /* why the wait is not over */
} Wait;

static bool choose_conditions(Wait *wait, char *const *words, Problem *problem) {
    const MetricTable *own = wait->of_processes ? &process_metrics : &system_metrics;
    const MetricTable *other = wait->of_processes ? &system_metrics : &process_metrics;
    Buffer text = {};
    for (; *words; words++) {
        buffer_append_text(&text, *words);
        buffer_append(&text, words[1] ? " " : "", 1);
    }
    bool parsed = conditions_parse(&wait->conditions, text.items, METRICS(own, other), problem);
    ARRAY_FREE(&text);
    for (size_t i = 0; parsed && i < wait->conditions.count; i++)
        parsed =
            subject_metric(wait->of_processes, wait->conditions.items[i].metric->name, problem);
    return parsed;
}

/* Until someone subscribes, the daemon reads these only every 10 s. */
static bool may_be_stale(const Metric *metric) {
    static const SystemMetric slow[] = {SYSTEM_GPU_TEMP,     SYSTEM_CPU_TEMP,  SYSTEM_FAN,
                                        SYSTEM_SYSTEM_POWER, SYSTEM_CPU_POWER, SYSTEM_ANE_POWER,
                                        SYSTEM_DRAM_POWER,   SYSTEM_BATTERY,   SYSTEM_ON_BATTERY};
    for (size_t i = 0; i < COUNT_OF(slow); i++)
        if (metric == &system_metrics.metrics[slow[i]])
            return true;
    return false;
}

static bool all_hold(Wait *wait, const json_t *sample) {
    for (size_t i = 0; i < wait->conditions.count; i++) {
        const Condition *condition = &wait->conditions.items[i];
        const Metric *metric = condition->metric;
        const char *reason;
        double value = subject_value(wait->of_processes, sample, metric, &reason);
        if (isnan(value)) {
            problem_set(&wait->state, "%s is unknown (%s)", metric->name, reason);
            if (!wait->said_unknown && wait->samples > 0)
                say("%s; still waiting", wait->state.text);
            wait->said_unknown |= wait->samples > 0;
            return false;
        }
        problem_set(&wait->state, "%s is %s", metric->name, format_metric(metric, value).text);
        if (!condition_holds(condition, value))
            return false;
        if (wait->samples < STALE_SAMPLES && may_be_stale(metric) && !wait->session->is_replay)
            return problem_set(&wait->state, "%s has not been read afresh yet", metric->name);
    }
    return true;
}

/* Time counts from the first sample that holds, and never from before the command began. A skipped
 * sample or a sleep is a break, since nobody saw what happened in it. */
static bool is_met(Wait *wait, const json_t *sample) {
    double window_s = field_number(sample, "window_s");
    double seq = field_number(sample, "seq");
    double time_s = field_number(sample, "time");
    bool unbroken = wait->holds && seq == wait->seq + 1 && time_s - wait->time_s < window_s + 1;
    if (unbroken)
        wait->held_s += window_s;
    else
        wait->held_s = wait->samples == 0 ? -field_number(sample, "age_s") : 0;
    wait->holds = all_hold(wait, sample);
    wait->samples++;
    wait->seq = seq;
    wait->time_s = time_s;
    if (wait->holds && wait->needed_s > 0)
        problem_set(&wait->state, "it has held for only %s",
                    format_duration(wait->held_s > 0 ? wait->held_s : 0).text);
    double jitter_s = window_s / 20;
    return wait->holds && (wait->needed_s == 0 || wait->held_s + jitter_s >= wait->needed_s);
}

/* A name may match again, but a pid that has gone would be waited on for ever. */
static bool pids_have_gone(Session *session, const json_t *sample) {
    const json_t *pids = invocation_value(session->invocation, &flag_pid);
    if (!pids || session->is_replay || json_array_size(json_object_get(sample, "processes")) > 0)
        return false;
    for (size_t i = 0; i < json_array_size(pids); i++) {
        json_t *process =
            session_call(session, "process", json_pack("{s:O}", "pid", json_array_get(pids, i)));
        bool gone = !process && strcmp(session->failure.code, "not_found") == 0;
        json_decref(process);
        if (!gone)
            return false;
    }
    return true;
}

static int take_event(Wait *wait, StreamEvent event, const json_t *sample) {
    switch (event) {
    case STREAM_RESULT:
        if (is_met(wait, sample))
            return EXIT_DONE;
        return pids_have_gone(wait->session, sample) ? session_fail(wait->session) : STILL_WAITING;
    case STREAM_LOST:
    case STREAM_RESUMED:
        wait->samples = 0;
        wait->holds = false;
        problem_set(&wait->state, "the daemon went away");
        return STILL_WAITING;
    case STREAM_TIMEOUT:
        return fail(EXIT_EXCEEDED, "timed out: %s", wait->state.text);
    case STREAM_ENDED:
        return fail(EXIT_FAILED, "the recording has ended: %s", wait->state.text);
    default:
        return session_fail(wait->session);
    }
}

static json_t *subscription(const Wait *wait) {
    json_t *params = subject_params(wait->session);
    json_object_set_new(params, "detail", json_true());
    return params;
}

static int await_conditions(Wait *wait, uint64_t timeout_ns) {
    int64_t deadline_ms =
        timeout_ns ? waiting_now_ms() + (int64_t)(timeout_ns / NS_PER_MS) : NO_DEADLINE;
    Stream stream;
    int status = stream_open(&stream, wait->session, "subscribe", subscription(wait))
                     ? STILL_WAITING
                     : session_fail(wait->session);
    while (status == STILL_WAITING) {
        json_t *sample;
        StreamEvent event = stream_next(&stream, deadline_ms, &sample);
        status = take_event(wait, event, sample);
        json_decref(sample);
    }
    stream_close(&stream);
    return status;
}

static int run(const Invocation *invocation, Session *session) {
    Wait wait = {.session = session,
                 .of_processes = flags_filter_processes(invocation),
                 .needed_s = from_nano(invocation_duration_ns(invocation, &flag_for, 0)),
                 .state = {"no sample has come"}};
    Problem problem;
    int status = choose_conditions(&wait, invocation->arguments, &problem)
                     ? await_conditions(&wait, invocation_duration_ns(invocation, &flag_timeout, 0))
                     : fail(EXIT_USAGE, "%s", problem.text);
    ARRAY_FREE(&wait.conditions);
    return status;
}

const Command command_wait = {
    .name = "wait",
    .group = GROUP_JOBS,
    .summary = "Wait until a condition on a metric holds",
    .description =
        "A condition is a metric, one of < <= == != >= >, and a value, which may have a unit: "
        "50C, 8GiB, 1.2GHz. Join several with \"and\". An unknown value never satisfies one.\n"
        "With --pid or --name, the metric is the sum over the matching processes. If every --pid "
        "has gone, the exit status is 1.",
    .arguments = {.kind = VALUE_TEXT, .name = "CONDITION"},
    .min_arguments = 1,
    .max_arguments = ARGUMENTS_UNLIMITED,
    .flags = FLAGS(&flag_for, &flag_timeout, &flag_pid, &flag_name),
    .examples = EXAMPLES({"gpuprocctl wait 'gpu_temp_c < 50' --for 10s --timeout 5m && ./bench",
                          "Start a benchmark on a cool GPU"},
                         {"gpuprocctl wait 'gpu_percent < 5' --name ollama --for 30s",
                          "Until a model server is idle"}),
    .about_present = true,
    .private_interval = PROMPT_INTERVAL,
    .run = run,
};

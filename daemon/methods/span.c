#include "daemon/methods/span.h"

#include <math.h>
#include <string.h>

#include "common/moment.h"
#include "common/text.h"
#include "common/units.h"
#include "daemon/methods/params.h"

const Param since_param = {"since", "Unix seconds, a duration ago, a time, or \"unplugged\""};
const Param until_param = {"until", "The same, for the end of the range"};
const Param job_filter_param = {"job", "Only this job's span and processes"};

/* Clients give up on a reply after 30 s. */
constexpr uint64_t LONGEST_WAIT_NS = 10 * NS_PER_S;

typedef enum { SPAN_OK, SPAN_INVALID, SPAN_NOT_FOUND } SpanStatus;

static SpanStatus parse_edge(int64_t *edge_ns, const Engine *engine, const json_t *params,
                             const Param *param, Problem *problem) {
    const json_t *value = param_value(params, param);
    if (!value)
        return SPAN_OK;
    const char *text = json_string_value(value);
    char word[LABEL_BYTES];
    if (text && text_tidy(word, sizeof word, text) && strcmp(word, "unplugged") == 0) {
        const Event *event = events_newest(&engine->history.events, EVENT_ON_BATTERY);
        if (!event) {
            problem_set(problem, "%s: the daemon has seen no change to battery", param->name);
            return SPAN_NOT_FOUND;
        }
        *edge_ns = (int64_t)event->elapsed_ns;
        return SPAN_OK;
    }

    const Meter *meter = &engine->meter;
    const Clocks *newest = meter->sample.seq ? &meter->sample.clocks : &meter->clocks;
    double time_s = json_number_value(value);
    if (text ? !moment_parse(text, engine_time_s(engine, (int64_t)newest->elapsed_ns), &time_s)
             : !json_is_number(value)) {
        param_refuse(param, value, "a duration or a time", problem);
        return SPAN_INVALID;
    }
    if (!text && (time_s < 0 || (param == &since_param && time_s > LATEST_TIME_S))) {
        param_refuse(param, value, "Unix seconds; a duration is a string, such as \"90s\"",
                     problem);
        return SPAN_INVALID;
    }
    *edge_ns = engine_elapsed_ns(engine, time_s);
    return SPAN_OK;
}

/* Every window that holds some of it, since a job's edges fall between ticks. */
Span span_of_job(const Engine *engine, const Job *job) {
    Span span = {(int64_t)job->start.elapsed_ns, NO_TIME, job};
    const Bucket *last =
        tiers_first_leaf_ending_after(&engine->history.tiers, max_u64(job->end.elapsed_ns, 1) - 1);
    if (job->state == JOB_STOPPED)
        span.until_ns = (int64_t)(last ? last->end_elapsed_ns : job->end.elapsed_ns);
    return span;
}

static SpanStatus parse_span(Span *span, const Engine *engine, const json_t *params,
                             Problem *problem) {
    *span = (Span){NO_TIME, NO_TIME, nullptr};
    char name[NAME_BYTES] = "";
    if (!param_text(params, &job_filter_param, name, sizeof name, problem))
        return SPAN_INVALID;
    if (name[0]) {
        const Job *job = jobs_find(&engine->jobs, name);
        if (!job || job->state == JOB_STARTING) {
            problem_set(problem, "no job is named \"%s\"", name);
            return SPAN_NOT_FOUND;
        }
        *span = span_of_job(engine, job);
    }

    int64_t since_ns = NO_TIME;
    int64_t until_ns = NO_TIME;
    SpanStatus status = parse_edge(&since_ns, engine, params, &since_param, problem);
    if (status == SPAN_OK)
        status = parse_edge(&until_ns, engine, params, &until_param, problem);
    if (status == SPAN_OK && until_ns != NO_TIME && since_ns > until_ns) {
        problem_set(problem, "since: is later than until");
        return SPAN_INVALID;
    }
    if (since_ns > span->since_ns)
        span->since_ns = since_ns;
    if (until_ns != NO_TIME && (span->until_ns == NO_TIME || until_ns < span->until_ns))
        span->until_ns = until_ns;
    return status;
}

typedef struct {
    SpanAnswer *answer;
    Engine *engine;
    Call *call;
    json_t *params;
    Listener listener;
} Deferred;

static void end_deferred(void *context) {
    Deferred *deferred = context;
    engine_stop_listening(deferred->engine, &deferred->listener);
    json_decref(deferred->params);
    free(deferred);
}

static void hear(void *context, News news) {
    Deferred *deferred = context;
    Problem problem;
    if (news == NEWS_READING)
        return;
    if (!span_run(deferred->answer, deferred->engine, deferred->call, deferred->params, &problem))
        call_fail(deferred->call, ERROR_INVALID_PARAMS, "%s", problem.text);
    end_deferred(deferred);
}

static bool lacks_last_window(const Engine *engine, const Job *job) {
    return job && job->state == JOB_STOPPED &&
           job->end.awake_ns > engine->meter.sample.clocks.awake_ns && !engine->feed->ended &&
           engine->feed->interval_ns <= LONGEST_WAIT_NS;
}

bool span_run(SpanAnswer *answer, Engine *engine, Call *call, const json_t *params,
              Problem *problem) {
    Span span;
    SpanStatus status = parse_span(&span, engine, params, problem);
    if (status == SPAN_NOT_FOUND)
        call_fail(call, ERROR_NOT_FOUND, "%s", problem->text);
    if (status != SPAN_OK)
        return status == SPAN_NOT_FOUND;
    if (!lacks_last_window(engine, span.job))
        return answer(engine, &span, call, params, problem);

    Deferred *deferred = alloc_zeroed(1, sizeof *deferred);
    *deferred = (Deferred){answer, engine, call, json_deep_copy(params), {hear, deferred}};
    engine_listen(engine, &deferred->listener);
    call_on_abandon(call, end_deferred, deferred);
    return true;
}

bool span_holds(const Span *span, int64_t elapsed_ns) {
    return elapsed_ns != NO_TIME && elapsed_ns + EDGE_SLACK_NS >= span->since_ns &&
           (span->until_ns == NO_TIME || elapsed_ns <= span->until_ns + EDGE_SLACK_NS);
}

Range span_range(const Span *span, const Engine *engine) {
    return range_select(&engine->history, span->since_ns + EDGE_SLACK_NS,
                        span->until_ns == NO_TIME ? INT64_MAX : span->until_ns + EDGE_SLACK_NS);
}

uint64_t span_resolution_ns(Range range, const Engine *engine) {
    return max_u64(range.first ? tier_resolution_ns(range.first->tier) : 0,
                   engine->feed->interval_ns);
}

bool span_chooses(const Span *span, const Filter *filter, const Identity *identity) {
    return (!span->job || job_has_member(span->job, identity->serial)) &&
           (!filter_is_set(filter) ||
            filter_matches(filter, identity->pid, identity_name(identity),
                           identity_script(identity), identity_app(identity)));
}

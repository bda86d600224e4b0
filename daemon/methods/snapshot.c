/* `snapshot` and `subscribe`. */
#include "daemon/methods/params.h"
#include "daemon/methods/snapshot_cache.h"

#define NO_SAMPLE "the recording has no two readings with time between them"

static const Param detail_param = {"detail", "Add the detail metrics"};
static const Param every_param = {"every", "A number of ticks, or a duration, between replies"};

/* A snapshot that waits for the first window, or a subscription. */
typedef struct {
    Service *service;
    Call *call;
    Listener listener;
    RowQuery query;
    uint64_t every_ticks; /* 0 for a snapshot */
    uint64_t sent_seq;
} Watch;

static void end_watch(void *context) {
    Watch *watch = context;
    Engine *engine = watch->service->engine;
    engine_stop_listening(engine, &watch->listener);
    engine->feed->watchers -= watch->every_ticks > 0;
    free(watch);
}

static void send_if_due(void *context) {
    Watch *watch = context;
    uint64_t seq = watch->service->engine->meter.sample.seq;
    bool due = watch->sent_seq ? seq >= watch->sent_seq + watch->every_ticks : seq > 0;
    if (due && (watch->sent_seq == 0 || call_backlog_bytes(watch->call) == 0)) {
        watch->sent_seq = seq;
        call_stream(watch->call, snapshot_encode(watch->service, &watch->query));
    }
}

static void hear(void *context, News news) {
    Watch *watch = context;
    if (news == NEWS_END && watch->service->engine->meter.sample.seq == 0) {
        call_fail(watch->call, ERROR_UNAVAILABLE, NO_SAMPLE);
        end_watch(watch);
    } else if (news == NEWS_SAMPLE && watch->every_ticks == 0) {
        call_reply_encoded(watch->call, snapshot_encode(watch->service, &watch->query));
        end_watch(watch);
    } else if (news == NEWS_SAMPLE) {
        send_if_due(watch);
    }
}

static void start_watch(Service *service, Call *call, const RowQuery *query, uint64_t every_ticks) {
    Engine *engine = service->engine;
    if (engine->feed->ended && engine->meter.sample.seq == 0) {
        call_fail(call, ERROR_UNAVAILABLE, NO_SAMPLE);
        return;
    }
    Watch *watch = alloc_zeroed(1, sizeof *watch);
    watch->service = service;
    watch->call = call;
    watch->listener = (Listener){hear, watch};
    watch->query = *query;
    watch->every_ticks = every_ticks;
    engine_listen(engine, &watch->listener);
    call_on_abandon(call, end_watch, watch);
    if (every_ticks > 0) {
        engine->feed->watchers++;
        call_on_drain(call, send_if_due, watch);
        send_if_due(watch);
    }
}

static bool parse_query(RowQuery *query, const json_t *params, Problem *problem) {
    *query = (RowQuery){};
    return row_query_parse(query, &process_metrics, params, problem) &&
           param_flag(params, &detail_param, &query->detail, problem);
}

static bool run_snapshot(Service *service, Call *call, const json_t *params, Problem *problem) {
    RowQuery query;
    if (!parse_query(&query, params, problem))
        return false;
    if (service->engine->meter.sample.seq > 0)
        call_reply_encoded(call, snapshot_encode(service, &query));
    else
        start_watch(service, call, &query, 0);
    return true;
}

static bool parse_every(const json_t *params, uint64_t interval_ns, uint64_t *ticks,
                        Problem *problem) {
    const json_t *value = param_value(params, &every_param);
    size_t count = 1;
    uint64_t every_ns = 0;
    if (value &&
        !(json_is_number(value) ? value_count(value, &count) && count > 0
                                : param_duration(params, &every_param, &every_ns, problem)))
        return param_refuse(&every_param, value, "a number of ticks or a duration, above 0",
                            problem);
    *ticks = max_u64(count, (every_ns + interval_ns / 2) / interval_ns);
    return true;
}

static bool run_subscribe(Service *service, Call *call, const json_t *params, Problem *problem) {
    RowQuery query;
    uint64_t every_ticks = 1;
    if (!parse_query(&query, params, problem) ||
        !parse_every(params, service->engine->feed->interval_ns, &every_ticks, problem))
        return false;
    start_watch(service, call, &query, every_ticks);
    return true;
}

#define SNAPSHOT_PARAMS \
    &pid_param, &name_param, &by_param, &sort_param, &limit_param, &all_param, &detail_param

const Method snapshot_method = {"snapshot", "The system and its processes in the newest window",
                                PARAMS(SNAPSHOT_PARAMS), run_snapshot};
const Method subscribe_method = {"subscribe", "A snapshot now, and then one at each tick",
                                 PARAMS(SNAPSHOT_PARAMS, &every_param), run_subscribe};

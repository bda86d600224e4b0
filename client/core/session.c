#include "client/core/session.h"

#include <string.h>
#include <time.h>

#include "client/core/flags.h"
#include "client/core/value.h"
#include "common/moment.h"
#include "common/text.h"

constexpr int REPLAY_POLL_MS = 5;

void session_init(Session *session, const Invocation *invocation) {
    *session = (Session){
        .invocation = invocation,
        .may_start_daemon = invocation->command->about_present,
        .private_interval = invocation->command->private_interval,
        .timeout_ms = REPLY_TIMEOUT_MS,
    };
}

void session_finish(Session *session) {
    channel_close(&session->channel);
    private_daemon_stop(&session->private_daemon);
}

static json_t *call(Session *session, const char *method, const json_t *params) {
    Channel *channel = &session->channel;
    Failure *failure = &session->failure;
    json_t *result = nullptr;
    if (channel->is_open) {
        result = channel_call(channel, method, params, session->timeout_ms, failure);
        if (result || failure->status != EXIT_NO_DAEMON)
            return result;
    }
    if (channel_open(channel, &session->socket_path, failure))
        result = channel_call(channel, method, params, session->timeout_ms, failure);
    if (!result && failure->status == EXIT_NO_DAEMON)
        private_daemon_explain_end(&session->private_daemon, failure);
    return result;
}

static bool start_private(Session *session, const char *const *flags) {
    private_daemon_stop(&session->private_daemon);
    bool started = private_daemon_start(&session->private_daemon, flags, &session->failure);
    session->socket_path = session->private_daemon.socket_path;
    return started;
}

bool session_replay_is_done(Session *session, bool *done) {
    json_t *status = call(session, "status", nullptr);
    bool answered = status != nullptr;
    *done = json_is_true(json_object_get(json_object_get(status, "replay"), "done"));
    json_decref(status);
    return answered;
}

static bool open_replay(Session *session, const char *file) {
    const char *speed = invocation_text(session->invocation, &flag_speed);
    bool at_once = !speed || strcmp(speed, "max") == 0;
    session->is_replay = true;
    if (!start_private(
            session, (const char *[]){"--replay", file, "--speed", speed ? speed : "max", nullptr}))
        return false;
    for (bool done = !at_once; !done;) {
        if (!session_replay_is_done(session, &done))
            return false;
        if (!done)
            waiting_pause(REPLAY_POLL_MS);
    }
    private_daemon_relay(&session->private_daemon);
    return true;
}

static bool open_live(Session *session) {
    Failure *failure = &session->failure;
    Problem problem;
    if (!socket_path_resolve(&session->socket_path,
                             invocation_text(session->invocation, &flag_socket), &problem))
        return failure_set(failure, EXIT_USAGE, "%s", problem.text);
    if (channel_open(&session->channel, &session->socket_path, failure))
        return true;
    if (failure->status != EXIT_NO_DAEMON || session->socket_path.named ||
        socket_path_is_locked(&session->socket_path))
        return false;
    if (!session->may_start_daemon)
        return failure_set(failure, EXIT_NO_DAEMON,
                           "%s. `gpuprocctl service install` starts one that keeps a history",
                           failure->problem.text);
    say("no daemon is running, so this command uses a private one");
    const char *interval = session->private_interval;
    return start_private(session,
                         (const char *[]){interval ? "--interval" : nullptr, interval, nullptr});
}

bool session_open(Session *session) {
    if (!session->is_open) {
        const char *file = invocation_text(session->invocation, &flag_replay);
        session->is_open = file ? open_replay(session, file) : open_live(session);
    }
    return session->is_open;
}

json_t *session_call(Session *session, const char *method, json_t *params) {
    json_t *result = session_open(session) ? call(session, method, params) : nullptr;
    json_decref(params);
    return result;
}

/* Replaces the text of a clock time or date with Unix seconds; "02:00" is the latest by `now_s`. */
static void place_time(const Session *session, json_t *params, const Flag *flag, double now_s) {
    const char *text = invocation_text(session->invocation, flag);
    double moment_s;
    if (text && !value_is_relative_time(text) && moment_parse(text, now_s, &moment_s))
        json_object_set_new(params, flag->name, json_real(moment_s));
}

static bool place_times(Session *session, json_t *params) {
    /* A recording's present is not ours. */
    json_t *status = session_call(session, "status", nullptr);
    if (!status)
        return false;
    const json_t *newest = json_object_get(status, "time");
    double now_s = json_is_number(newest) ? json_number_value(newest) : (double)time(nullptr);
    json_decref(status);
    place_time(session, params, &flag_since, now_s);
    place_time(session, params, &flag_until, now_s);

    /* Asked at 23:30, "from 23:00 until 01:00" means last night. "Today" stays today. */
    const json_t *since = json_object_get(params, "since");
    const json_t *until = json_object_get(params, "until");
    if (json_is_real(since) && json_is_real(until) &&
        json_real_value(since) > json_real_value(until) &&
        !text_contains(invocation_text(session->invocation, &flag_since), "day"))
        place_time(session, params, &flag_since, json_real_value(until));
    return true;
}

json_t *session_params(Session *session) {
    json_t *params = json_object();
    bool has_local_time = false;
    for (size_t i = 0; i < session->invocation->flags.count; i++) {
        const GivenFlag *given = &session->invocation->flags.items[i];
        if (!given->flag->is_param)
            continue;
        json_object_set(params, given->flag->name, given->value);
        has_local_time |= given->flag->value.kind == VALUE_TIME &&
                          !value_is_relative_time(json_string_value(given->value));
    }
    if (!has_local_time || place_times(session, params))
        return params;
    json_decref(params);
    return nullptr;
}

json_t *session_ask(Session *session, const char *method) {
    json_t *params = session_params(session);
    return params ? session_call(session, method, params) : nullptr;
}

int session_fail(const Session *session) {
    return failure_report(&session->failure);
}

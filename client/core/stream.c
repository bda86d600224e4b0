#include "client/core/stream.h"

static bool subscribe(Stream *stream) {
    Session *session = stream->session;
    if (!channel_open(&stream->channel, &session->socket_path, &session->failure))
        return false;
    channel_send(&stream->channel, stream->method, stream->params);
    return true;
}

bool stream_open(Stream *stream, Session *session, const char *method, json_t *params) {
    *stream = (Stream){.session = session, .method = method, .params = params};
    if (!session_open(session))
        return false;
    channel_close(&session->channel); /* It opens again if it is needed. */
    stream->check_at_ms = waiting_now_ms() + STREAM_CHECK_MS;
    if (subscribe(stream))
        return true;
    private_daemon_explain_end(&session->private_daemon, &session->failure);
    return false;
}

void stream_close(Stream *stream) {
    channel_close(&stream->channel);
    json_decref(stream->params);
    stream->params = nullptr;
}

int stream_fd(const Stream *stream) {
    return stream->channel.is_open ? stream->channel.fd : -1;
}

static bool check_is_due(Stream *stream) {
    int64_t now_ms = waiting_now_ms();
    if (now_ms < stream->check_at_ms)
        return false;
    stream->check_at_ms = now_ms + STREAM_CHECK_MS;
    return true;
}

static int64_t next_stop_ms(const Stream *stream, int64_t deadline_ms) {
    return deadline_ms < stream->check_at_ms ? deadline_ms : stream->check_at_ms;
}

static StreamEvent await_daemon(Stream *stream, int64_t deadline_ms) {
    while (!waiting_interrupted()) {
        if (check_is_due(stream)) {
            if (subscribe(stream)) {
                if (!stream->quiet)
                    say("the daemon is back");
                return STREAM_RESUMED;
            }
            if (stream->session->failure.status != EXIT_NO_DAEMON)
                return STREAM_FAILED;
        }
        int64_t now_ms = waiting_now_ms();
        if (now_ms >= deadline_ms)
            return STREAM_TIMEOUT;
        if (now_ms < stream->check_at_ms)
            waiting_pause((int)(next_stop_ms(stream, deadline_ms) - now_ms));
    }
    return STREAM_INTERRUPTED;
}

static StreamEvent lose_daemon(Stream *stream) {
    Session *session = stream->session;
    if (session->private_daemon.started) { /* Nothing would start it again. */
        private_daemon_explain_end(&session->private_daemon, &session->failure);
        return STREAM_FAILED;
    }
    if (!stream->quiet)
        say("the daemon has gone; waiting for it to come back");
    return STREAM_LOST;
}

StreamEvent stream_next(Stream *stream, int64_t deadline_ms, json_t **result) {
    Session *session = stream->session;
    *result = nullptr;
    if (!stream->channel.is_open)
        return await_daemon(stream, deadline_ms);
    for (;;) {
        int64_t stop_ms = session->is_replay ? next_stop_ms(stream, deadline_ms) : deadline_ms;
        switch (channel_receive(&stream->channel, stop_ms, result, &session->failure)) {
        case RECEIVE_RESULT:
            return STREAM_RESULT;
        case RECEIVE_ERROR:
            return STREAM_FAILED;
        case RECEIVE_INTERRUPTED:
            return STREAM_INTERRUPTED;
        case RECEIVE_CLOSED:
            return lose_daemon(stream);
        case RECEIVE_TIMEOUT:
            break;
        }
        /* The end comes one check after the daemon told of it, so that its last reply is in. */
        if (session->is_replay && check_is_due(stream)) {
            if (stream->replay_done)
                return STREAM_ENDED;
            if (!session_replay_is_done(session, &stream->replay_done))
                return waiting_interrupted() ? STREAM_INTERRUPTED : STREAM_FAILED;
        }
        if (waiting_now_ms() >= deadline_ms)
            return STREAM_TIMEOUT;
    }
}

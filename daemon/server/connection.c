#include "daemon/server/connection.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/units.h"

enum {
    READ_BYTES = 4 << 10,
    /* A Mac's socket buffers hold 8 KiB, too little for a script that sends a batch, then reads. */
    READ_AHEAD_BYTES = 32 << 10,
    SLICE_MS = 2, /* of turns, before the loop gets back to its timers */
};

static bool may_retry(void) {
    return errno == EAGAIN || errno == EINTR || errno == ENOBUFS;
}

Call *connection_find_call(Connection *connection, unsigned state) {
    for (size_t i = 0; i < COUNT_OF(connection->calls); i++)
        if (connection->calls[i].state == state)
            return &connection->calls[i];
    return NULL;
}

size_t connection_backlog_bytes(const Connection *connection) {
    return connection->output.count - connection->sent_bytes;
}

static size_t pooled_bytes(const Connection *connection) {
    return connection->output.count > MAX_BACKLOG_BYTES ? connection->output.count : 0;
}

static void release_output(Connection *connection) {
    connection->owner->pooled_bytes -= pooled_bytes(connection);
    ARRAY_FREE(&connection->output);
    connection->sent_bytes = 0;
}

static void break_off(Connection *connection) {
    connection->broken = true;
    release_output(connection);
    connection_ask_for_turn(connection);
}

static void drop_longest_stalled(Connections *connections) {
    Connection *stalled = NULL;
    Connection *each;
    TAILQ_FOREACH(each, &connections->all, in_all) {
        if (pooled_bytes(each) && (!stalled || each->progress_ms < stalled->progress_ms))
            stalled = each;
    }
    if (stalled)
        break_off(stalled);
}

static void hold(Connection *connection, const struct iovec *pieces, int count, size_t skipped,
                 size_t held) {
    Connections *owner = connection->owner;
    Buffer *output = &connection->output;
    if (output->count == 0)
        connection->progress_ms = uv_now(connection->poll.loop);
    owner->pooled_bytes -= pooled_bytes(connection);
    ARRAY_REMOVE(output, 0, connection->sent_bytes);
    connection->sent_bytes = 0;
    ARRAY_RESERVE(output, output->count + held);
    for (int i = 0; i < count; i++) {
        size_t from = min_u64(skipped, pieces[i].iov_len);
        if (from < pieces[i].iov_len)
            buffer_append(output, (char *)pieces[i].iov_base + from, pieces[i].iov_len - from);
        skipped -= from;
    }
    owner->pooled_bytes += pooled_bytes(connection);
    connection_ask_for_turn(connection);
    while (owner->pooled_bytes > MAX_POOLED_BYTES)
        drop_longest_stalled(owner);
}

void connection_send(Connection *connection, const struct iovec *pieces, int count) {
    if (connection->broken)
        return;
    ssize_t written = connection->output.count ? 0 : writev(connection->fd, pieces, count);
    if (written < 0 && !may_retry()) {
        break_off(connection);
        return;
    }
    size_t sent = written < 0 ? 0 : (size_t)written;
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += pieces[i].iov_len;
    if (sent < total)
        hold(connection, pieces, count, sent, total - sent);
}

static void flush(Connection *connection) {
    ssize_t written = write(connection->fd, connection->output.items + connection->sent_bytes,
                            connection_backlog_bytes(connection));
    if (written < 0) {
        if (!may_retry())
            break_off(connection);
        return;
    }
    connection->sent_bytes += (size_t)written;
    connection->progress_ms = uv_now(connection->poll.loop);
    if (connection_backlog_bytes(connection) == 0) {
        release_output(connection);
        connection->drained = true;
    }
}

static bool wants_input(const Connection *connection) {
    return !connection->half_closed &&
           framer_unscanned_bytes(&connection->framer) < READ_AHEAD_BYTES;
}

static void receive(Connection *connection) {
    char bytes[READ_BYTES];
    ssize_t size = read(connection->fd, bytes, sizeof bytes);
    connection->readable = false;
    connection->heard = true;
    if (size > 0)
        framer_feed(&connection->framer, bytes, (size_t)size);
    else if (size == 0)
        connection->half_closed = true;
    else if (!may_retry())
        break_off(connection);
}

/* A client that does not read gets no more answers, which bounds what is held for it. */
static bool may_answer(Connection *connection) {
    return !connection->broken && connection->output.count == 0 &&
           !connection_find_call(connection, CALL_OPEN);
}

void free_handle_data(uv_handle_t *handle) {
    free(handle->data);
}

static void close_connection(Connection *connection) {
    Connections *owner = connection->owner;
    connection->broken = connection->in_turn = true; /* so that hooks cannot queue it again */
    for (size_t i = 0; i < COUNT_OF(connection->calls); i++) {
        call_abandon(&connection->calls[i]);
        ARRAY_FREE(&connection->calls[i].opening);
    }
    if (connection->waiting)
        TAILQ_REMOVE(&owner->waiting, connection, in_waiting);
    TAILQ_REMOVE(&owner->all, connection, in_all);
    owner->count--;
    release_output(connection);
    ARRAY_FREE(&connection->framer.input);
    uv_close((uv_handle_t *)&connection->poll, free_handle_data);
    close(connection->fd);
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void update_poll(Connection *connection) {
    int events =
        (wants_input(connection) ? UV_READABLE : 0) | (connection->output.count ? UV_WRITABLE : 0);
    if (events != connection->polled_events)
        uv_poll_start(&connection->poll, events, on_poll);
    connection->polled_events = events;
}

/* At most one read and one request. Returns whether it ran out of requests. */
static bool serve(Connection *connection) {
    if (connection->readable && wants_input(connection))
        receive(connection);
    if (connection->output.count)
        flush(connection);
    Call *dismissed;
    while ((dismissed = connection_find_call(connection, CALL_DISMISSED)))
        call_abandon(dismissed);

    bool ran_out = false;
    if (may_answer(connection)) {
        Frame frame;
        ran_out = !framer_next(&connection->framer, connection->half_closed, &frame);
        if (!ran_out)
            call_begin(connection_find_call(connection, CALL_ENDED), &frame);
        framer_trim(&connection->framer);
    }
    if (connection->drained && connection->output.count == 0) {
        connection->drained = false;
        Call *stream = connection_find_call(connection, CALL_STREAMING);
        if (stream && stream->on_drain)
            stream->on_drain(stream->drain_context);
    }
    return ran_out;
}

static void take_turn(Connection *connection) {
    connection->in_turn = true;
    bool ran_out = !connection->broken && serve(connection);
    bool has_dismissed = connection_find_call(connection, CALL_DISMISSED);
    bool may_end = connection->half_closed && may_answer(connection) &&
                   !connection_find_call(connection, CALL_STREAMING);
    if (connection->broken || (may_end && ran_out)) {
        close_connection(connection);
        return;
    }
    connection->in_turn = false;
    update_poll(connection);
    bool has_input = connection->half_closed || framer_unscanned_bytes(&connection->framer);
    if (has_dismissed || (has_input && !ran_out && may_answer(connection)))
        connection_ask_for_turn(connection);
}

static uint64_t now_ms(void) {
    return uv_hrtime() / NS_PER_MS;
}

static void on_turns(uv_idle_t *turns) {
    Connections *connections = turns->data;
    uint64_t end_ms = now_ms() + SLICE_MS;
    Connection *next;
    while ((next = TAILQ_FIRST(&connections->waiting))) {
        TAILQ_REMOVE(&connections->waiting, next, in_waiting);
        next->waiting = false;
        take_turn(next);
        if (now_ms() >= end_ms)
            return;
    }
    uv_idle_stop(turns);
}

void connection_ask_for_turn(Connection *connection) {
    if (connection->waiting || connection->in_turn)
        return;
    connection->waiting = true;
    TAILQ_INSERT_TAIL(&connection->owner->waiting, connection, in_waiting);
    uv_idle_start(&connection->owner->turns, on_turns);
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    Connection *connection = poll->data;
    if (status < 0)
        break_off(connection);
    if (events & UV_READABLE)
        connection->readable = true;
    if (TAILQ_EMPTY(&connection->owner->waiting) && now_ms() < uv_now(poll->loop) + SLICE_MS)
        take_turn(connection);
    else
        connection_ask_for_turn(connection);
}

/* Asks about writing alone: to a question about reading, macOS calls a half-close a hang-up too. */
static bool has_vanished(const Connection *connection) {
    struct pollfd probe = {.fd = connection->fd, .events = POLLOUT};
    return poll(&probe, 1, 0) == 1 && (probe.revents & (POLLHUP | POLLERR));
}

void connections_sweep(Connections *connections) {
    Connection *each;
    TAILQ_FOREACH(each, &connections->all, in_all) {
        if (each->waiting)
            continue;
        if (each->polled_events == 0 && has_vanished(each))
            break_off(each);
        else if (each->heard)
            each->heard = false;
        else if (may_answer(each) && framer_notice_silence(&each->framer))
            connection_ask_for_turn(each);
    }
}

void connections_close_vanished(Connections *connections) {
    for (Connection *each = TAILQ_FIRST(&connections->all), *next; each; each = next) {
        next = TAILQ_NEXT(each, in_all);
        if (has_vanished(each))
            close_connection(each);
    }
}

void connections_add(Connections *connections, int fd) {
    Connection *connection = alloc_zeroed(1, sizeof *connection);
    if (uv_poll_init(connections->turns.loop, &connection->poll, fd) != 0) {
        free(connection);
        close(fd);
        return;
    }
    connection->poll.data = connection;
    connection->owner = connections;
    connection->fd = fd;
    for (size_t i = 0; i < COUNT_OF(connection->calls); i++)
        connection->calls[i].connection = connection;
    TAILQ_INSERT_TAIL(&connections->all, connection, in_all);
    connections->count++;
    update_poll(connection);
}

Connections *connections_create(uv_loop_t *loop, ServerHandler *handler, void *context) {
    Connections *connections = alloc_zeroed(1, sizeof *connections);
    uv_idle_init(loop, &connections->turns);
    connections->turns.data = connections;
    connections->handler = handler;
    connections->context = context;
    TAILQ_INIT(&connections->all);
    TAILQ_INIT(&connections->waiting);
    return connections;
}

void connections_destroy(Connections *connections) {
    while (!TAILQ_EMPTY(&connections->all))
        close_connection(TAILQ_FIRST(&connections->all));
    uv_close((uv_handle_t *)&connections->turns, free_handle_data);
}

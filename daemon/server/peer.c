#include "daemon/server/peer.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "common/units.h"

constexpr int READ_BYTES = 4 << 10;
/* A Mac's socket buffers hold 8 KiB, too little for a script that sends a batch, then reads. */
constexpr int READ_AHEAD_BYTES = 32 << 10;
constexpr int SLICE_NS = 2 * NS_PER_MS; /* of turns, before the loop gets back to its timers */
constexpr int QUICK_TURN_NS = NS_PER_MS / 4;

static bool may_retry() {
    return errno == EAGAIN || errno == EINTR || errno == ENOBUFS;
}

Call *peer_find_call(Peer *peer, unsigned state) {
    for (size_t i = 0; i < COUNT_OF(peer->calls); i++)
        if (peer->calls[i].state == state)
            return &peer->calls[i];
    return nullptr;
}

size_t peer_backlog_bytes(const Peer *peer) {
    return peer->output.count - peer->sent_bytes;
}

static size_t pooled_bytes(const Peer *peer) {
    return peer->output.count > MAX_BACKLOG_BYTES ? peer->output.count : 0;
}

static void release_output(Peer *peer) {
    peer->owner->pooled_bytes -= pooled_bytes(peer);
    ARRAY_FREE(&peer->output);
    peer->sent_bytes = 0;
}

static void break_off(Peer *peer) {
    peer->broken = true;
    release_output(peer);
    peer_ask_for_turn(peer);
}

static void drop_longest_stalled(Peers *peers) {
    Peer *stalled = nullptr;
    Peer *each;
    TAILQ_FOREACH(each, &peers->all, in_all) {
        if (pooled_bytes(each) && (!stalled || each->progress_ms < stalled->progress_ms))
            stalled = each;
    }
    if (stalled)
        break_off(stalled);
}

static void hold(Peer *peer, const struct iovec *pieces, int count, size_t skipped, size_t held) {
    Peers *owner = peer->owner;
    Buffer *output = &peer->output;
    if (output->count == 0)
        peer->progress_ms = uv_now(peer->poll.loop);
    owner->pooled_bytes -= pooled_bytes(peer);
    ARRAY_REMOVE(output, 0, peer->sent_bytes);
    peer->sent_bytes = 0;
    ARRAY_RESERVE(output, output->count + held);
    for (int i = 0; i < count; i++) {
        size_t from = min_u64(skipped, pieces[i].iov_len);
        if (from < pieces[i].iov_len)
            buffer_append(output, (char *)pieces[i].iov_base + from, pieces[i].iov_len - from);
        skipped -= from;
    }
    owner->pooled_bytes += pooled_bytes(peer);
    peer_ask_for_turn(peer);
    while (owner->pooled_bytes > MAX_POOLED_BYTES)
        drop_longest_stalled(owner);
}

void peer_send(Peer *peer, const struct iovec *pieces, int count) {
    if (peer->broken)
        return;
    ssize_t written = peer->output.count ? 0 : writev(peer->fd, pieces, count);
    if (written < 0 && !may_retry()) {
        break_off(peer);
        return;
    }
    size_t sent = written < 0 ? 0 : (size_t)written;
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += pieces[i].iov_len;
    if (sent < total)
        hold(peer, pieces, count, sent, total - sent);
}

static void flush(Peer *peer) {
    ssize_t written =
        write(peer->fd, peer->output.items + peer->sent_bytes, peer_backlog_bytes(peer));
    if (written < 0) {
        if (!may_retry())
            break_off(peer);
        return;
    }
    peer->sent_bytes += (size_t)written;
    peer->progress_ms = uv_now(peer->poll.loop);
    if (peer_backlog_bytes(peer) == 0) {
        release_output(peer);
        peer->drained = true;
    }
}

static bool wants_input(const Peer *peer) {
    return !peer->half_closed && framer_unscanned_bytes(&peer->framer) < READ_AHEAD_BYTES;
}

static void receive(Peer *peer) {
    char bytes[READ_BYTES];
    ssize_t size = read(peer->fd, bytes, sizeof bytes);
    peer->readable = false;
    peer->heard = true;
    if (size > 0)
        framer_feed(&peer->framer, bytes, (size_t)size);
    else if (size == 0)
        peer->half_closed = true;
    else if (!may_retry())
        break_off(peer);
}

/* A client that does not read gets no more answers, which bounds what is held for it. */
static bool may_answer(Peer *peer) {
    return !peer->broken && peer->output.count == 0 && !peer_find_call(peer, CALL_OPEN);
}

void free_handle_data(uv_handle_t *handle) {
    free(handle->data);
}

static void leave_queue(Peer *peer) {
    if (peer->queue)
        TAILQ_REMOVE(peer->queue, peer, in_waiting);
    peer->queue = nullptr;
}

static void close_peer(Peer *peer) {
    Peers *owner = peer->owner;
    peer->broken = peer->in_turn = true; /* so that hooks cannot queue it again */
    for (size_t i = 0; i < COUNT_OF(peer->calls); i++) {
        call_abandon(&peer->calls[i]);
        ARRAY_FREE(&peer->calls[i].opening);
    }
    leave_queue(peer);
    TAILQ_REMOVE(&owner->all, peer, in_all);
    owner->count--;
    release_output(peer);
    ARRAY_FREE(&peer->framer.input);
    uv_close((uv_handle_t *)&peer->poll, free_handle_data);
    close(peer->fd);
}

static void on_poll(uv_poll_t *poll, int status, int events);

static void update_poll(Peer *peer) {
    int events = (wants_input(peer) ? UV_READABLE : 0) | (peer->output.count ? UV_WRITABLE : 0);
    if (events != peer->polled_events)
        uv_poll_start(&peer->poll, events, on_poll);
    peer->polled_events = events;
}

/* At most one read and one request. Returns whether it ran out of requests. */
static bool serve(Peer *peer) {
    if (peer->readable && wants_input(peer))
        receive(peer);
    if (peer->output.count)
        flush(peer);
    Call *dismissed;
    while ((dismissed = peer_find_call(peer, CALL_DISMISSED)))
        call_abandon(dismissed);

    bool ran_out = false;
    if (may_answer(peer)) {
        Frame frame;
        ran_out = !framer_next(&peer->framer, peer->half_closed, &frame);
        if (!ran_out)
            call_begin(peer_find_call(peer, CALL_ENDED), &frame);
        framer_trim(&peer->framer);
    }
    if (peer->drained && peer->output.count == 0) {
        peer->drained = false;
        Call *stream = peer_find_call(peer, CALL_STREAMING);
        if (stream && stream->on_drain)
            stream->on_drain(stream->drain_context);
    }
    return ran_out;
}

static void take_turn(Peer *peer, uint64_t start_ns) {
    leave_queue(peer);
    peer->in_turn = true;
    bool ran_out = !peer->broken && serve(peer);
    peer->slow = uv_hrtime() - start_ns > QUICK_TURN_NS;
    bool has_dismissed = peer_find_call(peer, CALL_DISMISSED);
    bool may_end = peer->half_closed && may_answer(peer) && !peer_find_call(peer, CALL_STREAMING);
    if (peer->broken || (may_end && ran_out)) {
        close_peer(peer);
        return;
    }
    peer->in_turn = false;
    update_poll(peer);
    bool has_input = peer->half_closed || framer_unscanned_bytes(&peer->framer);
    if (has_dismissed || (has_input && !ran_out && may_answer(peer)))
        peer_ask_for_turn(peer);
}

static bool anyone_waits(const Peers *peers) {
    return !TAILQ_EMPTY(&peers->waiting_quick) || !TAILQ_EMPTY(&peers->waiting_slow);
}

static void give_turns(PeerList *queue, uint64_t for_ns) {
    uint64_t now_ns = uv_hrtime();
    for (uint64_t end_ns = now_ns + for_ns; !TAILQ_EMPTY(queue) && now_ns < end_ns;) {
        take_turn(TAILQ_FIRST(queue), now_ns);
        now_ns = uv_hrtime();
    }
}

static void on_turns(uv_idle_t *turns) {
    Peers *peers = turns->data;
    give_turns(&peers->waiting_quick, SLICE_NS / 2);
    give_turns(&peers->waiting_slow, SLICE_NS / 2);
    if (!anyone_waits(peers))
        uv_idle_stop(turns);
}

void peer_ask_for_turn(Peer *peer) {
    if (peer->queue || peer->in_turn)
        return;
    peer->queue = peer->slow ? &peer->owner->waiting_slow : &peer->owner->waiting_quick;
    TAILQ_INSERT_TAIL(peer->queue, peer, in_waiting);
    uv_idle_start(&peer->owner->turns, on_turns);
}

static void on_poll(uv_poll_t *poll, int status, int events) {
    Peer *peer = poll->data;
    if (status < 0)
        break_off(peer);
    if (events & UV_READABLE)
        peer->readable = true;
    uint64_t now_ns = uv_hrtime();
    if (!anyone_waits(peer->owner) && now_ns < uv_now(poll->loop) * NS_PER_MS + SLICE_NS)
        take_turn(peer, now_ns);
    else
        peer_ask_for_turn(peer);
}

/* Asks about writing alone: to a question about reading, macOS calls a half-close a hang-up too. */
static bool has_vanished(const Peer *peer) {
    struct pollfd probe = {.fd = peer->fd, .events = POLLOUT};
    return poll(&probe, 1, 0) == 1 && (probe.revents & (POLLHUP | POLLERR));
}

void peers_sweep(Peers *peers) {
    Peer *each;
    TAILQ_FOREACH(each, &peers->all, in_all) {
        if (each->queue)
            continue;
        if (each->polled_events == 0 && has_vanished(each))
            break_off(each);
        else if (each->heard)
            each->heard = false;
        else if (may_answer(each) && framer_notice_silence(&each->framer))
            peer_ask_for_turn(each);
    }
}

void peers_close_vanished(Peers *peers) {
    for (Peer *each = TAILQ_FIRST(&peers->all), *next; each; each = next) {
        next = TAILQ_NEXT(each, in_all);
        if (has_vanished(each))
            close_peer(each);
    }
}

void peers_add(Peers *peers, int fd) {
    Peer *peer = alloc_zeroed(1, sizeof *peer);
    if (uv_poll_init(peers->turns.loop, &peer->poll, fd) != 0) {
        free(peer);
        close(fd);
        return;
    }
    peer->poll.data = peer;
    peer->owner = peers;
    peer->fd = fd;
    for (size_t i = 0; i < COUNT_OF(peer->calls); i++)
        peer->calls[i].peer = peer;
    TAILQ_INSERT_TAIL(&peers->all, peer, in_all);
    peers->count++;
    update_poll(peer);
}

Peers *peers_create(uv_loop_t *loop, ServerHandler *handler, void *context) {
    Peers *peers = alloc_zeroed(1, sizeof *peers);
    uv_idle_init(loop, &peers->turns);
    peers->turns.data = peers;
    peers->handler = handler;
    peers->context = context;
    TAILQ_INIT(&peers->all);
    TAILQ_INIT(&peers->waiting_quick);
    TAILQ_INIT(&peers->waiting_slow);
    return peers;
}

void peers_destroy(Peers *peers) {
    while (!TAILQ_EMPTY(&peers->all))
        close_peer(TAILQ_FIRST(&peers->all));
    uv_close((uv_handle_t *)&peers->turns, free_handle_data);
}

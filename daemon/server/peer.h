/* The connected clients, who take turns. Private to this folder. */
#pragma once

#include <sys/queue.h>
#include <sys/uio.h>

#include "daemon/server/framer.h"
#include "daemon/server/server.h"

typedef struct Peer Peer;
typedef TAILQ_HEAD(PeerList, Peer) PeerList;

typedef struct {
    uv_idle_t turns; /* runs while anyone waits for a turn */
    ServerHandler *handler;
    void *context;
    PeerList all;
    /* Those whose last turn was long wait apart, so that no crowd of them holds up a quick poll. */
    PeerList waiting_quick, waiting_slow;
    size_t count;
    size_t pooled_bytes; /* in the backlogs that exceed MAX_BACKLOG_BYTES */
} Peers;

struct Call {
    Peer *peer;
    enum {
        CALL_ENDED,
        CALL_OPEN,
        CALL_STREAMING,
        CALL_DISMISSED, /* says no more, and is abandoned in the connection's next turn */
    } state;
    Buffer opening; /* of each reply, up to the end of the id */
    json_t *method, *params;
    CallHook *on_abandon, *on_drain;
    void *abandon_context, *drain_context;
};

struct Peer {
    uv_poll_t poll;
    Peers *owner;
    TAILQ_ENTRY(Peer) in_all, in_waiting;
    int fd;
    int polled_events;
    PeerList *queue; /* where it waits for a turn, if it does */
    bool in_turn, slow;
    bool readable, half_closed;
    bool heard;  /* since the last sweep */
    bool broken; /* closed in its next turn */
    bool drained;
    Framer framer;
    Buffer output;
    size_t sent_bytes; /* of `output` */
    uint64_t progress_ms;
    Call calls[2]; /* a stream, and the request being answered */
};

/* A close callback, for a handle whose `data` is the block that holds it. */
void free_handle_data(uv_handle_t *handle);

Peers *peers_create(uv_loop_t *loop, ServerHandler *handler, void *context);
/* Abandons every call. Frees as the loop runs out. */
void peers_destroy(Peers *peers);
/* Takes `fd`. */
void peers_add(Peers *peers, int fd);
/* Once in a while: finds what no event tells, such as a half-closed client that has gone. */
void peers_sweep(Peers *peers);
/* Closes those whose client has gone, without waiting for their turn. */
void peers_close_vanished(Peers *peers);

/* Writes what the kernel takes and holds the rest. Never calls back. */
void peer_send(Peer *peer, const struct iovec *pieces, int count);
size_t peer_backlog_bytes(const Peer *peer);
void peer_ask_for_turn(Peer *peer);
/* The call in that state, or nullptr. */
Call *peer_find_call(Peer *peer, unsigned state);

/* Answers a bad frame, and passes a good one to the handler. */
void call_begin(Call *call, const Frame *frame);
void call_abandon(Call *call);

/* One blocking connection to a daemon. It shares nothing, so each thread may have its own. */
#pragma once

#include "client/core/failure.h"
#include "client/core/waiting.h"
#include "common/buffer.h"
#include "common/socket_path.h"

constexpr int REPLY_TIMEOUT_MS = 30000;

/* A zeroed one is closed. */
typedef struct {
    bool is_open;
    int fd; /* to poll, once channel_receive has returned RECEIVE_TIMEOUT */
    Buffer input;
    size_t scanned; /* bytes of `input` that hold no newline */
} Channel;

typedef enum {
    RECEIVE_RESULT,
    RECEIVE_ERROR,       /* an error reply, or no JSON */
    RECEIVE_CLOSED,      /* the daemon has gone, and the connection is closed */
    RECEIVE_TIMEOUT,     /* the deadline passed */
    RECEIVE_INTERRUPTED, /* see waiting_catch_interrupts */
} ReceiveStatus;

/* Refuses another user's socket. While a daemon holds the lock but does not accept (it is starting,
 * or its backlog is full), tries again for some seconds. Fails with EXIT_NO_DAEMON if none is
 * there.
 */
bool channel_open(Channel *channel, const SocketPath *socket_path, Failure *failure);
void channel_close(Channel *channel);

/* Borrows `params`, which may be nullptr. If the daemon has gone, the next receive tells. */
void channel_send(Channel *channel, const char *method, const json_t *params);
/* With RECEIVE_RESULT, `result` is a new reference; with any other status `failure` is set.
 * A deadline in the past takes what has already come. */
ReceiveStatus channel_receive(Channel *channel, int64_t deadline_ms, json_t **result,
                              Failure *failure);
/* Sends and receives. Returns a new reference, or nullptr. If no reply came, the connection is
 * closed, since a late one would be taken for the next. */
json_t *channel_call(Channel *channel, const char *method, const json_t *params, int timeout_ms,
                     Failure *failure);

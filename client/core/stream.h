/* A method that goes on replying, on a connection of its own, across restarts of the daemon. */
#pragma once

#include "client/core/session.h"

typedef struct {
    Session *session;
    const char *method;
    json_t *params;
    Channel channel; /* closed while the daemon is away */
    bool quiet;      /* set it to report STREAM_LOST and STREAM_RESUMED yourself */
    bool replay_done;
    int64_t check_at_ms; /* when next to look for the daemon, or for the end of the recording */
} Stream;

typedef enum {
    STREAM_RESULT,
    STREAM_TIMEOUT,     /* the deadline passed */
    STREAM_LOST,        /* the daemon has gone; keep calling to wait for the next one */
    STREAM_RESUMED,     /* a daemon is back, with a new history and `seq` */
    STREAM_ENDED,       /* --replay has played to its end, and every reply has been taken */
    STREAM_INTERRUPTED, /* see waiting_catch_interrupts */
    STREAM_FAILED,      /* see session_fail */
} StreamEvent;

/* Takes `params`. Call stream_close whatever this returns. */
bool stream_open(Stream *stream, Session *session, const char *method, json_t *params);
void stream_close(Stream *stream);

/* With STREAM_RESULT, `result` is a new reference, else nullptr. To wait for other input too, call
 * with a deadline of 0 until STREAM_TIMEOUT, then poll stream_fd for at most STREAM_CHECK_MS. */
StreamEvent stream_next(Stream *stream, int64_t deadline_ms, json_t **result);

constexpr int STREAM_CHECK_MS = 250;

/* While the daemon is away this is -1, which poll ignores. */
int stream_fd(const Stream *stream);

/* One request, from its arrival to its reply. A method may end it at once or later; the
 * connection's next request waits for that. None of these functions calls back before it returns.
 */
#pragma once

#include <jansson.h>

#include "common/alloc.h"

typedef struct Call Call;

constexpr int MAX_REPLY_BYTES = 8 << 20; /* a longer one becomes `too_large` */
constexpr int MAX_BACKLOG_BYTES =
    160 << 10; /* a stream must skip or fail while its backlog is longer */
constexpr int MAX_POOLED_BYTES =
    32 << 20; /* for all longer backlogs; then the longest stalled is dropped */

typedef enum {
    ERROR_PARSE,
    ERROR_INVALID_REQUEST,
    ERROR_UNKNOWN_METHOD,
    ERROR_INVALID_PARAMS,
    ERROR_NOT_FOUND,
    ERROR_UNAVAILABLE,
    ERROR_TOO_LARGE,
    ERROR_BUSY,
} ErrorCode;

/* Encoded JSON, in two pieces so that a fresh head can go before a cached body. Borrowed. */
typedef struct {
    const char *head;
    size_t head_bytes;
    const char *body;
    size_t body_bytes;
} Encoded;

/* Each of these three ends the call, which must not be used again. */
void call_reply(Call *call, json_t *result); /* takes the reference */
void call_reply_encoded(Call *call, Encoded result);
[[gnu::format(printf, 3, 4)]]
void call_fail(Call *call, ErrorCode code, const char *format, ...);

typedef void CallHook(void *context);

/* For a call that outlives its handler. If the client or the server goes first, the hook runs and
 * the call has ended. */
void call_on_abandon(Call *call, CallHook *hook, void *context);

/* Sends one of many replies. With the first, the call becomes the connection's stream: later
 * requests go on, and an earlier stream is abandoned. It lasts until it is failed or abandoned. */
void call_stream(Call *call, Encoded result);
/* Bytes written for this client that the kernel has not taken yet. */
size_t call_backlog_bytes(const Call *call);
/* Runs each time that a stream's backlog has drained. */
void call_on_drain(Call *call, CallHook *hook, void *context);

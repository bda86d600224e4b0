/* A command's daemon: the user's own, a private one, or one that plays --replay.
 *
 *     json_t *result = session_ask(session, "summary");
 *     if (!result)
 *         return session_fail(session);
 */
#pragma once

#include "client/core/channel.h"
#include "client/core/invocation.h"
#include "client/core/private_daemon.h"

struct Session {
    const Invocation *invocation;
    Failure failure; /* of the last call that failed */

    /* A command may change these before the first call: */
    bool may_start_daemon;        /* from Command.about_present */
    const char *private_interval; /* from Command.private_interval */
    int timeout_ms;               /* for each reply */

    /* Set by session_open: */
    bool is_open;
    bool is_replay;         /* --replay was given */
    SocketPath socket_path; /* for connections of your own */
    PrivateDaemon private_daemon;
    Channel channel;
};

void session_init(Session *session, const Invocation *invocation);
void session_finish(Session *session);

/* Finds or starts the daemon, which the first call also does. Without --speed, it returns when a
 * recording has been played to its end. Call it early if stderr is about to be out of sight. */
bool session_open(Session *session);

/* Takes `params`, which may be nullptr. Returns the result as a new reference, or nullptr. If the
 * daemon has restarted since the last call, this one goes to the new daemon. */
json_t *session_call(Session *session, const char *method, json_t *params);

/* A new object of the flags that are params, or nullptr. Clock times and dates become Unix seconds
 * here, since the daemon's time zone may not be the user's. */
json_t *session_params(Session *session);
/* Calls with session_params. */
json_t *session_ask(Session *session, const char *method);

/* Says why the last call failed, and returns the exit status. */
int session_fail(const Session *session);

/* Whether --replay has no more to play. It fails if the recording broke off. */
bool session_replay_is_done(Session *session, bool *done);

/* A gpuprocd that lasts as long as this program, however that ends. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "client/core/failure.h"
#include "common/socket_path.h"

/* A zeroed one is not running. */
typedef struct {
    pid_t pid;       /* 0 once it has ended */
    bool started;    /* there is something for private_daemon_stop to do */
    bool misused;    /* it ended over a flag */
    int lifeline_fd; /* the daemon ends when this closes */
    FILE *log;       /* its stderr */
    char folder[SOCKET_PATH_BYTES];
    SocketPath socket_path;
} PrivateDaemon;

/* Returns once it listens. `flags` ends with nullptr. Call private_daemon_stop whatever this
 * returns.
 */
bool private_daemon_start(PrivateDaemon *daemon, const char *const *flags, Failure *failure);
/* For when it has stopped answering: once it has ended, the failure becomes what it said. */
void private_daemon_explain_end(PrivateDaemon *daemon, Failure *failure);
/* Says what it has said since the last call, such as a recording's warnings. */
void private_daemon_relay(PrivateDaemon *daemon);
void private_daemon_discard_log(PrivateDaemon *daemon);
void private_daemon_stop(PrivateDaemon *daemon);

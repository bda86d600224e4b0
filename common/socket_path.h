/* Where the socket is, and the lock file beside it that tells whether a daemon owns it. */
#pragma once

#include "common/problem.h"

constexpr int SOCKET_PATH_BYTES = 104; /* sun_path on macOS, the smaller of the two systems */

typedef struct {
    char path[SOCKET_PATH_BYTES];
    char lock_path[SOCKET_PATH_BYTES + 8];
    bool named; /* by --socket or GPUPROC_SOCKET, so not the default */
} SocketPath;

/* `flag` is the value of --socket, or nullptr. Creates nothing. */
bool socket_path_resolve(SocketPath *socket_path, const char *flag, Problem *problem);
/* A daemon holds flock(LOCK_EX) on `lock_path`. This takes a shared lock for an instant, so a
 * starting daemon must try again briefly before it concludes that another one runs. */
bool socket_path_is_locked(const SocketPath *socket_path);

/* $HOME if it is an absolute path, else the account's home folder, else nullptr. */
const char *socket_path_home();
/* The default socket's folder, relative to the home folder. Each platform's file defines it. */
extern const char SOCKET_FOLDER_IN_HOME[];

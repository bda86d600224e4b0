/* One of the two programs that launchd keeps running, as a LaunchAgent or, `at_boot`, a
 * LaunchDaemon. */
#pragma once

#include <jansson.h>

#include "client/service/launchctl.h"
#include "common/socket_path.h"

typedef enum { ROLE_DAEMON, ROLE_SERVE } Role;

typedef struct {
    const Owner *owner;
    Role role;
    bool at_boot;
    char label[64];
    Path plist_path;
} Agent;

Agent agent_named(const Owner *owner, Role role, bool at_boot);
const char *agent_title(const Agent *agent);
Standing agent_standing(const Agent *agent);
/* Whether it has a plist or is loaded. */
bool agent_is_present(const Agent *agent);
/* The one that is present, at boot or else at login. */
bool agent_find(const Owner *owner, Role role, Agent *agent);
/* What its plist gives for a flag. */
bool agent_argument(const Agent *agent, const char *flag, Path *value);
/* The socket that its plist names. */
bool agent_socket(const Agent *agent, SocketPath *socket_path);

/* Writes the plist and loads it. */
bool agent_add(const Agent *agent, const char *plist, Failure *failure);
bool agent_remove(const Agent *agent, Failure *failure);

/* Makes the log, which launchd must be able to open, readable by the owner alone. */
bool agent_prepare_log(const Owner *owner, Failure *failure);
/* The result of the daemon's `status` as a new reference, or nullptr. */
json_t *agent_ask_daemon(const SocketPath *socket_path);
/* Its pid in such a result; 0 for nullptr. */
json_int_t agent_daemon_pid(const json_t *status);
/* Whether such a result is from another release than this program. */
bool agent_daemon_is_outdated(const json_t *status);
/* Waits for a daemon other than `old_pid` to answer. That is 0 for one that has just been loaded,
 * and -1 for a restart where none answered. */
bool agent_await_daemon(const Agent *agent, const SocketPath *socket_path, json_int_t old_pid,
                        Failure *failure);
/* Removes what a daemon that was killed, and `serve`, left beside a socket that none now holds. */
void agent_sweep(const SocketPath *socket_path);

/* Whether `brew services` runs the daemon, or will at the next login or boot. */
bool agent_is_homebrews(const Owner *owner);

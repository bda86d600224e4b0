#include "client/service/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/core/channel.h"
#include "client/service/plist.h"

constexpr int STATUS_TIMEOUT_MS = 5000;

static Path plist_path(const Owner *owner, bool at_boot, const char *label) {
    return at_boot ? path_format("%s/Library/LaunchDaemons/%s.plist", owner->host.volume, label)
                   : path_format("%s/Library/LaunchAgents/%s.plist", owner->home.text, label);
}

Agent agent_named(const Owner *owner, Role role, bool at_boot) {
    Agent agent = {.owner = owner, .role = role, .at_boot = at_boot};
    const char *name = role == ROLE_DAEMON ? "local.gpuproc.daemon" : "local.gpuproc.serve";
    if (at_boot) /* All users share the system domain. */
        snprintf(agent.label, sizeof agent.label, "%s.%u", name, (unsigned)owner->uid);
    else
        snprintf(agent.label, sizeof agent.label, "%s", name);
    agent.plist_path = plist_path(owner, at_boot, agent.label);
    return agent;
}

const char *agent_title(const Agent *agent) {
    return agent->role == ROLE_DAEMON ? "gpuprocd" : "gpuprocctl serve";
}

Standing agent_standing(const Agent *agent) {
    return launchctl_find(agent->owner, agent->at_boot, agent->label);
}

static bool is_present(const Owner *owner, bool at_boot, const char *label) {
    return file_exists(plist_path(owner, at_boot, label).text) ||
           launchctl_find(owner, at_boot, label).is_loaded;
}

bool agent_is_present(const Agent *agent) {
    return is_present(agent->owner, agent->at_boot, agent->label);
}

bool agent_find(const Owner *owner, Role role, Agent *agent) {
    *agent = agent_named(owner, role, true);
    if (agent_is_present(agent))
        return true;
    *agent = agent_named(owner, role, false);
    return agent_is_present(agent);
}

bool agent_is_homebrews(const Owner *owner) {
    static const char *const labels[] = {"sh.brew.gpuproc", "homebrew.mxcl.gpuproc"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (is_present(owner, false, labels[i]) || is_present(owner, true, labels[i]))
            return true;
    return false;
}

bool agent_argument(const Agent *agent, const char *flag, Path *value) {
    char *plist = file_read(agent->plist_path.text);
    bool found = plist && plist_find_argument(plist, flag, value);
    free(plist);
    return found;
}

bool agent_socket(const Agent *agent, SocketPath *socket_path) {
    Path path;
    return agent_argument(agent, "--socket", &path) &&
           socket_path_resolve(socket_path, path.text, &(Problem){});
}

/* Writes the plist or, given nullptr, removes it. */
static bool set_plist(const Agent *agent, const char *plist, Failure *failure) {
    const char *path = agent->plist_path.text;
    if (agent->at_boot)
        owner_raise(agent->owner);
    bool set = plist ? file_make_folders(path, 0755, failure) && file_replace(path, plist, failure)
                     : file_remove(path, failure);
    if (agent->at_boot)
        owner_lower(agent->owner);
    return set;
}

bool agent_add(const Agent *agent, const char *plist, Failure *failure) {
    return set_plist(agent, plist, failure) &&
           launchctl_load(agent->owner, agent->at_boot, agent->label, agent->plist_path.text,
                          failure);
}

bool agent_remove(const Agent *agent, Failure *failure) {
    return launchctl_unload(agent->owner, agent->at_boot, agent->label, failure) &&
           set_plist(agent, nullptr, failure);
}

bool agent_prepare_log(const Owner *owner, Failure *failure) {
    Path log = owner_log_path(owner);
    if (!file_make_folders(log.text, 0700, failure))
        return false;
    int fd = open(log.text, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0600);
    if (fd < 0)
        return failure_set(failure, EXIT_FAILED, "cannot open the log %s: %s", log.text,
                           strerror(errno));
    close(fd);
    return true;
}

json_t *agent_ask_daemon(const SocketPath *socket_path) {
    Channel channel = {};
    Failure failure;
    json_t *status = channel_open(&channel, socket_path, &failure)
                         ? channel_call(&channel, "status", nullptr, STATUS_TIMEOUT_MS, &failure)
                         : nullptr;
    channel_close(&channel);
    return status;
}

json_int_t agent_daemon_pid(const json_t *status) {
    return json_integer_value(json_object_get(json_object_get(status, "daemon"), "pid"));
}

bool agent_daemon_is_outdated(const json_t *status) {
    const char *version = json_string_value(json_object_get(status, "version"));
    return !version || strcmp(version, GPUPROC_VERSION) != 0;
}

static bool explain_silence(const Agent *agent, const Standing *standing, Failure *failure) {
    failure_set(failure, EXIT_FAILED, "gpuprocd did not start (%s)",
                standing->failure[0] ? standing->failure : "it does not answer");
    char *log = file_read(owner_log_path(agent->owner).text);
    if (log && *log) {
        log[strlen(log) - 1] = '\0';
        const char *last_break = strrchr(log, '\n');
        failure_set(failure, EXIT_FAILED, "%s; its log ends \"%s\"", failure->problem.text,
                    last_break ? last_break + 1 : log);
    }
    free(log);
    return false;
}

bool agent_await_daemon(const Agent *agent, const SocketPath *socket_path, json_int_t old_pid,
                        Failure *failure) {
    int64_t deadline_ms = waiting_now_ms() + agent->owner->host.patience_ms;
    for (;;) {
        json_t *status = agent_ask_daemon(socket_path);
        json_int_t pid = agent_daemon_pid(status);
        json_decref(status);
        if (pid && pid != old_pid)
            return true;
        /* In a restart, the last exit may be the old daemon's. */
        Standing standing = agent_standing(agent);
        if ((standing.failure[0] && old_pid == 0) || waiting_now_ms() >= deadline_ms)
            return explain_silence(agent, &standing, failure);
        waiting_pause(LAUNCHCTL_RETRY_MS);
    }
}

void agent_sweep(const SocketPath *socket_path) {
    if (socket_path_is_locked(socket_path))
        return;
    struct stat file;
    if (lstat(socket_path->path, &file) == 0 && S_ISSOCK(file.st_mode))
        unlink(socket_path->path);
    if (lstat(socket_path->lock_path, &file) == 0 && file.st_size == 0)
        unlink(socket_path->lock_path);
    unlink(path_format("%s.token", socket_path->path).text);
}

#include "client/service/upkeep.h"

#include <unistd.h>

#include "client/service/report.h"

typedef struct {
    Agent daemon, serve;
    bool has_daemon, has_serve;
    SocketPath socket_path;
    bool socket_is_ours; /* and not whatever GPUPROC_SOCKET names */
} Installation;

static bool survey(Installation *found, const Owner *owner, bool to_change, Failure *failure) {
    found->has_daemon = agent_find(owner, ROLE_DAEMON, &found->daemon);
    found->has_serve = agent_find(owner, ROLE_SERVE, &found->serve);
    if (to_change && (found->daemon.at_boot || found->serve.at_boot) && !owner->with_sudo)
        return failure_set(failure, EXIT_FAILED,
                           "the service is installed to start at boot: run this again with sudo");
    failure->status = EXIT_FAILED;
    bool from_plist = agent_socket(&found->daemon, &found->socket_path);
    if (!from_plist && !socket_path_resolve(&found->socket_path, nullptr, &failure->problem))
        return false;
    found->socket_is_ours = from_plist || !found->socket_path.named;
    return true;
}

int upkeep_status(const Owner *owner) {
    Installation found;
    Failure failure;
    if (!survey(&found, owner, false, &failure))
        return failure_report(&failure);
    bool runs = false;
    if (found.has_daemon) {
        runs = report_agent(&found.daemon, &found.socket_path);
    } else if (agent_is_homebrews(owner)) {
        runs = socket_path_is_locked(&found.socket_path);
        report_line("gpuprocd is left to `brew services`, and is %s.",
                    runs ? "running" : "not running");
    } else {
        report_line("The service is not installed: `gpuprocctl service install` does that.");
        if (socket_path_is_locked(&found.socket_path))
            report_line("A gpuprocd that was started some other way holds %s.",
                        found.socket_path.path);
    }
    bool serve_is_well = !found.has_serve || report_agent(&found.serve, nullptr);
    return !runs ? EXIT_NO_DAEMON : serve_is_well ? EXIT_DONE : EXIT_FAILED;
}

static bool restart(const Agent *agent, Failure *failure) {
    return launchctl_restart(agent->owner, agent->at_boot, agent->label, agent->plist_path.text,
                             failure);
}

int upkeep_restart(const Owner *owner) {
    Installation found;
    Failure failure;
    if (!survey(&found, owner, true, &failure))
        return failure_report(&failure);
    if (!found.has_daemon)
        return fail(EXIT_FAILED, "the service is not installed: run `%s`",
                    agent_is_homebrews(owner) ? "brew services restart gpuproc"
                                              : "gpuprocctl service install");
    json_t *before = agent_ask_daemon(&found.socket_path);
    json_int_t old_pid = agent_daemon_pid(before);
    json_decref(before);
    if (!agent_prepare_log(owner, &failure) || !restart(&found.daemon, &failure) ||
        !agent_await_daemon(&found.daemon, &found.socket_path, old_pid ? old_pid : -1, &failure) ||
        (found.has_serve && !restart(&found.serve, &failure)))
        return failure_report(&failure);
    report_line("Restarted gpuprocd%s; the history starts anew.",
                found.has_serve ? " and gpuprocctl serve" : "");
    report_agent(&found.daemon, &found.socket_path);
    return EXIT_DONE;
}

/* In both places, should something have put it in both. */
static bool remove_role(const Owner *owner, Role role, Failure *failure) {
    for (int at_boot = 0; at_boot <= 1; at_boot++) {
        Agent agent = agent_named(owner, role, at_boot);
        if (!agent_is_present(&agent))
            continue;
        if (!agent_remove(&agent, failure))
            return false;
        report_line("Stopped %s, and removed %s.", agent_title(&agent), agent.plist_path.text);
    }
    return true;
}

int upkeep_uninstall(const Owner *owner) {
    Installation found;
    Failure failure;
    if (!survey(&found, owner, true, &failure) || !remove_role(owner, ROLE_SERVE, &failure) ||
        !remove_role(owner, ROLE_DAEMON, &failure) ||
        !file_remove(owner_log_path(owner).text, &failure))
        return failure_report(&failure);
    if (found.socket_is_ours)
        agent_sweep(&found.socket_path);
    rmdir(path_format("%s/%s", owner->home.text, SOCKET_FOLDER_IN_HOME).text);
    if (!found.has_daemon && !found.has_serve)
        report_line("The service was not installed.");
    if (agent_is_homebrews(owner))
        report_line("`brew services` runs gpuprocd: `brew services stop gpuproc` ends that.");
    return EXIT_DONE;
}

#include "client/service/install.h"

#include <string.h>
#include <sys/stat.h>

#include "client/core/waiting.h"
#include "client/service/report.h"

/* `serve` fails at once or not at all, so it is watched for this share of the host's patience. */
constexpr int SERVE_WATCH_DIVISOR = 20;

/* One role's way from what is there to what is wanted. */
typedef struct {
    Agent old, wanted;
    bool had_one;
    char *old_plist, *wanted_plist; /* either may be nullptr */
} Change;

static bool change_init(Change *change, const Plan *plan, Role role, Failure *failure) {
    change->wanted = agent_named(plan->owner, role, plan->at_boot);
    change->had_one = agent_find(plan->owner, role, &change->old);
    change->old_plist = file_read(change->old.plist_path.text);
    if (change->old.at_boot && !plan->owner->with_sudo)
        return failure_set(failure, EXIT_FAILED,
                           "%s is installed to start at boot, so changing it needs sudo",
                           agent_title(&change->old));
    if (role == ROLE_SERVE && !plan->serves)
        return true;
    change->wanted_plist = plan_plist(plan, role, failure);
    return change->wanted_plist != nullptr;
}

static void change_finish(Change *change) {
    free(change->old_plist);
    free(change->wanted_plist);
}

static bool is_up(const Agent *agent) {
    Standing standing = agent_standing(agent);
    return standing.is_loaded && !standing.failure[0];
}

static bool is_as_wanted(const Change *change) {
    return change->old_plist && strcmp(change->old_plist, change->wanted_plist) == 0 &&
           is_up(&change->old);
}

static bool watch_serve(const Plan *plan, const Agent *agent, Failure *failure) {
    int64_t until_ms = waiting_now_ms() + plan->owner->host.patience_ms / SERVE_WATCH_DIVISOR;
    do {
        waiting_pause(LAUNCHCTL_RETRY_MS);
        Standing standing = agent_standing(agent);
        if (standing.failure[0])
            return failure_set(failure, EXIT_FAILED,
                               "gpuprocctl serve did not start (%s); to see why, run: %s",
                               standing.failure, report_command_line(plan->serve_words).text);
    } while (waiting_now_ms() < until_ms);
    return true;
}

static bool await_start(const Plan *plan, const Agent *agent, Failure *failure) {
    return agent->role == ROLE_DAEMON ? agent_await_daemon(agent, &plan->socket_path, 0, failure)
                                      : watch_serve(plan, agent, failure);
}

/* Left loaded, one that cannot start would be tried every ten seconds for ever. */
static void undo(const Change *change) {
    Failure failure;
    if (!agent_remove(&change->wanted, &failure) ||
        (change->old_plist && !agent_add(&change->old, change->old_plist, &failure)))
        say("cannot undo the installation: %s", failure.problem.text);
    else if (change->old_plist)
        say("put back the earlier settings of %s", agent_title(&change->old));
}

static bool apply(const Plan *plan, const Change *change, Failure *failure) {
    if (change->had_one && !agent_remove(&change->old, failure))
        return false;
    if (agent_add(&change->wanted, change->wanted_plist, failure) &&
        await_start(plan, &change->wanted, failure))
        return true;
    undo(change);
    return false;
}

static bool share_a_lock(const SocketPath *one, const SocketPath *other) {
    struct stat first, second;
    return stat(one->lock_path, &first) == 0 && stat(other->lock_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool daemon_is_current(const Plan *plan) {
    json_t *status = agent_ask_daemon(&plan->socket_path);
    bool current = !agent_daemon_is_outdated(status);
    json_decref(status);
    return current;
}

static bool install_daemon(const Plan *plan, const Change *change, bool *replaced,
                           Failure *failure) {
    if (is_as_wanted(change) && daemon_is_current(plan)) {
        report_line("gpuprocd is installed with these settings already, and keeps its history.");
        return true;
    }
    /* If the plist has been deleted, the planned socket is the best guess. */
    SocketPath old_socket;
    if (!agent_socket(&change->old, &old_socket))
        old_socket = plan->socket_path;
    bool was_up = is_up(&change->old);
    if (socket_path_is_locked(&plan->socket_path) &&
        !(was_up && share_a_lock(&old_socket, &plan->socket_path)))
        return failure_set(failure, EXIT_FAILED,
                           "a gpuprocd that is not this service's holds %s: stop it first",
                           plan->socket_path.path);
    if (!agent_prepare_log(plan->owner, failure) || !apply(plan, change, failure))
        return false;
    if (!share_a_lock(&old_socket, &plan->socket_path))
        agent_sweep(&old_socket);
    report_line("%s",
                was_up ? "Replaced gpuprocd; its history starts anew." : "Installed gpuprocd.");
    *replaced = true;
    return true;
}

static bool install_serve(const Plan *plan, const Change *change, bool daemon_is_new,
                          Failure *failure) {
    if (plan->serves)
        return (!daemon_is_new && is_as_wanted(change)) || apply(plan, change, failure);
    if (!change->had_one)
        return true;
    if (!agent_remove(&change->old, failure))
        return false;
    report_line("Removed gpuprocctl serve, since --serve was not given.");
    return true;
}

static void report_outcome(const Plan *plan, const Change *daemon, const Change *serve) {
    report_agent(&daemon->wanted, &plan->socket_path);
    if (plan->serves)
        report_agent(&serve->wanted, nullptr);
    if (plan->socket_path.named)
        report_line("Other commands find this socket through --socket or GPUPROC_SOCKET.");
    if (!plan->at_boot && !launchctl_has_graphical_login(plan->owner))
        report_line(
            "You are not logged in at this Mac's screen, so after a reboot it may not start "
            "until you log in. `sudo gpuprocctl service install --at-boot` needs no login.");
}

bool install_plan(const Plan *plan, Failure *failure) {
    if (agent_is_homebrews(plan->owner))
        return failure_set(failure, EXIT_FAILED,
                           "`brew services` runs gpuprocd already: keep that, or run "
                           "`brew services stop gpuproc` first");
    if (plan->at_boot && !plan->owner->with_sudo)
        return failure_set(failure, EXIT_FAILED,
                           "--at-boot writes to /Library/LaunchDaemons: run this again with sudo. "
                           "The daemon will still run as %s",
                           plan->owner->name);
    Change daemon = {}, serve = {};
    bool daemon_is_new = false;
    bool installed = change_init(&daemon, plan, ROLE_DAEMON, failure) &&
                     change_init(&serve, plan, ROLE_SERVE, failure) &&
                     install_daemon(plan, &daemon, &daemon_is_new, failure) &&
                     install_serve(plan, &serve, daemon_is_new, failure);
    if (installed)
        report_outcome(plan, &daemon, &serve);
    change_finish(&daemon);
    change_finish(&serve);
    return installed;
}

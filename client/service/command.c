#include <signal.h>

#include "client/core/flags.h"
#include "client/service/install.h"
#include "client/service/report.h"
#include "client/service/upkeep.h"

static bool begin(Owner *owner, const Invocation *invocation, Failure *failure) {
    if (invocation_has(invocation, &flag_replay))
        return failure_set(failure, EXIT_USAGE, "the service records this machine, not --replay");
    signal(SIGCHLD, SIG_DFL); /* If it came ignored, launchctl's exit statuses would be lost. */
    return owner_assume(owner, failure);
}

static int advise_without_launchd(const Plan *plan) {
    say("this system has no launchd. Keep this running instead, with `systemd-run --user` for "
        "example:");
    report_line("%s", report_command_line(plan->daemon_words).text);
    if (plan->serves)
        report_line("%s", report_command_line(plan->serve_words).text);
    return EXIT_FAILED;
}

static int run_install(const Invocation *invocation, Session *) {
    Owner owner = {};
    Plan plan;
    Failure failure;
    if (!begin(&owner, invocation, &failure) || !plan_make(&plan, &owner, invocation, &failure))
        return failure_report(&failure);
    if (!owner.host.has_launchd)
        return advise_without_launchd(&plan);
    if (!launchctl_check(&owner, &failure) || !install_plan(&plan, &failure))
        return failure_report(&failure);
    return EXIT_DONE;
}

static int run_plist(const Invocation *invocation, Session *) {
    Owner owner = {};
    Plan plan;
    Failure failure;
    if (!begin(&owner, invocation, &failure) || !plan_make(&plan, &owner, invocation, &failure))
        return failure_report(&failure);
    char *plist = plan_plist(&plan, plan.serves ? ROLE_SERVE : ROLE_DAEMON, &failure);
    if (!plist)
        return failure_report(&failure);
    fputs(plist, stdout);
    free(plist);
    return EXIT_DONE;
}

static int run_upkeep(const Invocation *invocation, int (*upkeep)(const Owner *)) {
    Owner owner = {};
    Failure failure;
    if (!begin(&owner, invocation, &failure))
        return failure_report(&failure);
    if (!owner.host.has_launchd)
        return fail(EXIT_FAILED, "this system has no launchd, and so no service; "
                                 "`gpuprocctl status` tells whether a daemon runs");
    return launchctl_check(&owner, &failure) ? upkeep(&owner) : failure_report(&failure);
}

static int run_uninstall(const Invocation *invocation, Session *) {
    return run_upkeep(invocation, upkeep_uninstall);
}

static int run_restart(const Invocation *invocation, Session *) {
    return run_upkeep(invocation, upkeep_restart);
}

static int run_status(const Invocation *invocation, Session *) {
    return run_upkeep(invocation, upkeep_status);
}

static const Flag *const plan_flags[] = {
    &flag_service_interval, &flag_service_scope,  &flag_service_at_boot,
    &flag_service_serve,    &flag_service_listen, nullptr,
};

static const Command install = {
    .name = "install",
    .summary = "Start the daemon now, and at every login",
    .description =
        "Writes a LaunchAgent, loads it, and waits until the daemon answers. --socket is passed on "
        "to the daemon.\n"
        "The flags replace those of an earlier install. With the same flags and version, the "
        "daemon is left running and keeps its history.",
    .flags = plan_flags,
    .examples = EXAMPLES({"gpuprocctl service install", "Keep a history from now on"},
                         {"sudo gpuprocctl service install --at-boot --serve",
                          "For a server where nobody logs in, with the dashboard"}),
    .run = run_install,
};

static const Command uninstall = {
    .name = "uninstall",
    .summary = "Stop the daemon, and remove the service's files",
    .description =
        "Removes the plists, the log, the socket and the dashboard's token. The programs "
        "stay.",
    .examples = EXAMPLES({"gpuprocctl service uninstall", "Undo `service install`"}),
    .run = run_uninstall,
};

static const Command restart = {
    .name = "restart",
    .summary = "Start the daemon afresh, with an empty history",
    .examples = EXAMPLES({"gpuprocctl service restart", "Change over after an upgrade"}),
    .run = run_restart,
};

static const Command status = {
    .name = "status",
    .summary = "Tell whether the service runs, and where its files are",
    .description = "Exits 0 if all that is installed runs, 3 if the daemon does not, and 1 if only "
                   "`serve` does not.",
    .examples = EXAMPLES({"gpuprocctl service status", "Whether launchd runs the daemon"}),
    .run = run_status,
};

static const Command plist = {
    .name = "plist",
    .summary = "Print the property list that install would write",
    .description = "Works on any system, and changes nothing. With --serve it prints the second "
                   "agent's.",
    .flags = plan_flags,
    .examples = EXAMPLES({"gpuprocctl service plist --interval 2s", "To install by other means"}),
    .run = run_plist,
};

const Command command_service = {
    .name = "service",
    .group = GROUP_UPKEEP,
    .summary = "Have launchd keep the daemon running",
    .subcommands = SUBCOMMANDS(&install, &uninstall, &restart, &status, &plist),
};

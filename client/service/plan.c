#include "client/service/plan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/private_daemon.h"
#include "client/core/sibling.h"
#include "client/service/plist.h"
#include "common/text.h"

const Flag flag_service_interval = {
    .name = "interval",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "Time between the daemon's samples (default: 1s)",
};
const Flag flag_service_scope = {
    .name = "scope",
    .value = {.kind = VALUE_CHOICE, .name = "gpu|all", .choices = CHOICES("gpu", "all")},
    .help = "Track the processes that use the GPU (the default), or all",
};
const Flag flag_service_at_boot = {
    .name = "at-boot",
    .help = "Start at boot, with nobody logged in, and still as you; installing needs sudo",
};
const Flag flag_service_serve = {
    .name = "serve",
    .help = "Keep `gpuprocctl serve` running, as a second agent",
};
const Flag flag_service_listen = {
    .name = "listen",
    .value = {.kind = VALUE_TEXT, .name = "ADDRESS"},
    .help = "Where --serve listens (default: as for `gpuprocctl serve`)",
};

/* An upgrade deletes PREFIX/Cellar/NAME/VERSION, and points PREFIX/opt/NAME at the new one. */
static Path outlast_upgrades(const char *path) {
    for (const char *cellar = path; (cellar = strstr(cellar, "/Cellar/")); cellar++) {
        const char *name = cellar + strlen("/Cellar/");
        const char *version = strchr(name, '/');
        const char *rest = version ? strchr(version + 1, '/') : nullptr;
        if (!rest)
            break;
        Path lasting = path_format("%.*s/opt/%.*s%s", (int)(cellar - path), path,
                                   (int)(version - name), name, rest);
        if (file_exists(lasting.text))
            return lasting;
    }
    return path_format("%s", path);
}

static bool find_program(const char *name, Path *program, Failure *failure) {
    char path[PATH_MAX];
    failure->status = EXIT_FAILED;
    if (!sibling_find(name, path, &failure->problem))
        return false;
    *program = outlast_upgrades(path);
    return true;
}

/* launchd starts programs in /, and expands nothing. */
static bool place_socket(Plan *plan, const char *flag, Failure *failure) {
    failure->status = EXIT_USAGE;
    if (!socket_path_resolve(&plan->socket_path, flag, &failure->problem))
        return false;
    const char *path = plan->socket_path.path;
    if (path[0] == '/')
        return true;
    Path folder = plan->owner->home;
    if (!text_skip(&path, "~/") && !getcwd(folder.text, sizeof folder.text))
        return failure_set(failure, EXIT_FAILED, "cannot tell the current folder: %s",
                           strerror(errno));
    return socket_path_resolve(&plan->socket_path, path_format("%s/%s", folder.text, path).text,
                               &failure->problem);
}

static void add_words(const char **words, const char *first, const char *second) {
    while (*words)
        words++;
    words[0] = first;
    words[1] = second;
}

static void pass_on(const char **words, const char *flag, const char *value) {
    if (value)
        add_words(words, flag, value);
}

static bool plan_serve(Plan *plan, const Invocation *invocation, Failure *failure) {
    const Command *serve = command_find(invocation->table, "serve");
    Path helper;
    if (!serve)
        return failure_set(failure, EXIT_FAILED, "--serve: this gpuprocctl has no `serve`");
    if (serve->program && !find_program(serve->program, &helper, failure))
        return failure_set(failure, EXIT_FAILED, "--serve: %s; building it needs %s",
                           failure->problem.text, serve->program_needs);
    add_words(plan->serve_words, plan->client_program.text, "serve");
    pass_on(plan->serve_words, "--socket", plan->socket_path.path);
    pass_on(plan->serve_words, "--listen", invocation_text(invocation, &flag_service_listen));
    return find_program("gpuprocctl", &plan->client_program, failure);
}

/* The daemon alone knows its limits, so a short-lived one is given the flags. */
static bool try_flags(const char *const *flags, Failure *failure) {
    PrivateDaemon trial;
    bool started = private_daemon_start(&trial, flags, failure);
    private_daemon_discard_log(&trial);
    private_daemon_stop(&trial);
    return started;
}

bool plan_make(Plan *plan, const Owner *owner, const Invocation *invocation, Failure *failure) {
    *plan = (Plan){
        .owner = owner,
        .at_boot = invocation_has(invocation, &flag_service_at_boot),
        .serves = invocation_has(invocation, &flag_service_serve),
        /* The socket is always named: launchd gives its programs none of the shell's settings. */
        .daemon_words = {plan->daemon_program.text, "--socket", plan->socket_path.path},
    };
    const char *const *daemon_flags = plan->daemon_words + 3;
    pass_on(plan->daemon_words, "--interval", invocation_text(invocation, &flag_service_interval));
    pass_on(plan->daemon_words, "--scope", invocation_text(invocation, &flag_service_scope));
    if (invocation_has(invocation, &flag_service_listen) && !plan->serves)
        return failure_set(failure, EXIT_USAGE, "--listen needs --serve");
    if (plan->at_boot && !owner->name[0])
        return failure_set(failure, EXIT_FAILED, "--at-boot: uid %u has no account",
                           (unsigned)owner->uid);
    return place_socket(plan, invocation_text(invocation, &flag_socket), failure) &&
           find_program("gpuprocd", &plan->daemon_program, failure) &&
           (!plan->serves || plan_serve(plan, invocation, failure)) &&
           try_flags(daemon_flags, failure);
}

/* `serve` gets no log: it prints its token, and nothing would trim the file. */
char *plan_plist(const Plan *plan, Role role, Failure *failure) {
    Agent agent = agent_named(plan->owner, role, plan->at_boot);
    Path log = owner_log_path(plan->owner);
    PlistFields fields = {
        .label = agent.label,
        .arguments = role == ROLE_DAEMON ? plan->daemon_words : plan->serve_words,
        .user = plan->at_boot ? plan->owner->name : nullptr,
        .log = role == ROLE_DAEMON ? log.text : nullptr,
    };
    return plist_render(&fields, failure);
}

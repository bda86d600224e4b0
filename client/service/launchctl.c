#include "client/service/launchctl.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/descriptor.h"
#include "client/core/waiting.h"
#include "client/show/format.h"

constexpr int STATUS_NOT_RUN = -1;
constexpr int STATUS_NOT_PERMITTED = 1;
constexpr int STATUS_GENERIC = 5; /* also for some seconds after a bootout */
constexpr int STATUS_ALREADY_STARTING = 37;
constexpr int STATUS_NOT_LOADED = 113;

typedef struct {
    int status;
    char text[8192]; /* the start of stdout and stderr */
} Reply;

static Path program_path(const Owner *owner) {
    return path_format("%s/bin/launchctl", owner->host.volume);
}

static int spawn(const Owner *owner, const char *const *argv, int output_fd, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_fd, STDERR_FILENO);
    owner_raise(owner);
    int error =
        posix_spawn(pid, argv[0], &actions, nullptr, (char *const *)argv, (char *[]){nullptr});
    owner_lower(owner);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* `second` may be nullptr. */
static Reply run(const Owner *owner, const char *verb, const char *first, const char *second) {
    Reply reply = {.status = STATUS_NOT_RUN};
    Path program = program_path(owner);
    int ends[2];
    if (pipe(ends) != 0) {
        snprintf(reply.text, sizeof reply.text, "%s", strerror(errno));
        return reply;
    }
    int read_fd = descriptor_keep_private(ends[0]), write_fd = descriptor_keep_private(ends[1]);
    pid_t pid;
    int error =
        spawn(owner, (const char *[]){program.text, verb, first, second, nullptr}, write_fd, &pid);
    close(write_fd);
    char *output = file_drain(read_fd);
    snprintf(reply.text, sizeof reply.text, "%s", error ? strerror(error) : output);
    free(output);
    int status;
    if (!error && waitpid(pid, &status, 0) == pid && WIFEXITED(status))
        reply.status = WEXITSTATUS(status);
    return reply;
}

static Reply run_while(int passing_status, const Owner *owner, const char *verb, const char *first,
                       const char *second) {
    int64_t deadline_ms = waiting_now_ms() + owner->host.patience_ms;
    for (;;) {
        Reply reply = run(owner, verb, first, second);
        if (reply.status != passing_status || waiting_now_ms() >= deadline_ms)
            return reply;
        waiting_pause(LAUNCHCTL_RETRY_MS);
    }
}

static bool accept_reply(const Reply *reply, const char *verb, const char *subject,
                         Failure *failure) {
    return reply->status == 0 ||
           failure_set(failure, EXIT_FAILED, "`launchctl %s %s` failed with status %d: %.*s", verb,
                       subject, reply->status, (int)strcspn(reply->text, "\n"), reply->text);
}

static Formatted user_domain(const Owner *owner, const char *kind) {
    return format_text("%s/%u", kind, (unsigned)owner->uid);
}

bool launchctl_check(const Owner *owner, Failure *failure) {
    Path program = program_path(owner);
    return access(program.text, X_OK) == 0 ||
           failure_set(failure, EXIT_FAILED, "cannot run %s: %s", program.text, strerror(errno));
}

bool launchctl_has_graphical_login(const Owner *owner) {
    return run(owner, "print", user_domain(owner, "gui").text, nullptr).status == 0;
}

static void note_failure(Standing *standing, const char *printed) {
    static const char exited[] = "\n\tlast exit code = ";
    const char *line = strstr(printed, exited);
    if (!line || strtol(line + strlen(exited), nullptr, 10) == 0)
        line = strstr(printed, "\n\tlast terminating signal = ");
    if (line && !strstr(printed, "\n\tpid = "))
        snprintf(standing->failure, sizeof standing->failure, "%.*s", (int)strcspn(line + 2, "\n"),
                 line + 2);
}

static Standing find_in(const Owner *owner, const char *domain, const char *label) {
    Standing standing = {};
    snprintf(standing.target, sizeof standing.target, "%.31s/%s", domain, label);
    Reply reply = run(owner, "print", standing.target, nullptr);
    standing.is_loaded = reply.status == 0;
    note_failure(&standing, reply.text);
    return standing;
}

Standing launchctl_find(const Owner *owner, bool at_boot, const char *label) {
    if (at_boot)
        return find_in(owner, "system", label);
    Standing standing = find_in(owner, user_domain(owner, "gui").text, label);
    if (standing.is_loaded && !standing.failure[0])
        return standing;
    /* If it is in both, the copy that got the socket is the one that counts. */
    Standing background = find_in(owner, user_domain(owner, "user").text, label);
    return background.is_loaded ? background : standing;
}

bool launchctl_load(const Owner *owner, bool at_boot, const char *label, const char *plist_path,
                    Failure *failure) {
    Formatted domain = format_text("system");
    if (!at_boot)
        domain = user_domain(owner, launchctl_has_graphical_login(owner) ? "gui" : "user");
    /* An earlier `disable` outlasts reboots. If this fails and it matters, so does the next. */
    run(owner, "enable", format_text("%s/%s", domain.text, label).text, nullptr);
    Reply reply = run_while(STATUS_GENERIC, owner, "bootstrap", domain.text, plist_path);
    if (accept_reply(&reply, "bootstrap", domain.text, failure))
        return true;
    return failure_set(failure, EXIT_FAILED,
                       "%s. See that gpuprocd is not switched off in System Settings, under "
                       "General, Login Items",
                       failure->problem.text);
}

/* bootout returns before the job has gone, and has several statuses for "wait" and "gone already".
 */
bool launchctl_unload(const Owner *owner, bool at_boot, const char *label, Failure *failure) {
    int64_t deadline_ms = waiting_now_ms() + owner->host.patience_ms;
    for (Standing standing; (standing = launchctl_find(owner, at_boot, label)).is_loaded;) {
        Reply reply = run(owner, "bootout", standing.target, nullptr);
        if (reply.status == STATUS_NOT_PERMITTED || waiting_now_ms() >= deadline_ms)
            return accept_reply(&reply, "bootout", standing.target, failure) &&
                   failure_set(failure, EXIT_FAILED, "%s is still loaded", standing.target);
        waiting_pause(LAUNCHCTL_RETRY_MS);
    }
    return true;
}

bool launchctl_restart(const Owner *owner, bool at_boot, const char *label, const char *plist_path,
                       Failure *failure) {
    Standing standing = launchctl_find(owner, at_boot, label);
    if (standing.is_loaded) {
        Reply reply = run_while(STATUS_ALREADY_STARTING, owner, "kickstart", "-k", standing.target);
        if (reply.status != STATUS_NOT_LOADED)
            return accept_reply(&reply, "kickstart -k", standing.target, failure);
    }
    return launchctl_load(owner, at_boot, label, plist_path, failure);
}

#include "client/core/private_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/channel.h"
#include "client/core/descriptor.h"
#include "client/core/sibling.h"

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

constexpr int START_TIMEOUT_MS = 30000;
constexpr int STOP_TIMEOUT_MS = 5000;
constexpr int RETRY_MS = 2;
constexpr int MOST_FLAGS = 16;

static bool make_folder(PrivateDaemon *daemon, Failure *failure) {
    static const char suffix[] = "/gpuproc-XXXXXX";
    static const char socket_name[] = "/d.sock";
    const char *const parents[] = {getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (!parents[i] || parents[i][0] != '/' ||
            strlen(parents[i]) + sizeof suffix + sizeof socket_name > SOCKET_PATH_BYTES)
            continue;
        snprintf(daemon->folder, sizeof daemon->folder, "%s%s", parents[i], suffix);
        if (!mkdtemp(daemon->folder))
            continue;
        char path[SOCKET_PATH_BYTES + sizeof socket_name];
        snprintf(path, sizeof path, "%s%s", daemon->folder, socket_name);
        daemon->started = true;
        failure->status = EXIT_FAILED;
        return socket_path_resolve(&daemon->socket_path, path, &failure->problem);
    }
    return failure_set(failure, EXIT_FAILED, "cannot make a folder in /tmp: %s", strerror(errno));
}

/* A file, since a pipe that nobody reads would block the daemon. Returns the end to write to. */
static int open_log(PrivateDaemon *daemon) {
    char path[SOCKET_PATH_BYTES + 8];
    snprintf(path, sizeof path, "%s/log", daemon->folder);
    int fd = descriptor_keep_private(open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600));
    if (fd >= 0)
        daemon->log = fdopen(descriptor_keep_private(open(path, O_RDONLY)), "r");
    unlink(path);
    return fd;
}

/* In its own process group, so that the terminal's Ctrl-C and Ctrl-Z pass it by. It keeps stdin,
 * which `--replay /dev/stdin` reads. Returns an error number. */
static int spawn(pid_t *pid, const char *const *argv, int log_fd) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log_fd, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn(pid, argv[0], &actions, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static bool launch(PrivateDaemon *daemon, const char *program, const char *const *flags,
                   Failure *failure) {
    int ends[2];
    if (pipe(ends) != 0)
        return failure_set(failure, EXIT_FAILED, "cannot make a pipe: %s", strerror(errno));
    daemon->lifeline_fd = descriptor_keep_private(ends[1]);
    int inherited_fd = descriptor_keep_private(ends[0]);
    fcntl(inherited_fd, F_SETFD, 0);
    char number[16];
    snprintf(number, sizeof number, "%d", inherited_fd);

    const char *argv[MOST_FLAGS] = {program, "--socket", daemon->socket_path.path, "--parent-fd",
                                    number};
    for (size_t count = 5; *flags && count < MOST_FLAGS - 1; flags++)
        argv[count++] = *flags;
    int log_fd = open_log(daemon);
    int error = daemon->log ? spawn(&daemon->pid, argv, log_fd) : errno;
    if (log_fd >= 0)
        close(log_fd);
    close(inherited_fd);
    if (!error)
        return true;
    daemon->pid = 0;
    return failure_set(failure, EXIT_FAILED, "cannot start %s: %s", program, strerror(error));
}

static bool next_log_line(PrivateDaemon *daemon, Problem *line) {
    static const char prefix[] = "gpuprocd: ";
    char text[sizeof line->text];
    if (!daemon->log)
        return false;
    clearerr(daemon->log);
    if (!fgets(text, sizeof text, daemon->log))
        return false;
    text[strcspn(text, "\n")] = '\0';
    const char *named = strstr(text, prefix);
    problem_set(line, "%s", named ? named + strlen(prefix) : text);
    return true;
}

void private_daemon_relay(PrivateDaemon *daemon) {
    for (Problem line; next_log_line(daemon, &line);)
        say("%s", line.text);
}

void private_daemon_discard_log(PrivateDaemon *daemon) {
    if (daemon->log)
        fseek(daemon->log, 0, SEEK_END);
}

/* Whether it has ended by the deadline. */
static bool reap(PrivateDaemon *daemon, int64_t deadline_ms) {
    int status = 0;
    while (daemon->pid && waitpid(daemon->pid, &status, WNOHANG) == 0) {
        if (waiting_now_ms() >= deadline_ms)
            return false;
        waiting_pause(RETRY_MS);
    }
    daemon->pid = 0;
    daemon->misused |= WIFEXITED(status) && WEXITSTATUS(status) == EXIT_USAGE;
    return true;
}

void private_daemon_explain_end(PrivateDaemon *daemon, Failure *failure) {
    if (!daemon->started || !reap(daemon, waiting_now_ms() + STOP_TIMEOUT_MS))
        return;
    failure_set(failure, daemon->misused ? EXIT_USAGE : EXIT_FAILED,
                "the private daemon has ended");
    /* After a bad flag, the lines after the first tell how to use gpuprocd. */
    if (next_log_line(daemon, &failure->problem) && daemon->misused)
        private_daemon_discard_log(daemon);
}

bool private_daemon_start(PrivateDaemon *daemon, const char *const *flags, Failure *failure) {
    char program[PATH_MAX];
    Problem problem;
    *daemon = (PrivateDaemon){.lifeline_fd = -1};
    if (!sibling_find("gpuprocd", program, &problem))
        return failure_set(failure, EXIT_NO_DAEMON, "%s", problem.text);
    if (!make_folder(daemon, failure) || !launch(daemon, program, flags, failure))
        return false;
    int64_t deadline_ms = waiting_now_ms() + START_TIMEOUT_MS;
    while (access(daemon->socket_path.path, F_OK) != 0) {
        if (reap(daemon, 0)) {
            private_daemon_explain_end(daemon, failure);
            return false;
        }
        if (waiting_now_ms() >= deadline_ms || waiting_interrupted())
            return failure_set(failure, EXIT_FAILED, "%s did not start", program);
        waiting_pause(RETRY_MS);
    }
    return true;
}

void private_daemon_stop(PrivateDaemon *daemon) {
    if (!daemon->started)
        return;
    private_daemon_relay(daemon);
    if (daemon->lifeline_fd >= 0)
        close(daemon->lifeline_fd);
    if (!reap(daemon, waiting_now_ms() + STOP_TIMEOUT_MS)) {
        kill(daemon->pid, SIGKILL);
        reap(daemon, NO_DEADLINE);
    }
    if (daemon->log)
        fclose(daemon->log);
    unlink(daemon->socket_path.path);
    unlink(daemon->socket_path.lock_path);
    rmdir(daemon->folder);
    *daemon = (PrivateDaemon){};
}

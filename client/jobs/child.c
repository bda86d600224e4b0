#include "client/jobs/child.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/descriptor.h"
#include "client/core/failure.h"
#include "client/jobs/maxrss.h"
#include "common/socket_path.h"

typedef struct {
    char job[128];
    char socket_path[SOCKET_PATH_BYTES];
} Release;

static bool receive(int fd, void *bytes, size_t size) {
    ssize_t received;
    do
        received = recv(fd, bytes, size, MSG_WAITALL);
    while (received < 0 && errno == EINTR);
    return received == (ssize_t)size;
}

[[noreturn]] static void await_release(int gate_fd, char *const *argv) {
    Release release;
    if (receive(gate_fd, &release, sizeof release)) {
        setenv("GPUPROC_JOB", release.job, 1);
        setenv("GPUPROC_SOCKET", release.socket_path, 1);
        execvp(argv[0], argv);
        int error = errno;
        send(gate_fd, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(EXIT_FAILED);
}

/* This program's own descriptors all close on exec. */
static void give_up_inherited() {
    int null_fd = descriptor_keep_private(open("/dev/null", O_RDWR));
    dup2(null_fd, STDIN_FILENO);
    dup2(null_fd, STDOUT_FILENO);
    close(null_fd);
    DIR *folder = opendir("/dev/fd");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int fd = (int)strtol(entry->d_name, nullptr, 10);
        if (fd > STDERR_FILENO && fd != dirfd(folder) && fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    closedir(folder);
}

bool child_hold(Child *child, char *const *argv, Problem *problem) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return problem_set(problem, "cannot start %s: %s", argv[0], strerror(errno));
    child->gate_fd = descriptor_keep_private(ends[0]);
    int held_fd = descriptor_keep_private(ends[1]);
    child->pid = fork();
    if (child->pid == 0) {
        close(child->gate_fd);
        await_release(held_fd, argv);
    }
    if (child->pid < 0)
        problem_set(problem, "cannot start %s: %s", argv[0], strerror(errno));
    close(held_fd);
    signal(SIGCHLD, SIG_DFL); /* Ignored, it would leave no zombie and no status. */
    give_up_inherited();
    return child->pid > 0;
}

int child_release(Child *child, const char *job, const char *socket_path) {
    Release release = {};
    snprintf(release.job, sizeof release.job, "%s", job);
    snprintf(release.socket_path, sizeof release.socket_path, "%s", socket_path);
    send(child->gate_fd, &release, sizeof release, MSG_NOSIGNAL);
    int error;
    return receive(child->gate_fd, &error, sizeof error) ? error : 0;
}

ChildState child_look(const Child *child, int *stop_signal) {
    siginfo_t news = {};
    /* macOS tells of a stop even when it is asked only for exits. */
    if (waitid(P_PID, (id_t)child->pid, &news, WEXITED | WNOHANG | WNOWAIT) == 0 && news.si_pid &&
        news.si_code != CLD_STOPPED && news.si_code != CLD_TRAPPED)
        return CHILD_ENDED;
    news = (siginfo_t){};
    if (waitid(P_PID, (id_t)child->pid, &news, WSTOPPED | WNOHANG) != 0 || !news.si_pid)
        return CHILD_RUNNING;
    *stop_signal = news.si_status;
    return CHILD_STOPPED;
}

int child_reap(Child *child) {
    shutdown(child->gate_fd, SHUT_RDWR);
    close(child->gate_fd);
    int status = 0;
    struct rusage usage = {};
    while (wait4(child->pid, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    child->peak_resident_bytes = usage.ru_maxrss * maxrss_unit_bytes;
    return status;
}

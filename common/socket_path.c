#include "common/socket_path.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

const char *socket_path_home() {
    const char *home = getenv("HOME");
    if (home && home[0] == '/')
        return home;
    const struct passwd *account = getpwuid(geteuid());
    return account && account->pw_dir && account->pw_dir[0] == '/' ? account->pw_dir : nullptr;
}

bool socket_path_resolve(SocketPath *socket_path, const char *flag, Problem *problem) {
    if (flag && !*flag)
        return problem_set(problem, "--socket needs a path");
    const char *named = flag ? flag : getenv("GPUPROC_SOCKET");
    *socket_path = (SocketPath){.named = named && *named};

    int length;
    if (named && *named) {
        length = snprintf(socket_path->path, sizeof socket_path->path, "%s", named);
    } else {
        const char *home = socket_path_home();
        if (!home)
            return problem_set(problem, "this user has no home folder for the socket: set HOME or "
                                        "GPUPROC_SOCKET, or pass --socket");
        length = snprintf(socket_path->path, sizeof socket_path->path, "%s/%s/gpuprocd.sock", home,
                          SOCKET_FOLDER_IN_HOME);
    }
    if (length < 0 || length >= SOCKET_PATH_BYTES)
        return problem_set(problem,
                           "the socket path is too long (%d bytes, and the limit is %d): %s...; "
                           "choose a shorter one with --socket or GPUPROC_SOCKET",
                           length, SOCKET_PATH_BYTES - 1, socket_path->path);
    snprintf(socket_path->lock_path, sizeof socket_path->lock_path, "%s.lock", socket_path->path);
    return true;
}

bool socket_path_is_locked(const SocketPath *socket_path) {
    int file = open(socket_path->lock_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return false;
    bool locked = flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(file);
    return locked;
}

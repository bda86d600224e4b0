#include "daemon/server/socket_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

/* A client that asks whether the lock is held takes it for a moment. */
constexpr int LOCK_ATTEMPTS_AT_START = 50;
constexpr int LOCK_PAUSE_MS = 10;
constexpr int SEND_BUFFER_BYTES = 64 << 10;

static bool is_still(const char *path, const struct stat *ours) {
    struct stat now;
    return lstat(path, &now) == 0 && now.st_dev == ours->st_dev && now.st_ino == ours->st_ino;
}

static bool make_folders(char *folder, Problem *problem) {
    for (char *end = folder + 1;; end++) {
        char kept = *end;
        if (kept != '/' && kept != '\0')
            continue;
        *end = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, 0700) != 0 && errno != EEXIST)
            return problem_set(problem, "cannot make the folder %s: %s", folder, strerror(errno));
        *end = kept;
        if (kept == '\0')
            return true;
    }
}

static bool prepare_folder(const SocketPath *names, Problem *problem) {
    SocketPath copy = *names;
    char folder[SOCKET_PATH_BYTES];
    snprintf(folder, sizeof folder, "%s", dirname(copy.path));
    if (!make_folders(folder, problem))
        return false;
    struct stat found;
    if (stat(folder, &found) != 0 || !S_ISDIR(found.st_mode))
        return problem_set(problem, "%s is not a folder", folder);
    if (found.st_uid != geteuid() && found.st_uid != 0)
        return problem_set(problem, "%s belongs to another user, who could replace the socket",
                           folder);
    if ((found.st_mode & (S_IWGRP | S_IWOTH)) && !(found.st_mode & S_ISVTX))
        return problem_set(problem,
                           "other users can write to %s, and could replace the socket; "
                           "name a private folder, or run chmod go-w on this one",
                           folder);
    return true;
}

static bool try_lock(SocketFile *file, bool *contended, Problem *problem) {
    const char *path = file->names.lock_path;
    int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat lock;
    *contended = false;
    if (fd < 0)
        return problem_set(problem, "cannot open the lock %s: %s", path, strerror(errno));
    if (fstat(fd, &lock) != 0 || !S_ISREG(lock.st_mode) || lock.st_uid != geteuid()) {
        problem_set(problem, "the lock %s is not a plain file of this user", path);
    } else if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        *contended = errno == EWOULDBLOCK;
        if (*contended)
            problem_set(problem, "%s is in use: gpuprocd is already running", file->names.path);
        else
            problem_set(problem, "cannot lock %s: %s", path, strerror(errno));
    } else if (!is_still(path, &lock)) {
        *contended = true; /* Its last owner removed it on the way out. */
        problem_set(problem, "the lock %s keeps being removed", path);
    } else {
        if (file->lock_fd >= 0)
            close(file->lock_fd);
        file->lock_fd = fd;
        file->lock = lock;
        return true;
    }
    close(fd);
    return false;
}

static bool take_lock(SocketFile *file, Problem *problem) {
    int attempts = file->lock_fd < 0 ? LOCK_ATTEMPTS_AT_START : 1; /* A running loop cannot wait. */
    bool contended;
    while (!try_lock(file, &contended, problem)) {
        if (!contended || --attempts == 0)
            return false;
        uv_sleep(LOCK_PAUSE_MS);
    }
    return true;
}

static int open_socket(const char *path, struct sockaddr_un *address) {
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(address->sun_path, sizeof address->sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd >= 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        fcntl(fd, F_SETFL, O_NONBLOCK);
    }
    return fd;
}

static bool remove_stale_socket(const char *path, Problem *problem) {
    struct stat found;
    if (lstat(path, &found) != 0)
        return true;
    if (!S_ISSOCK(found.st_mode))
        return problem_set(problem, "%s exists and is not a socket", path);
    if (found.st_uid != geteuid())
        return problem_set(problem, "%s is in use by another user", path);
    struct sockaddr_un address;
    int fd = open_socket(path, &address);
    if (fd < 0)
        return problem_set(problem, "cannot make a socket: %s", strerror(errno));
    bool stale = connect(fd, (struct sockaddr *)&address, sizeof address) != 0 &&
                 (errno == ECONNREFUSED || errno == ENOENT);
    close(fd);
    if (!stale)
        return problem_set(problem, "%s is in use by another program", path);
    if (unlink(path) != 0 && errno != ENOENT)
        return problem_set(problem, "cannot remove the stale socket %s: %s", path, strerror(errno));
    return true;
}

static bool start_listening(SocketFile *file, int *listen_fd, Problem *problem) {
    const char *path = file->names.path;
    struct sockaddr_un address;
    int fd = open_socket(path, &address);
    if (fd < 0)
        return problem_set(problem, "cannot make a socket: %s", strerror(errno));
    /* On macOS connections inherit this, and a snapshot then goes out in one write. */
    int buffer_bytes = SEND_BUFFER_BYTES;
    setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
    mode_t mask = umask(0177);
    bool bound = bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
    umask(mask);
    if (!bound || listen(fd, SOMAXCONN) != 0 || lstat(path, &file->socket) != 0) {
        problem_set(problem, "cannot listen on %s: %s", path, strerror(errno));
        close(fd);
        return false;
    }
    *listen_fd = fd;
    return true;
}

bool socket_file_claim(SocketFile *file, int *listen_fd, Problem *problem) {
    bool has_lock = is_still(file->names.lock_path, &file->lock);
    bool has_socket = is_still(file->names.path, &file->socket);
    *listen_fd = -1;
    if (has_lock && has_socket)
        return true;
    if (!prepare_folder(&file->names, problem) || !(has_lock || take_lock(file, problem)))
        return false;
    return has_socket || (remove_stale_socket(file->names.path, problem) &&
                          start_listening(file, listen_fd, problem));
}

void socket_file_release(SocketFile *file) {
    if (is_still(file->names.path, &file->socket))
        unlink(file->names.path);
    /* A file that holds anything only happened to have the lock's name. */
    if (is_still(file->names.lock_path, &file->lock) && file->lock.st_size == 0)
        unlink(file->names.lock_path);
    if (file->lock_fd >= 0)
        close(file->lock_fd);
}

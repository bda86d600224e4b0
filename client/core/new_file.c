#include "client/core/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/core/descriptor.h"

static bool is_stdout(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool is_stream(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && (S_ISCHR(file.st_mode) || S_ISFIFO(file.st_mode));
}

static bool refuse(const char *path, Problem *problem) {
    return problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}

bool new_file_check(const char *path, bool force, Problem *problem) {
    struct stat file;
    if (is_stdout(path) || is_stream(path) || lstat(path, &file) != 0)
        return true;
    if (S_ISDIR(file.st_mode))
        return problem_set(problem, "%s is a folder", path);
    return force || problem_set(problem, "%s exists; --force replaces it", path);
}

bool new_file_open(NewFile *file, const char *path, bool force, Problem *problem) {
    *file = (NewFile){.path = path, .fd = -1};
    if (!new_file_check(path, force, problem))
        return false;
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then a failed write, like a full disk. */
    if (is_stdout(path)) {
        file->fd = dup(STDOUT_FILENO);
    } else if (is_stream(path)) {
        file->fd = open(path, O_WRONLY);
    } else {
        /* A new file, so that neither the old one's mode nor a link in its place carries over. */
        if (force)
            unlink(path);
        file->fd = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
        file->is_created = file->fd >= 0;
    }
    file->fd = descriptor_keep_private(file->fd);
    return file->fd >= 0 || refuse(path, problem);
}

bool new_file_write(NewFile *file, const void *bytes, size_t size, Problem *problem) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR) {
            refuse(file->path, problem);
            if (file->is_created && ftruncate(file->fd, file->whole_bytes) != 0)
                problem_set(problem, "%s; its end is torn", problem->text);
            return false;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    file->whole_bytes += (off_t)size;
    return true;
}

bool new_file_close(NewFile *file, Problem *problem) {
    if (file->is_created && file->whole_bytes == 0)
        unlink(file->path);
    return file->fd < 0 || close(file->fd) == 0 || refuse(file->path, problem);
}

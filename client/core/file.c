#include "client/core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/buffer.h"

Path path_format(const char *format, ...) {
    Path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

bool file_exists(const char *path) {
    struct stat file;
    return lstat(path, &file) == 0;
}

char *file_drain(int fd) {
    Buffer text = {};
    char block[4096];
    for (ssize_t size; (size = read(fd, block, sizeof block)) > 0;)
        buffer_append(&text, block, (size_t)size);
    close(fd);
    buffer_append(&text, "", 1);
    return text.items;
}

char *file_read(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return fd < 0 ? nullptr : file_drain(fd);
}

static bool refuse(const char *verb, const char *path, Failure *failure) {
    return failure_set(failure, EXIT_FAILED, "cannot %s %s: %s", verb, path, strerror(errno));
}

bool file_make_folders(const char *path, mode_t mode, Failure *failure) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        Path folder = path_format("%.*s", (int)(slash - path), path);
        if (!file_exists(folder.text) && mkdir(folder.text, mode) != 0 && errno != EEXIST)
            return refuse("make the folder", folder.text, failure);
    }
    return true;
}

bool file_replace(const char *path, const char *text, Failure *failure) {
    Path draft = path_format("%s.XXXXXX", path);
    int fd = mkstemp(draft.text);
    if (fd < 0)
        return refuse("write", path, failure);
    bool written = dprintf(fd, "%s", text) == (int)strlen(text) && fchmod(fd, 0644) == 0 &&
                   fsync(fd) == 0 && rename(draft.text, path) == 0;
    if (!written) {
        refuse("write", path, failure);
        unlink(draft.text);
    }
    close(fd);
    return written;
}

bool file_remove(const char *path, Failure *failure) {
    return unlink(path) == 0 || errno == ENOENT || refuse("remove", path, failure);
}

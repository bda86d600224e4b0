#include "daemon/source/linux/procfs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int procfs_open(int32_t pid, const char *file) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    return open(path, O_RDONLY | O_CLOEXEC);
}

bool procfs_reread(int descriptor, ProcText *into) {
    ssize_t bytes = pread(descriptor, into->text, sizeof into->text - 1, 0);
    into->text[bytes < 0 ? 0 : bytes] = '\0';
    return bytes >= 0;
}

static bool read_and_close(int descriptor, ProcText *into) {
    into->text[0] = '\0';
    if (descriptor < 0)
        return false;
    bool done = procfs_reread(descriptor, into);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return done;
}

bool procfs_read(const char *path, ProcText *into) {
    return read_and_close(open(path, O_RDONLY | O_CLOEXEC), into);
}

bool procfs_read_process(int32_t pid, const char *file, ProcText *into) {
    return read_and_close(procfs_open(pid, file), into);
}

const char *procfs_find(const ProcText *file, const char *label) {
    for (const char *found = file->text; (found = strstr(found, label)); found++) {
        const char *after = found + strlen(label);
        size_t gap = strspn(after, ": \t");
        if (gap && (found == file->text || found[-1] == '\n'))
            return after + gap;
    }
    return nullptr;
}

uint64_t procfs_number(const ProcText *file, const char *label) {
    const char *text = procfs_find(file, label);
    if (!text)
        return UNREAD;
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    if (end == text || *end == '\0') /* The buffer may have cut it short. */
        return UNREAD;
    return strncmp(end, " kB", 3) == 0 ? number * 1024 : number;
}

size_t procfs_numbers(const char *text, uint64_t *numbers, size_t capacity) {
    size_t count = 0;
    for (char *end; count < capacity; text = end) {
        uint64_t number = strtoull(text, &end, 10);
        if (end == text)
            break;
        numbers[count++] = number;
    }
    return count;
}

#include "client/jobs/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/core/descriptor.h"
#include "common/text.h"

static bool refuse(const char *path, Problem *problem) {
    return problem_set(problem, "cannot write %s: %s", path, strerror(errno));
}

/* The descriptor that the path stands for, or -1. Its file is the command's too, and must stay. */
static int descriptor_named(const char *path) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    if (text_skip(&path, "/dev/fd/") || text_skip(&path, "/proc/self/fd/"))
        return (int)strtol(path, nullptr, 10);
    return -1;
}

static int create_beside(const char *path, char draft[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    snprintf(draft, PATH_MAX, "%.*s.gpuproc-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    return mkstemp(draft);
}

bool report_file_open(ReportFile *file, const char *path, Problem *problem) {
    *file = (ReportFile){};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int named_fd = descriptor_named(path);
    if (named_fd >= 0 || (exists && !S_ISREG(old.st_mode))) {
        int fd = descriptor_keep_private(named_fd >= 0 ? dup(named_fd) : open(path, O_WRONLY));
        file->stream = fd >= 0 ? fdopen(fd, "w") : nullptr;
        return file->stream || refuse(path, problem);
    }
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return refuse(path, problem);
    file->path = exists ? realpath(path, nullptr) : alloc_string(path);
    char draft[PATH_MAX];
    int fd = file->path ? create_beside(file->path, draft) : -1;
    if (fd < 0)
        return refuse(path, problem);
    close(fd);
    unlink(draft);
    return true;
}

static bool print_whole(FILE *out, ReportPrint *print, const void *context) {
    print(out, context);
    return fflush(out) == 0 && !ferror(out);
}

bool report_file_write(const ReportFile *file, ReportPrint *print, const void *context,
                       Problem *problem) {
    if (file->stream)
        return print_whole(file->stream, print, context) || refuse("the report", problem);
    char draft[PATH_MAX];
    int fd = create_beside(file->path, draft);
    if (fd < 0)
        return refuse(file->path, problem);
    struct stat old;
    if (stat(file->path, &old) == 0)
        fchmod(fd, old.st_mode & 0777);
    FILE *out = fdopen(fd, "w");
    /* Synced first, since the machine may be about to go down. */
    bool written =
        out && print_whole(out, print, context) && fsync(fd) == 0 && rename(draft, file->path) == 0;
    if (!written) {
        refuse(file->path, problem);
        unlink(draft);
    }
    if (out)
        fclose(out);
    else
        close(fd);
    return written;
}

void report_file_close(ReportFile *file) {
    if (file->stream)
        fclose(file->stream);
    free(file->path);
    *file = (ReportFile){};
}

#include "daemon/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

constexpr int LARGEST_LOG_BYTES = 256 << 10;

static off_t log_file_bytes() {
    struct stat file;
    return fstat(STDERR_FILENO, &file) == 0 && S_ISREG(file.st_mode) ? file.st_size : -1;
}

void log_line(const char *format, ...) {
    char stamp[32] = "";
    time_t now = time(nullptr);
    struct tm utc;
    if (log_file_bytes() >= 0 && gmtime_r(&now, &utc))
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ ", &utc);

    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%sgpuprocd: %s\n", stamp, text);
}

void log_keep_small() {
    /* Only under launchd, which names the job here: a file that a user chose is theirs. */
    const char *job = getenv("XPC_SERVICE_NAME");
    if (job && strstr(job, "gpuproc") && log_file_bytes() > LARGEST_LOG_BYTES &&
        ftruncate(STDERR_FILENO, 0) == 0)
        lseek(STDERR_FILENO, 0, SEEK_SET);
}

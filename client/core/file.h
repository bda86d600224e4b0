/* Paths, and whole small files. */
#pragma once

#include <limits.h>
#include <stdio.h>
#include <sys/types.h>

#include "client/core/failure.h"

/* A byte longer than the system takes, so a path that was cut short never names another file. */
typedef struct {
    char text[PATH_MAX + 1];
} Path;

[[gnu::format(printf, 1, 2)]]
Path path_format(const char *format, ...);

bool file_exists(const char *path);
/* The text, to free, or nullptr. */
char *file_read(const char *path);
/* Reads to the end, and closes `fd`. Returns the text, to free. */
char *file_drain(int fd);
/* Makes the folders that lead to `path`. */
bool file_make_folders(const char *path, mode_t mode, Failure *failure);
/* At once or not at all, with mode 0644: launchd refuses a file that others can write. */
bool file_replace(const char *path, const char *text, Failure *failure);
/* A missing file is no failure. */
bool file_remove(const char *path, Failure *failure);

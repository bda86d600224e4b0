/* A file that a command saves: private, never over another unasked, and never half a piece. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "common/problem.h"

typedef struct {
    const char *path; /* borrowed; "-" is stdout */
    int fd;
    bool is_created; /* not stdout, a pipe or a device */
    off_t whole_bytes;
} NewFile;

/* Tells early, before the work, whether new_file_open would refuse to overwrite. */
bool new_file_check(const char *path, bool force, Problem *problem);
bool new_file_open(NewFile *file, const char *path, bool force, Problem *problem);
/* Adds all of a piece or, as on a full disk, none of it. */
bool new_file_write(NewFile *file, const void *bytes, size_t size, Problem *problem);
/* Removes a file that is still empty. */
bool new_file_close(NewFile *file, Problem *problem);

/* The small text files of /proc. */
#pragma once

#include "daemon/source/reading.h"

/* Holds the start of a file, which is where all that we want is. */
typedef struct {
    char text[4096];
} ProcText;

/* These return -1 or false with errno. */
int procfs_open(int32_t pid, const char *file);
bool procfs_reread(int descriptor, ProcText *into);
bool procfs_read(const char *path, ProcText *into);
bool procfs_read_process(int32_t pid, const char *file, ProcText *into);

/* What follows `label` at the start of a line, past any colon and spaces, or nullptr. */
const char *procfs_find(const ProcText *file, const char *label);
/* The number there, in bytes if it is given in kB, or UNREAD. */
uint64_t procfs_number(const ProcText *file, const char *label);
/* Reads up to `capacity` numbers parted by spaces, and returns how many there were. */
size_t procfs_numbers(const char *text, uint64_t *numbers, size_t capacity);

/* Files, memory and processes that last as long as one test. */
#pragma once

#include <jansson.h>
#include <stdarg.h>
#include <sys/types.h>

#include "common/alloc.h"

/* As cr_assert, which sends even a pass to the runner: too slow for a loop, and wrong after fork.
 */
#define REQUIRE(condition, ...) \
    do { \
        if (!(condition)) \
            scratch_fail(__FILE__, __LINE__, __VA_ARGS__); \
    } while (0)
[[noreturn]] [[gnu::format(printf, 3, 4)]]
void scratch_fail(const char *file, int line, const char *format, ...);

/* This test's own empty folder, with a path short enough for sockets. */
const char *scratch_folder();
const char *scratch_path(const char *name);
/* A path in the folder that no earlier call gave. */
const char *scratch_unique(const char *name);
/* Returns the file's path. */
const char *scratch_write(const char *name, const char *text);
/* The contents of any file. */
const char *scratch_read(const char *path);

[[gnu::format(printf, 1, 2)]]
const char *scratch_format(const char *format, ...);
[[gnu::format(printf, 1, 0)]]
const char *scratch_vformat(const char *format, va_list arguments);
/* These take ownership, and return their argument. */
void *scratch_keep(void *block);
json_t *scratch_keep_json(json_t *value);

/* The process group that `leader` heads is killed when the test ends, unless it is forgotten. */
void scratch_own_group(pid_t leader);
void scratch_forget_group(pid_t leader);

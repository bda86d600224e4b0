/* The process table. */
#pragma once

#include <errno.h>
#include <sys/time.h>

#include "tests/simmac/mac/machine.h"

typedef struct {
    uint64_t pid;
    json_t *json;
    const char *name, *path;
    uid_t uid;
    pid_t ppid;
    uint64_t unique_id, parent_unique_id, coalition;
    int32_t id_version; /* changes with each exec */
    bool zombie;
    uint64_t exit_ns;
    struct timeval start_time;
} Process;

typedef ARRAY(Process) ProcessTable;

/* Sorted by pid. */
const ProcessTable *processes_all();
/* nullptr if there is none. Zombies too. */
const Process *process_find(int64_t pid);
/* A counter of its `rusage` or `vm_info`, which stops when it exits. */
int64_t process_counter(const Process *process, const char *group, const char *name);
/* Names its task, which an exec replaces. */
uint64_t process_task(const Process *process);
const Process *process_of_task(uint64_t task);

/* The error of a failure that a test asked for: it says nothing about the process. */
constexpr int INJECTED_ERRNO = ENOMEM;

static inline int fail_with(int error, int result) {
    errno = error;
    return result;
}

/* The command of `run`. It is forked first of all, so that it has this program's descriptors and
 * signal settings just as they came, and is held until its job has started. */
#pragma once

#include <sys/types.h>

#include "common/problem.h"

typedef struct {
    pid_t pid;
    int gate_fd;              /* if it closes while the child is held, the child exits */
    long peak_resident_bytes; /* once reaped: of it, or of any descendant that was waited for */
} Child;

typedef enum { CHILD_RUNNING, CHILD_STOPPED, CHILD_ENDED } ChildState;

/* Also gives up the descriptors that this program inherited, except stderr: when the command closes
 * one, its other end must see that. */
bool child_hold(Child *child, char *const *argv, Problem *problem);
/* Lets it run with GPUPROC_JOB and GPUPROC_SOCKET set. Returns 0, or why the exec failed. */
int child_release(Child *child, const char *job, const char *socket_path);
/* Does not wait. One that has ended stays a zombie; a stop is told once, with its signal. */
ChildState child_look(const Child *child, int *stop_signal);
/* Waits, and returns the status as from waitpid. One that is still held ends without running. */
int child_reap(Child *child);

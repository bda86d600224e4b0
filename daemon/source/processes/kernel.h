/* What the tracker needs from a kernel. Each platform implements it, for the fast thread. */
#pragma once

#include "daemon/source/reading.h"

typedef struct Kernel Kernel;
/* Whatever makes the next read of one process cheap: ports, descriptors, cached values. */
typedef struct KernelProcess KernelProcess;
typedef ARRAY(int32_t) PidList;

typedef enum {
    KERNEL_OK,
    KERNEL_GONE,   /* it has ended, or its pid now belongs to another */
    KERNEL_FAILED, /* which is not an exit */
} KernelStatus;

Kernel *kernel_create();
void kernel_destroy(Kernel *kernel);

/* Replaces `pids` with every pid, zombies too, in any order. False, with errno, on failure. */
bool kernel_list_pids(Kernel *kernel, PidList *pids);

/* For any user's process, and for a zombie. Given a fresh process_reading_init, fills in the id,
 * the parent, the name, the start times, the app and `zombie`. */
KernelStatus kernel_identify(Kernel *kernel, ProcessReading *process);

/* Replaces the lists with the process's arguments and environment, each string ended by a NUL.
 * They hold secrets: keep nothing of them but the script's name and GPUPROC_JOB. */
typedef ARRAY(char) StringBlock;
bool kernel_read_arguments(Kernel *kernel, int32_t pid, StringBlock *arguments,
                           StringBlock *environment);

KernelProcess *kernel_process_open(Kernel *kernel, const ProcessReading *identified);
void kernel_process_close(KernelProcess *handle);

/* Brings `process`, as the last call left it, up to date: its counters (UNREAD where they cannot
 * be read now), its parent and `zombie`. After an exec it also reads the name again, and sets
 * `*replaced`. */
KernelStatus kernel_process_read(Kernel *kernel, KernelProcess *handle, ProcessReading *process,
                                 bool *replaced);

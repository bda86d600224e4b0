/* What libproc tells about any user's process. It keeps no state, so both threads use it.
 * Failures leave errno set, and ESRCH means that the process has ended. */
#pragma once

#include "daemon/source/darwin/private.h"
#include "daemon/source/processes/kernel.h"

typedef struct {
    UniqueIdInfo unique;
    int32_t ppid;
    bool zombie;
    double start_time_s;          /* NAN for another user's */
    char name[2 * MAXCOMLEN + 1]; /* bytes, as the kernel has cut them */
} ProcessIdentity;

bool process_list_pids(PidList *pids);
/* proc_pidinfo, which has to fill all of `info`. */
bool process_info(int32_t pid, int flavor, void *info, int info_bytes);

/* The id is read last. So if it is the expected one, all that was read by pid before is that
 * process's. `maybe_ours` only spares a call that would be refused. */
bool process_identity_read(int32_t pid, bool maybe_ours, ProcessIdentity *identity);
/* The name, made whole from the executable's path where the kernel has cut it. */
void process_identity_name(int32_t pid, const ProcessIdentity *identity, char name[NAME_BYTES]);
/* Its resource coalition, or 0. A zombie has none. */
uint64_t process_coalition(int32_t pid);

#include "daemon/source/darwin/process_identity.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/proc.h>

#include "common/text.h"

constexpr int USUAL_PID_COUNT = 1024;

bool process_list_pids(PidList *pids) {
    /* The kernel cuts the list to fit and says nothing, so only one with room to spare is whole. */
    for (size_t wanted = USUAL_PID_COUNT;; wanted = 2 * pids->capacity) {
        ARRAY_RESERVE(pids, wanted);
        int count = proc_listallpids(pids->items, (int)(pids->capacity * sizeof *pids->items));
        pids->count = count > 0 ? (size_t)count : 0;
        if (pids->count < pids->capacity)
            return count > 0;
    }
}

bool process_info(int32_t pid, int flavor, void *info, int info_bytes) {
    bool finds_zombies = flavor == PROC_PIDT_SHORTBSDINFO || flavor == PIDINFO_UNIQUE_ID ||
                         flavor == PIDINFO_BSD_WITH_UNIQUE_ID;
    int filled =
        proc_pidinfo(pid, flavor, finds_zombies ? PIDINFO_FIND_ZOMBIES : 0, info, info_bytes);
    if (filled > 0 && filled != info_bytes)
        errno = EINVAL;
    return filled == info_bytes;
}

static bool read_own_identity(int32_t pid, ProcessIdentity *identity) {
    BsdWithUniqueIdInfo info;
    if (!process_info(pid, PIDINFO_BSD_WITH_UNIQUE_ID, &info, sizeof info))
        return false;
    *identity = (ProcessIdentity){
        .unique = info.unique,
        .ppid = (int32_t)info.bsd.pbi_ppid,
        .zombie = info.bsd.pbi_status == SZOMB,
        .start_time_s = (double)info.bsd.pbi_start_tvsec + (double)info.bsd.pbi_start_tvusec / 1e6,
    };
    if (info.bsd.pbi_name[0])
        memcpy(identity->name, info.bsd.pbi_name, sizeof info.bsd.pbi_name);
    else
        memcpy(identity->name, info.bsd.pbi_comm, sizeof info.bsd.pbi_comm);
    return true;
}

bool process_identity_read(int32_t pid, bool maybe_ours, ProcessIdentity *identity) {
    if (maybe_ours && read_own_identity(pid, identity))
        return true;
    struct proc_bsdshortinfo info;
    if (!process_info(pid, PROC_PIDT_SHORTBSDINFO, &info, sizeof info))
        return false;
    *identity = (ProcessIdentity){
        .ppid = (int32_t)info.pbsi_ppid, .zombie = info.pbsi_status == SZOMB, .start_time_s = NAN};
    memcpy(identity->name, info.pbsi_comm, sizeof info.pbsi_comm);
    return process_info(pid, PIDINFO_UNIQUE_ID, &identity->unique, sizeof identity->unique);
}

void process_identity_name(int32_t pid, const ProcessIdentity *identity, char name[NAME_BYTES]) {
    char path[PROC_PIDPATHINFO_MAXSIZE];
    const char *whole = identity->name;
    size_t length = strlen(whole);
    bool maybe_cut = length == MAXCOMLEN - 1 || length >= 2 * MAXCOMLEN - 1;
    if (maybe_cut && proc_pidpath(pid, path, sizeof path) > 0) {
        const char *slash = strrchr(path, '/');
        if (slash && strncmp(slash + 1, whole, length) == 0)
            whole = slash + 1;
    }
    text_copy(name, NAME_BYTES, whole, strlen(whole));
}

uint64_t process_coalition(int32_t pid) {
    CoalitionsInfo info;
    return process_info(pid, PIDINFO_COALITIONS, &info, sizeof info) ? info.resource_id : 0;
}

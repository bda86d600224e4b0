#include "daemon/source/linux/listing.h"

#include <dirent.h>
#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "daemon/source/linux/procfs.h"

static bool walk(PidList *pids) {
    DIR *folder = opendir("/proc");
    if (!folder)
        return false;
    pids->count = 0;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(folder)))
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            *ARRAY_PUSH(pids) = (int32_t)strtol(entry->d_name, NULL, 10);
    int cause = errno == 0 && pids->count == 0 ? ENOENT : errno; /* /proc is not mounted */
    closedir(folder);
    errno = cause;
    return cause == 0;
}

/* Some containers put a cached file in its place, and some sandboxes one of zeros. */
static bool read_census(uint64_t census[2]) {
    struct statfs system;
    ProcText file;
    if (statfs("/proc/loadavg", &system) != 0 || system.f_type != PROC_SUPER_MAGIC ||
        !procfs_read("/proc/loadavg", &file))
        return false;
    const char *slash = strchr(file.text, '/');
    return slash && procfs_numbers(slash + 1, census, 2) == 2 && census[0] > 0 && census[1] > 0;
}

bool listing_update(Listing *listing) {
    uint64_t census[2] = {0};
    bool same =
        read_census(census) && census[0] == listing->tasks && census[1] == listing->last_pid;
    if (same && listing->settled)
        return true;
    listing->tasks = census[0];
    listing->last_pid = census[1];
    bool walked = walk(&listing->pids);
    /* The figures move just before a process shows in /proc, so one walk could have missed it. */
    listing->settled = walked && same;
    return walked;
}

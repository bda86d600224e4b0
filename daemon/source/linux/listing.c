#include "daemon/source/linux/listing.h"

#include <dirent.h>
#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>

#include "common/units.h"
#include "daemon/source/linux/procfs.h"

constexpr int MOST_PIDS_ASKED = 1024;
constexpr uint64_t TOO_SOON_TO_WRAP_NS = 2 * NS_PER_S;
constexpr uint64_t LONGEST_FORK_NS = NS_PER_S / 2;

static bool walk(PidList *pids) {
    DIR *folder = opendir("/proc");
    if (!folder)
        return false;
    pids->count = 0;
    const struct dirent *entry;
    while (errno = 0, (entry = readdir(folder)))
        if (entry->d_name[0] >= '1' && entry->d_name[0] <= '9')
            *ARRAY_PUSH(pids) = (int32_t)strtol(entry->d_name, nullptr, 10);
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

/* Only a process has a CPU clock of this kind: a thread does not. */
static bool is_process(int32_t pid) {
    clockid_t clock;
    return clock_getcpuclockid(pid, &clock) == 0;
}

/* Keeps those that still exist, but for the pids from after `from` up to `to`, which are all asked
 * after, since a pid is handed out a moment before its process can be found. */
static void revise(PidList *pids, int32_t from, int32_t to) {
    size_t kept = 0;
    size_t gap = 0;
    for (size_t i = 0; i < pids->count; i++) {
        int32_t pid = pids->items[i];
        if ((pid <= from || pid > to) && is_process(pid))
            pids->items[kept++] = pid;
        gap = pid <= from ? kept : gap;
    }
    pids->count = kept;
    for (int32_t pid = to; pid > from; pid--)
        if (is_process(pid))
            *ARRAY_INSERT(pids, gap) = pid;
}

bool listing_update(Listing *listing, uint64_t now_ns) {
    uint64_t census[2] = {};
    uint64_t last_pid = read_census(census) ? census[1] : 0;
    uint64_t from = listing->settled_pid;
    bool few_born = from != 0 && from <= listing->last_pid && listing->last_pid <= last_pid &&
                    last_pid - from <= MOST_PIDS_ASKED &&
                    now_ns - listing->updated_ns <= TOO_SOON_TO_WRAP_NS;
    if (!few_born && !walk(&listing->pids)) {
        listing->last_pid = 0;
        return false;
    }
    if (few_born && (last_pid != from || census[0] != listing->tasks))
        revise(&listing->pids, (int32_t)from, (int32_t)last_pid);
    if (now_ns - listing->settling_since_ns >= LONGEST_FORK_NS) {
        listing->settled_pid = listing->settling_pid;
        listing->settling_pid = last_pid;
        listing->settling_since_ns = now_ns;
    }
    listing->last_pid = last_pid;
    listing->tasks = census[0];
    listing->updated_ns = now_ns;
    return true;
}

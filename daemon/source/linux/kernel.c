/* Processes, from /proc and their CPU clocks. Most are asleep, and a process that has not run
 * cannot have changed anything but its parent and its pages. So those three things are checked at
 * each read, and the costly files are read only if one of them has moved. */
#include "daemon/source/processes/kernel.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "common/text.h"
#include "common/units.h"
#include "daemon/source/linux/listing.h"
#include "daemon/source/linux/procfs.h"
#include "daemon/source/source.h"

constexpr int SPARE_DESCRIPTORS = 640; /* 600 for sockets, and the daemon's own */
constexpr int MAX_BLOCK_BYTES = 256 * 1024;
constexpr int PID_BITS = 22;
constexpr int KERNEL_THREAD_FLAG = 0x00200000;

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum {
    STAT_PPID = 4,
    STAT_FLAGS = 9,
    STAT_CHILD_MINOR_FAULTS = 11,
    STAT_MAJOR_FAULTS = 12,
    STAT_SYSTEM_TICKS = 15,
    STAT_CHILD_USER_TICKS = 16,
    STAT_CHILD_SYSTEM_TICKS = 17,
    STAT_THREADS = 20,
    STAT_START_TICKS = 22,
    STAT_EXIT_SIGNAL = 38,
    STAT_ARGUMENTS_START = 48,
    STAT_ARGUMENTS_END = 49,
    STAT_FIELD_COUNT,
};

typedef struct {
    char name[NAME_BYTES];
    bool zombie;
    uint64_t fields[STAT_FIELD_COUNT];
} Stat;

struct Kernel {
    uint64_t tick_ns;
    size_t descriptors_held;
    Clocks listed, listed_before; /* when the last two listings began */
    Listing listing;
    struct {
        clockid_t clock;
        uint64_t cpu_ns, read_ns;
    } parent; /* the one last asked about, since siblings come in a row */
};

struct KernelProcess {
    Kernel *kernel;
    int statm; /* or -1, when descriptors are short */
    clockid_t clock;
    bool has_clock;
    bool is_kernel_thread; /* which has no pages */
    bool whole;            /* all that follows is from a read that succeeded */
    uint64_t cpu_ns, system_ns;
    uint64_t parent_cpu_ns;
    clockid_t parent_clock;
    uint64_t arguments_start, arguments_end; /* move with an exec; 0 if we may not know */
    char pages[96];                          /* the text of statm */
};

Kernel *kernel_create() {
    Kernel *kernel = alloc_zeroed(1, sizeof *kernel);
    kernel->tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    return kernel;
}

void kernel_destroy(Kernel *kernel) {
    ARRAY_FREE(&kernel->listing.pids);
    free(kernel);
}

bool kernel_list_pids(Kernel *kernel, PidList *pids) {
    Clocks began = source_clocks();
    if (!listing_update(&kernel->listing, began.awake_ns))
        return false;
    pids->count = kernel->listing.pids.count;
    ARRAY_RESERVE(pids, pids->count);
    memcpy(pids->items, kernel->listing.pids.items, pids->count * sizeof *pids->items);
    kernel->listed_before = kernel->listed;
    kernel->listed = began;
    return true;
}

static KernelStatus status_from_errno() {
    return errno == ENOENT || errno == ESRCH ? KERNEL_GONE : KERNEL_FAILED;
}

static KernelStatus read_stat(int32_t pid, Stat *stat) {
    ProcText file;
    if (!procfs_read_process(pid, "stat", &file))
        return status_from_errno();
    const char *opening = strchr(file.text, '(');
    const char *closing = strrchr(file.text, ')'); /* A name can hold brackets and spaces. */
    const size_t wanted = STAT_FIELD_COUNT - STAT_PPID;
    if (!opening || !closing || strlen(closing) < 4 ||
        procfs_numbers(closing + 3, stat->fields + STAT_PPID, wanted) != wanted)
        return KERNEL_FAILED;
    text_copy(stat->name, sizeof stat->name, opening + 1, (size_t)(closing - opening - 1));
    /* A process whose first thread has ended is shown as a zombie while the others work on. */
    stat->zombie = closing[2] == 'Z' && stat->fields[STAT_THREADS] <= 1;
    bool is_thread = stat->fields[STAT_EXIT_SIGNAL] == UINT64_MAX;
    bool is_being_reaped = closing[2] == 'X' || stat->fields[STAT_THREADS] == 0;
    return is_thread || is_being_reaped ? KERNEL_GONE : KERNEL_OK;
}

static uint64_t id_of(int32_t pid, const Stat *stat) {
    return stat->fields[STAT_START_TICKS] << PID_BITS | (uint64_t)pid;
}

static void take_identity(const Stat *stat, ProcessReading *process) {
    memcpy(process->name, stat->name, strlen(stat->name) + 1);
    process->ppid = (int32_t)stat->fields[STAT_PPID];
    process->zombie = stat->zombie;
}

/* The kernel gives a start in whole ticks, on a clock that runs in suspend. Neither may make a
 * newborn look older than the reading before, or its first CPU time would be lost as a baseline.
 * So this takes the tick's end, and never goes back past a listing that preceded the start. */
static void take_start(const Kernel *kernel, const Stat *stat, ProcessReading *process) {
    Clocks now = source_clocks();
    uint64_t start_ns = stat->fields[STAT_START_TICKS] * kernel->tick_ns;
    process->start_time_s = now.time_s - (from_nano(now.elapsed_ns) - from_nano(start_ns));
    uint64_t latest_ns = min_u64(start_ns + kernel->tick_ns, now.elapsed_ns);
    uint64_t age_ns = now.elapsed_ns - latest_ns;
    process->start_awake_ns = now.awake_ns - min_u64(age_ns, now.awake_ns);
    if (latest_ns > kernel->listed_before.elapsed_ns)
        process->start_awake_ns = max_u64(process->start_awake_ns, kernel->listed_before.awake_ns);
}

KernelStatus kernel_identify(Kernel *kernel, ProcessReading *process) {
    Stat stat;
    KernelStatus status = read_stat(process->pid, &stat);
    if (status != KERNEL_OK)
        return status;
    process->id = id_of(process->pid, &stat);
    take_identity(&stat, process);
    take_start(kernel, &stat, process);
    return KERNEL_OK;
}

static bool read_block(int32_t pid, const char *file, StringBlock *block) {
    block->count = 0;
    int descriptor = procfs_open(pid, file);
    if (descriptor < 0)
        return false;
    ssize_t bytes;
    do {
        ARRAY_RESERVE(block, block->count + 4096);
        bytes = read(descriptor, block->items + block->count, block->capacity - block->count);
        block->count += bytes > 0 ? (size_t)bytes : 0;
    } while (bytes > 0 && block->count < MAX_BLOCK_BYTES);
    close(descriptor);
    return block->count > 0;
}

bool kernel_read_arguments(Kernel *, int32_t pid, StringBlock *arguments,
                           StringBlock *environment) {
    if (!read_block(pid, "cmdline", arguments))
        return false;
    read_block(pid, "environ", environment); /* Another user's is closed to us, and stays empty. */
    return true;
}

static void watch_parent(KernelProcess *handle, int32_t ppid) {
    handle->parent_cpu_ns = UNREAD;
    if (clock_getcpuclockid(ppid, &handle->parent_clock) != 0)
        handle->parent_clock = CLOCK_MONOTONIC; /* which never stands */
}

KernelProcess *kernel_process_open(Kernel *kernel, const ProcessReading *identified) {
    KernelProcess *handle = alloc_zeroed(1, sizeof *handle);
    handle->kernel = kernel;
    handle->statm = -1;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        kernel->descriptors_held + SPARE_DESCRIPTORS < limit.rlim_cur)
        handle->statm = procfs_open(identified->pid, "statm");
    kernel->descriptors_held += handle->statm >= 0;
    handle->has_clock = clock_getcpuclockid(identified->pid, &handle->clock) == 0;
    watch_parent(handle, identified->ppid);
    return handle;
}

void kernel_process_close(KernelProcess *handle) {
    if (handle->statm >= 0) {
        close(handle->statm);
        handle->kernel->descriptors_held--;
    }
    free(handle);
}

static uint64_t read_clock_ns(clockid_t clock) {
    struct timespec time;
    if (clock_gettime(clock, &time) != 0)
        return UNREAD;
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

/* Only the total is exact. The kernel's ticks share it out, as far as they can without either
 * share going back. */
static void take_cpu(KernelProcess *handle, uint64_t cpu_ns, const Stat *stat, uint64_t *counters) {
    uint64_t tick_ns = handle->kernel->tick_ns;
    uint64_t grown_ns = cpu_ns - min_u64(cpu_ns, handle->cpu_ns);
    uint64_t system_ns = max_u64(stat->fields[STAT_SYSTEM_TICKS] * tick_ns, handle->system_ns);
    handle->system_ns = min_u64(system_ns, handle->system_ns + grown_ns);
    handle->cpu_ns += grown_ns;
    counters[LIFETIME_CPU_SYSTEM] = handle->system_ns;
    counters[LIFETIME_CPU_USER] = handle->cpu_ns - handle->system_ns;
    counters[LIFETIME_CHILD_CPU] =
        (stat->fields[STAT_CHILD_USER_TICKS] + stat->fields[STAT_CHILD_SYSTEM_TICKS]) * tick_ns;
}

/* A footprint is the memory that no file backs, wherever it is now. */
static void read_memory(int32_t pid, const Stat *stat, uint64_t *counters) {
    if (stat->zombie || (stat->fields[STAT_FLAGS] & KERNEL_THREAD_FLAG)) {
        counters[LIFETIME_MEMORY] = counters[LIFETIME_RESIDENT] = counters[LIFETIME_WIRED] = 0;
        return;
    }
    ProcText status;
    procfs_read_process(pid, "status", &status);
    uint64_t swapped = procfs_number(&status, "VmSwap"); /* the last of these in the file */
    counters[LIFETIME_MEMORY] = swapped == UNREAD ? UNREAD
                                                  : swapped + procfs_number(&status, "RssAnon") +
                                                        procfs_number(&status, "RssShmem");
    counters[LIFETIME_RESIDENT] = procfs_number(&status, "VmRSS");
    counters[LIFETIME_WIRED] = procfs_number(&status, "VmLck");
}

/* Linux adds the I/O of reaped children to their parent's, which is then no longer its own. */
static void read_disk(int32_t pid, const Stat *stat, uint64_t *counters) {
    ProcText io;
    io.text[0] = '\0';
    if (stat->fields[STAT_CHILD_MINOR_FAULTS] == 0 &&
        !(stat->fields[STAT_FLAGS] & KERNEL_THREAD_FLAG))
        procfs_read_process(pid, "io", &io);
    uint64_t written = procfs_number(&io, "write_bytes");
    uint64_t cancelled = procfs_number(&io, "cancelled_write_bytes");
    counters[LIFETIME_DISK_READ] = procfs_number(&io, "read_bytes");
    counters[LIFETIME_DISK_WRITE] = written;
    counters[LIFETIME_LOGICAL_WRITE] =
        cancelled == UNREAD ? UNREAD : written - min_u64(written, cancelled);
}

/* A new name alone is no exec, since a process can rename itself. */
static bool notice_exec(KernelProcess *handle, const Stat *stat, const ProcessReading *process) {
    uint64_t start = stat->fields[STAT_ARGUMENTS_START];
    uint64_t end = stat->fields[STAT_ARGUMENTS_END];
    if (start == 0)
        return strcmp(stat->name, process->name) != 0;
    bool moved = start != handle->arguments_start || end != handle->arguments_end;
    handle->arguments_start = start;
    handle->arguments_end = end;
    return moved;
}

/* A parent has to run in order to exit, so while its clock stands, it is still the parent. */
static uint64_t read_parent_clock_ns(const KernelProcess *handle, const ProcessReading *process) {
    if (process->ppid <= 1)
        return 0;
    Kernel *kernel = handle->kernel;
    uint64_t now_ns = read_clock_ns(CLOCK_MONOTONIC);
    if (kernel->parent.clock != handle->parent_clock ||
        now_ns - kernel->parent.read_ns > NS_PER_MS) {
        kernel->parent.clock = handle->parent_clock;
        kernel->parent.cpu_ns = read_clock_ns(handle->parent_clock);
        kernel->parent.read_ns = now_ns;
    }
    return kernel->parent.cpu_ns;
}

KernelStatus kernel_process_read(Kernel *, KernelProcess *handle, ProcessReading *process,
                                 bool *replaced) {
    /* These come first, so that whatever changes during this read shows at the next. */
    uint64_t cpu_ns = handle->has_clock ? read_clock_ns(handle->clock) : UNREAD;
    if (handle->whole && handle->is_kernel_thread && cpu_ns == handle->cpu_ns)
        return KERNEL_OK;
    uint64_t parent_cpu_ns = read_parent_clock_ns(handle, process);
    ProcText pages;
    bool pages_read = handle->statm >= 0 ? procfs_reread(handle->statm, &pages)
                                         : procfs_read_process(process->pid, "statm", &pages);
    bool still = handle->whole && pages_read && cpu_ns == handle->cpu_ns &&
                 strcmp(pages.text, handle->pages) == 0;
    if (still && parent_cpu_ns != UNREAD && parent_cpu_ns == handle->parent_cpu_ns)
        return KERNEL_OK;

    handle->whole = false;
    Stat stat;
    KernelStatus status = read_stat(process->pid, &stat);
    if (status != KERNEL_OK)
        return status;
    if (id_of(process->pid, &stat) != process->id)
        return KERNEL_GONE;
    /* It may have run on to its exit since the clock was read, and a zombie's figures are final. */
    if (stat.zombie && handle->has_clock)
        cpu_ns = read_clock_ns(handle->clock);
    if (cpu_ns == UNREAD)
        return KERNEL_FAILED;
    *replaced = notice_exec(handle, &stat, process);
    int32_t old_ppid = process->ppid;
    take_identity(&stat, process);
    handle->parent_cpu_ns = parent_cpu_ns;
    if (process->ppid != old_ppid)
        watch_parent(handle, process->ppid);
    handle->is_kernel_thread = stat.fields[STAT_FLAGS] & KERNEL_THREAD_FLAG;
    take_cpu(handle, cpu_ns, &stat, process->counters);
    process->counters[LIFETIME_PAGEINS] = stat.fields[STAT_MAJOR_FAULTS];
    process->counters[LIFETIME_THREADS] = stat.zombie ? 0 : stat.fields[STAT_THREADS];
    if (!still) {
        read_memory(process->pid, &stat, process->counters);
        read_disk(process->pid, &stat, process->counters);
    }
    text_copy(handle->pages, sizeof handle->pages, pages.text, sizeof pages.text);
    handle->whole = process->counters[LIFETIME_RESIDENT] != UNREAD;
    return KERNEL_OK;
}

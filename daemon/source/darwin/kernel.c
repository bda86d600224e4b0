/* The tracker's view of a Mac's processes. */
#include "daemon/source/processes/kernel.h"

#include <errno.h>
#include <mach/mach.h>
#include <math.h>
#include <string.h>
#include <sys/sysctl.h>

#include "daemon/source/darwin/process_identity.h"
#include "daemon/source/darwin/system.h"

constexpr int DARWIN_WITH_NEURAL_MEMORY = 24;

typedef struct rusage_info_v6 Usage;

struct Kernel {
    Timebase timebase;
    /* A counter that is not collected reads 0. These are set by the system's word, or by any value
     * above 0. */
    bool asked_system;
    bool counts_energy;
    bool counts_cycles;
    bool counts_neural_memory;
};

struct KernelProcess {
    bool read_before;
    int32_t version;
    task_name_t task; /* or 0 */
    /* Threads and graphics memory cannot change while `usage` stays the same. */
    Usage usage;
    uint64_t threads;
    uint64_t gpu_memory_bytes;
};

Kernel *kernel_create() {
    return alloc_zeroed(1, sizeof(Kernel));
}

void kernel_destroy(Kernel *kernel) {
    free(kernel);
}

bool kernel_list_pids(Kernel *, PidList *pids) {
    return process_list_pids(pids);
}

static KernelStatus status_of_errno() {
    return errno == ESRCH ? KERNEL_GONE : KERNEL_FAILED;
}

static bool read_usage(int32_t pid, Usage *usage) {
    return proc_pid_rusage(pid, RUSAGE_INFO_V6, (rusage_info_t *)usage) == 0;
}

/* The one source of a start time that is open for other users' processes. */
static double read_start_time_s(int32_t pid) {
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
    struct kinfo_proc info;
    size_t size = sizeof info;
    if (sysctl(name, COUNT_OF(name), &info, &size, nullptr, 0) != 0 || size != sizeof info)
        return NAN;
    return (double)info.kp_proc.p_starttime.tv_sec + (double)info.kp_proc.p_starttime.tv_usec / 1e6;
}

static KernelStatus confirm_holder(int32_t pid, uint64_t id) {
    UniqueIdInfo unique;
    if (!process_info(pid, PIDINFO_UNIQUE_ID, &unique, sizeof unique))
        return status_of_errno();
    return unique.id == id ? KERNEL_OK : KERNEL_GONE;
}

KernelStatus kernel_identify(Kernel *kernel, ProcessReading *process) {
    int32_t pid = process->pid;
    UniqueIdInfo first;
    if (!process_info(pid, PIDINFO_UNIQUE_ID, &first, sizeof first))
        return status_of_errno();
    Usage usage;
    bool ours = read_usage(pid, &usage);
    ProcessIdentity identity;
    if (!process_identity_read(pid, ours, &identity))
        return status_of_errno();

    ProcessReading found = *process;
    found.id = first.id;
    found.parent_id = first.parent_id;
    found.ppid = identity.ppid;
    found.zombie = identity.zombie;
    found.app_id = process_coalition(pid);
    found.start_time_s =
        isnan(identity.start_time_s) ? read_start_time_s(pid) : identity.start_time_s;
    if (ours)
        found.start_awake_ns = timebase_ns(&kernel->timebase, usage.ri_proc_start_abstime);
    process_identity_name(pid, &identity, found.name);

    KernelStatus status = confirm_holder(pid, found.id);
    if (status == KERNEL_OK)
        *process = found;
    return status;
}

/* Appends up to `most` strings from `*at`, which it moves past them. */
static void take_strings(const char **at, const char *end, size_t most, StringBlock *block) {
    block->count = 0;
    const char *start = *at;
    for (const char *nul; most > 0 && (nul = memchr(*at, '\0', (size_t)(end - *at))); most--)
        *at = nul + 1;
    if (*at == start)
        return;
    ARRAY_RESERVE(block, (size_t)(*at - start));
    block->count = (size_t)(*at - start);
    memcpy(block->items, start, block->count);
}

/* The count of arguments, the executable's path padded to 8 bytes, the arguments, then the
 * environment. The padding is measured, not skipped: after an empty first argument, skipping would
 * take a variable for the last argument. */
static bool split_arguments(const char *area, size_t size, StringBlock *arguments,
                            StringBlock *environment) {
    int count = 0;
    if (size <= sizeof count)
        return false;
    memcpy(&count, area, sizeof count);
    size_t path_bytes = (strnlen(area + sizeof count, size - sizeof count) + 8) / 8 * 8;
    if (count < 0 || sizeof count + path_bytes > size)
        return false;
    const char *at = area + sizeof count + path_bytes;
    take_strings(&at, area + size, (size_t)count, arguments);
    take_strings(&at, area + size, SIZE_MAX, environment);
    return true;
}

bool kernel_read_arguments(Kernel *, int32_t pid, StringBlock *arguments,
                           StringBlock *environment) {
    int name[] = {CTL_KERN, KERN_PROCARGS2, pid};
    size_t size = 0;
    if (sysctl(name, COUNT_OF(name), nullptr, &size, nullptr, 0) != 0)
        return false;
    /* A buffer that is too small gets the end of the area and no error, so it may not be full. */
    size_t room = ++size;
    char *area = alloc_zeroed(room, 1);
    bool read = sysctl(name, COUNT_OF(name), area, &size, nullptr, 0) == 0 && size < room &&
                split_arguments(area, size, arguments, environment);
    free(area);
    return read;
}

KernelProcess *kernel_process_open(Kernel *, const ProcessReading *) {
    KernelProcess *handle = alloc_zeroed(1, sizeof *handle);
    handle->threads = handle->gpu_memory_bytes = UNREAD;
    return handle;
}

static void forget_task(KernelProcess *handle) {
    if (handle->task)
        mach_port_deallocate(mach_task_self(), handle->task);
    handle->task = MACH_PORT_NULL;
    handle->threads = handle->gpu_memory_bytes = UNREAD;
}

void kernel_process_close(KernelProcess *handle) {
    if (handle)
        forget_task(handle);
    free(handle);
}

/* The name port allows task_info and little else. task_for_pid needs root, and can block. */
static void read_gpu_memory(KernelProcess *handle, int32_t pid) {
    if (!handle->task && task_name_for_pid(mach_task_self(), pid, &handle->task) != KERN_SUCCESS)
        handle->task = MACH_PORT_NULL;
    task_vm_info_data_t info;
    mach_msg_type_number_t count = TASK_VM_INFO_REV3_COUNT;
    if (handle->task &&
        task_info(handle->task, TASK_VM_INFO, (task_info_t)&info, &count) == KERN_SUCCESS &&
        count >= TASK_VM_INFO_REV3_COUNT && info.ledger_tag_graphics_footprint >= 0 &&
        info.ledger_tag_graphics_footprint_compressed >= 0)
        handle->gpu_memory_bytes = (uint64_t)info.ledger_tag_graphics_footprint +
                                   (uint64_t)info.ledger_tag_graphics_footprint_compressed;
    else
        forget_task(handle);
}

static void read_task(KernelProcess *handle, int32_t pid, const Usage *usage) {
    bool changed = memcmp(usage, &handle->usage, sizeof *usage) != 0;
    handle->usage = *usage;
    if (changed || handle->gpu_memory_bytes == UNREAD)
        read_gpu_memory(handle, pid);
    struct proc_taskinfo task;
    if (changed || handle->threads == UNREAD)
        handle->threads = process_info(pid, PROC_PIDTASKINFO, &task, sizeof task)
                              ? (uint64_t)task.pti_threadnum
                              : UNREAD;
}

static uint64_t if_collected(bool *collected, uint64_t value) {
    *collected |= value > 0;
    return *collected ? value : UNREAD;
}

/* These come from signed ledgers, which can dip below zero. */
static uint64_t ledger_balance(uint64_t value) {
    return value <= INT64_MAX ? value : UNREAD;
}

static void ask_system(Kernel *kernel) {
    int version = system_darwin_version();
    kernel->asked_system = system_counts_energy(&kernel->counts_energy) && version != 0;
    kernel->counts_neural_memory |= version >= DARWIN_WITH_NEURAL_MEMORY;
    kernel->counts_cycles |= kernel->counts_energy;
}

static void set_counters(Kernel *kernel, const Usage *usage, uint64_t *counters) {
    if (!kernel->asked_system)
        ask_system(kernel);
    Timebase *timebase = &kernel->timebase;
    counters[LIFETIME_CPU_USER] = timebase_ns(timebase, usage->ri_user_time);
    counters[LIFETIME_CPU_SYSTEM] = timebase_ns(timebase, usage->ri_system_time);
    counters[LIFETIME_CHILD_CPU] =
        timebase_ns(timebase, usage->ri_child_user_time + usage->ri_child_system_time);
    counters[LIFETIME_RUNNABLE] = timebase_ns(timebase, usage->ri_runnable_time);
    counters[LIFETIME_BILLED] = timebase_ns(timebase, usage->ri_billed_system_time);
    counters[LIFETIME_SERVICED] = timebase_ns(timebase, usage->ri_serviced_system_time);
    counters[LIFETIME_CYCLES] = if_collected(&kernel->counts_cycles, usage->ri_cycles);
    counters[LIFETIME_INSTRUCTIONS] = if_collected(&kernel->counts_cycles, usage->ri_instructions);
    counters[LIFETIME_CPU_ENERGY] = if_collected(&kernel->counts_energy, usage->ri_energy_nj);
    counters[LIFETIME_MEMORY] = ledger_balance(usage->ri_phys_footprint);
    counters[LIFETIME_RESIDENT] = ledger_balance(usage->ri_resident_size);
    counters[LIFETIME_WIRED] = ledger_balance(usage->ri_wired_size);
    counters[LIFETIME_PEAK_MEMORY] = ledger_balance(usage->ri_lifetime_max_phys_footprint);
    counters[LIFETIME_PAGEINS] = usage->ri_pageins;
    counters[LIFETIME_DISK_READ] = usage->ri_diskio_bytesread;
    counters[LIFETIME_DISK_WRITE] = usage->ri_diskio_byteswritten;
    counters[LIFETIME_LOGICAL_WRITE] = ledger_balance(usage->ri_logical_writes);
    counters[LIFETIME_IDLE_WAKEUPS] = usage->ri_pkg_idle_wkups;
    counters[LIFETIME_INTERRUPT_WAKEUPS] = usage->ri_interrupt_wkups;

    uint64_t neural_bytes = 0;
    memcpy(&neural_bytes, (const char *)usage + RUSAGE_NEURAL_OFFSET, sizeof neural_bytes);
    counters[LIFETIME_NEURAL] =
        if_collected(&kernel->counts_neural_memory, ledger_balance(neural_bytes));
}

/* A zombie's usage still shows the memory that it had at its exit. */
static void empty_zombie(uint64_t *counters) {
    counters[LIFETIME_MEMORY] = counters[LIFETIME_RESIDENT] = counters[LIFETIME_WIRED] = 0;
    counters[LIFETIME_GPU_MEMORY] = counters[LIFETIME_THREADS] = 0;
    if (counters[LIFETIME_NEURAL] != UNREAD)
        counters[LIFETIME_NEURAL] = 0;
}

/* Reads by pid first, and last checks whose the pid is. */
static KernelStatus read_checked(KernelProcess *handle, const ProcessReading *process,
                                 bool *has_usage, ProcessIdentity *identity) {
    Usage usage;
    *has_usage = read_usage(process->pid, &usage);
    if (*has_usage && usage.ri_proc_exit_abstime == 0)
        read_task(handle, process->pid, &usage);
    else if (*has_usage)
        handle->usage = usage;
    KernelStatus status = KERNEL_OK;
    if (!process_identity_read(process->pid, *has_usage, identity))
        status = status_of_errno();
    else if (identity->unique.id != process->id)
        status = KERNEL_GONE;
    if (status != KERNEL_OK) /* The port may be a stranger's. */
        forget_task(handle);
    return status;
}

/* The first read cannot tell an exec by the version, which the identification did not keep. */
static bool follow_exec(KernelProcess *handle, const ProcessIdentity *identity,
                        ProcessReading *process) {
    bool first = !handle->read_before;
    if (!first && handle->version == identity->unique.version)
        return false;
    handle->read_before = true;
    handle->version = identity->unique.version;
    char name[NAME_BYTES];
    process_identity_name(process->pid, identity, name);
    if (first && strncmp(process->name, name, strlen(name)) == 0)
        return false;
    memcpy(process->name, name, sizeof name);
    return true;
}

/* Tries again for what a failed call left out of the identification. */
static void complete_identity(ProcessReading *process, const ProcessIdentity *identity) {
    bool lacks_app = !process->app_id && !identity->zombie;
    if (!lacks_app && !isnan(process->start_time_s))
        return;
    uint64_t app_id = lacks_app ? process_coalition(process->pid) : process->app_id;
    double start_time_s = process->start_time_s;
    if (isnan(start_time_s))
        start_time_s = read_start_time_s(process->pid);
    if (confirm_holder(process->pid, process->id) == KERNEL_OK) {
        process->app_id = app_id;
        process->start_time_s = start_time_s;
    }
}

KernelStatus kernel_process_read(Kernel *kernel, KernelProcess *handle, ProcessReading *process,
                                 bool *replaced) {
    bool has_usage = false;
    ProcessIdentity identity;
    KernelStatus status = read_checked(handle, process, &has_usage, &identity);
    if (status == KERNEL_OK && handle->read_before && handle->version != identity.unique.version) {
        forget_task(handle); /* An exec makes a new task. */
        status = read_checked(handle, process, &has_usage, &identity);
    }
    for (int i = 0; i < LIFETIME_METRIC_COUNT; i++)
        process->counters[i] = UNREAD;
    *replaced = status == KERNEL_OK && follow_exec(handle, &identity, process);
    if (status != KERNEL_OK)
        return status;

    process->ppid = identity.ppid;
    complete_identity(process, &identity);
    /* It may have exited since its usage was read, and then that is not final yet. */
    process->zombie = has_usage ? handle->usage.ri_proc_exit_abstime != 0 : identity.zombie;
    if (!has_usage)
        return KERNEL_OK;
    process->start_awake_ns = timebase_ns(&kernel->timebase, handle->usage.ri_proc_start_abstime);
    set_counters(kernel, &handle->usage, process->counters);
    process->counters[LIFETIME_THREADS] = handle->threads;
    process->counters[LIFETIME_GPU_MEMORY] = handle->gpu_memory_bytes;
    if (process->zombie)
        empty_zombie(process->counters);
    return KERNEL_OK;
}

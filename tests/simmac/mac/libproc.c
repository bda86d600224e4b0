/* libproc. Most of its calls return 0 on failure. */
#include <libproc.h>
#include <string.h>
#include <unistd.h>

#include "common/units.h"
#include "tests/simmac/mac/private.h"
#include "tests/simmac/mac/processes.h"

constexpr int FLAVOR_IDS = 17;
constexpr int FLAVOR_BSD_AND_IDS = 18;
constexpr int FLAVOR_COALITIONS = 20;
constexpr int SPARE_PIDS = 20;
constexpr int UUID_BYTES = 16;
constexpr int RUSAGE_V6_SLOTS = 56;
constexpr int RUSAGE_SLOTS_BEFORE_MACOS_15 = 44;

/* The 64-bit slots of rusage_info_v6, by name because older SDKs declare fewer. */
static const char *const rusage_slots[] = {"ri_user_time",
                                           "ri_system_time",
                                           "ri_pkg_idle_wkups",
                                           "ri_interrupt_wkups",
                                           "ri_pageins",
                                           "ri_wired_size",
                                           "ri_resident_size",
                                           "ri_phys_footprint",
                                           "ri_proc_start_abstime",
                                           "ri_proc_exit_abstime",
                                           "ri_child_user_time",
                                           "ri_child_system_time",
                                           "ri_child_pkg_idle_wkups",
                                           "ri_child_interrupt_wkups",
                                           "ri_child_pageins",
                                           "ri_child_elapsed_abstime",
                                           "ri_diskio_bytesread",
                                           "ri_diskio_byteswritten",
                                           "ri_cpu_time_qos_default",
                                           "ri_cpu_time_qos_maintenance",
                                           "ri_cpu_time_qos_background",
                                           "ri_cpu_time_qos_utility",
                                           "ri_cpu_time_qos_legacy",
                                           "ri_cpu_time_qos_user_initiated",
                                           "ri_cpu_time_qos_user_interactive",
                                           "ri_billed_system_time",
                                           "ri_serviced_system_time",
                                           "ri_logical_writes",
                                           "ri_lifetime_max_phys_footprint",
                                           "ri_instructions",
                                           "ri_cycles",
                                           "ri_billed_energy",
                                           "ri_serviced_energy",
                                           "ri_interval_max_phys_footprint",
                                           "ri_runnable_time",
                                           "ri_flags",
                                           "ri_user_ptime",
                                           "ri_system_ptime",
                                           "ri_pinstructions",
                                           "ri_pcycles",
                                           "ri_energy_nj",
                                           "ri_penergy_nj",
                                           "ri_secure_time_in_system",
                                           "ri_secure_ptime_in_system",
                                           "ri_neural_footprint",
                                           "ri_lifetime_max_neural_footprint",
                                           "ri_interval_max_neural_footprint"};

typedef struct {
    uint8_t uuid[UUID_BYTES];
    uint64_t unique_id, parent_unique_id;
    int32_t id_version;
    uint8_t rest[20];
} ProcessIds;

typedef union {
    struct proc_bsdshortinfo brief;
    struct proc_taskinfo task;
    struct proc_taskallinfo all;
    struct {
        struct proc_bsdinfo bsd;
        ProcessIds ids;
    } identified;
    ProcessIds ids;
    uint64_t coalitions[5];
} ProcessInfo;

typedef struct {
    int flavor;
    int size;
    bool any_user, sees_zombies;
} Flavor;

static const Flavor flavors[] = {
    {PROC_PIDTASKALLINFO, sizeof(struct proc_taskallinfo), false, false},
    {PROC_PIDTBSDINFO, sizeof(struct proc_bsdinfo), false, true},
    {PROC_PIDTASKINFO, sizeof(struct proc_taskinfo), false, false},
    {PROC_PIDT_SHORTBSDINFO, sizeof(struct proc_bsdshortinfo), true, true},
    {FLAVOR_IDS, sizeof(ProcessIds), true, true},
    {FLAVOR_BSD_AND_IDS, sizeof(struct proc_bsdinfo) + sizeof(ProcessIds), false, true},
    {FLAVOR_COALITIONS, 5 * sizeof(uint64_t), true, false},
};

uid_t getuid() {
    return CALLER_UID;
}

uid_t geteuid() {
    return CALLER_UID;
}

/* Newest first and zombies last, as the kernel keeps them. Returns bytes. */
static int list_pids(Call call, uint32_t type, uint32_t wanted, int *pids, int size) {
    KERNEL_LOCKED;
    if (call_fails(call, nullptr))
        return fail_with(INJECTED_ERRNO, 0);
    if (type != PROC_ALL_PIDS && type != PROC_UID_ONLY && type != PROC_PPID_ONLY)
        return fail_with(EINVAL, 0);
    const ProcessTable *table = processes_all();
    if (!pids)
        return (int)((table->count + SPARE_PIDS) * sizeof *pids);
    if (size < (int)sizeof *pids)
        return fail_with(ENOMEM, 0);
    size_t count = 0;
    for (int zombies = 0; zombies < 2; zombies++) {
        for (size_t i = table->count; i-- && count < (size_t)size / sizeof *pids;) {
            const Process *process = &table->items[i];
            uint32_t trait = type == PROC_UID_ONLY ? process->uid : (uint32_t)process->ppid;
            if (process->zombie == zombies && (type == PROC_ALL_PIDS || trait == wanted))
                pids[count++] = (int)process->pid;
        }
    }
    return (int)(count * sizeof *pids);
}

int proc_listpids(uint32_t type, uint32_t typeinfo, void *buffer, int buffersize) {
    return list_pids(CALL_proc_listpids, type, typeinfo, buffer, buffersize);
}

int proc_listallpids(void *buffer, int buffersize) {
    return list_pids(CALL_proc_listallpids, PROC_ALL_PIDS, 0, buffer, buffersize) /
           (int)sizeof(int);
}

int proc_listchildpids(pid_t ppid, void *buffer, int buffersize) {
    return list_pids(CALL_proc_listchildpids, PROC_PPID_ONLY, (uint32_t)ppid, buffer, buffersize) /
           (int)sizeof(int);
}

/* nullptr, with errno, if the caller may not see it. */
static const Process *visible_process(bool fails, int pid, bool any_user, bool zombies) {
    const Process *process = process_find(pid);
    if (fails)
        errno = INJECTED_ERRNO;
    else if (!process || (process->zombie && !zombies))
        errno = ESRCH;
    else if (!any_user && process->uid != CALLER_UID)
        errno = EPERM;
    else
        return process;
    return nullptr;
}

/* It names the executable, so an exec of the same one leaves it as it was. */
static void fill_uuid(const Process *process, uint8_t uuid[UUID_BYTES]) {
    const char *const texts[] = {process->path, process->name};
    size_t at = 0;
    memset(uuid, 0x55, UUID_BYTES);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        for (const char *next = texts[i]; *next; next++, at = (at + 1) % UUID_BYTES)
            uuid[at] = (uint8_t)(uuid[at] * 31 + *next);
}

static void fill_ids(const Process *process, ProcessIds *ids) {
    fill_uuid(process, ids->uuid);
    ids->unique_id = process->unique_id;
    ids->parent_unique_id = process->parent_unique_id;
    ids->id_version = process->id_version;
}

static void fill_bsd(const Process *process, struct proc_bsdinfo *info) {
    info->pbi_flags = PROC_FLAG_LP64 | (process->zombie ? PROC_FLAG_INEXIT : 0);
    info->pbi_status = process->zombie ? SZOMB : SRUN;
    info->pbi_pid = info->pbi_pgid = (uint32_t)process->pid;
    info->pbi_ppid = (uint32_t)process->ppid;
    info->pbi_uid = info->pbi_ruid = info->pbi_svuid = process->uid;
    info->pbi_gid = info->pbi_rgid = info->pbi_svgid = CALLER_GID;
    memcpy(info->pbi_comm, process->name, strnlen(process->name, sizeof info->pbi_comm - 1));
    memcpy(info->pbi_name, process->name, strnlen(process->name, sizeof info->pbi_name - 1));
    info->pbi_start_tvsec = (uint64_t)process->start_time.tv_sec;
    info->pbi_start_tvusec = (uint64_t)process->start_time.tv_usec;
}

static void fill_brief(const Process *process, struct proc_bsdshortinfo *info) {
    struct proc_bsdinfo full = {};
    fill_bsd(process, &full);
    info->pbsi_flags = full.pbi_flags;
    info->pbsi_status = full.pbi_status;
    info->pbsi_pid = info->pbsi_pgid = full.pbi_pid;
    info->pbsi_ppid = full.pbi_ppid;
    info->pbsi_uid = info->pbsi_ruid = info->pbsi_svuid = full.pbi_uid;
    info->pbsi_gid = info->pbsi_rgid = info->pbsi_svgid = full.pbi_gid;
    memcpy(info->pbsi_comm, full.pbi_comm, sizeof info->pbsi_comm);
}

static void fill_task(const Process *process, struct proc_taskinfo *info) {
    info->pti_resident_size = (uint64_t)process_counter(process, "rusage", "ri_resident_size");
    info->pti_total_user = (uint64_t)process_counter(process, "rusage", "ri_user_time");
    info->pti_total_system = (uint64_t)process_counter(process, "rusage", "ri_system_time");
    info->pti_pageins = (int32_t)process_counter(process, "rusage", "ri_pageins");
    info->pti_threadnum = (int32_t)machine_field(process->json, "threads", 1);
}

static void fill_info(const Process *process, int flavor, ProcessInfo *info) {
    switch (flavor) {
    case PROC_PIDTASKALLINFO:
        fill_bsd(process, &info->all.pbsd);
        fill_task(process, &info->all.ptinfo);
        break;
    case PROC_PIDTASKINFO:
        fill_task(process, &info->task);
        break;
    case PROC_PIDT_SHORTBSDINFO:
        fill_brief(process, &info->brief);
        break;
    case FLAVOR_IDS:
        fill_ids(process, &info->ids);
        break;
    case FLAVOR_COALITIONS:
        info->coalitions[0] = process->coalition;
        info->coalitions[1] = process->coalition + 1000000; /* its jetsam coalition */
        break;
    default:
        fill_bsd(process, &info->identified.bsd);
        fill_ids(process, &info->identified.ids);
    }
}

int proc_pidinfo(int pid, int flavor, uint64_t arg, void *buffer, int buffersize) {
    KERNEL_LOCKED;
    bool fails = call_fails_for(CALL_proc_pidinfo, flavor);
    const Flavor *kind = flavors;
    while (kind->flavor != flavor)
        if (++kind == flavors + COUNT_OF(flavors))
            return fail_with(EINVAL, 0);
    if (buffersize < kind->size)
        return fail_with(ENOMEM, 0);
    const Process *process = visible_process(fails, pid, kind->any_user, kind->sees_zombies && arg);
    if (!process)
        return 0;
    ProcessInfo info;
    memset(&info, 0, sizeof info);
    fill_info(process, flavor, &info);
    memcpy(buffer, &info, (size_t)kind->size);
    return kind->size;
}

int proc_name(int pid, void *buffer, uint32_t buffersize) {
    KERNEL_LOCKED;
    struct proc_bsdinfo info = {};
    if (buffersize < sizeof info.pbi_name)
        return fail_with(ENOMEM, 0);
    const Process *process =
        visible_process(call_fails_for(CALL_proc_name, pid), pid, false, false);
    if (!process)
        return 0;
    fill_bsd(process, &info);
    memcpy(buffer, info.pbi_name, sizeof info.pbi_name);
    return (int)strlen(info.pbi_name);
}

int proc_pidpath(int pid, void *buffer, uint32_t buffersize) {
    KERNEL_LOCKED;
    if (buffersize < PROC_PIDPATHINFO_SIZE || buffersize > PROC_PIDPATHINFO_MAXSIZE)
        return fail_with(buffersize < PROC_PIDPATHINFO_SIZE ? ENOMEM : EOVERFLOW, 0);
    const Process *process =
        visible_process(call_fails_for(CALL_proc_pidpath, pid), pid, true, false);
    if (!process)
        return 0;
    if (!*process->path)
        return fail_with(ENOENT, 0);
    memset(buffer, 0, buffersize);
    memcpy(buffer, process->path, strnlen(process->path, buffersize - 1));
    return (int)strlen(buffer);
}

int proc_pid_rusage(int pid, int flavor, rusage_info_t *buffer) {
    static const size_t flavor_slots[] = {10, 16, 18, 27, 35, 36, RUSAGE_V6_SLOTS};
    KERNEL_LOCKED;
    const Process *process =
        visible_process(call_fails_for(CALL_proc_pid_rusage, pid), pid, false, true);
    if (!process)
        return -1;
    if (flavor < 0 || flavor > (simulated_mac.macos >= 13 ? RUSAGE_INFO_V6 : RUSAGE_INFO_V5))
        return fail_with(EINVAL, -1);
    struct {
        uint8_t uuid[UUID_BYTES];
        int64_t slots[RUSAGE_V6_SLOTS];
    } usage = {};
    fill_uuid(process, usage.uuid);
    size_t known =
        simulated_mac.macos >= 15 ? COUNT_OF(rusage_slots) : RUSAGE_SLOTS_BEFORE_MACOS_15;
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(process->json, "rusage"), name, value) {
        size_t slot = 0;
        while (slot < known && strcmp(rusage_slots[slot], name) != 0)
            slot++;
        if (slot < known)
            usage.slots[slot] = process_counter(process, "rusage", name);
    }
    uint64_t exit_ticks = ticks_from_ns(process->exit_ns);
    if (process->zombie && !process_counter(process, "rusage", "ri_proc_exit_abstime"))
        memcpy((char *)&usage + offsetof(struct rusage_info_v4, ri_proc_exit_abstime), &exit_ticks,
               sizeof exit_ticks);
    memcpy(buffer, &usage, UUID_BYTES + flavor_slots[flavor] * sizeof(int64_t));
    return 0;
}

pid_t responsibility_get_pid_responsible_for_pid(pid_t pid) {
    KERNEL_LOCKED;
    bool fails = call_fails_for(CALL_responsibility_get_pid_responsible_for_pid, pid);
    const Process *process = visible_process(fails, pid, false, false);
    if (!process)
        return -1;
    /* Unless the file says, it is the eldest ancestor in its coalition. */
    const Process *eldest = process;
    for (size_t steps = processes_all()->count; steps--;) {
        const Process *parent = process_find(eldest->ppid);
        if (!parent || parent->pid <= 1 || parent->coalition != process->coalition)
            break;
        eldest = parent;
    }
    return (pid_t)machine_field(process->json, "responsible", (int64_t)eldest->pid);
}

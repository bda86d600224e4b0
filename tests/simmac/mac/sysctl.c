/* sysctl: named values, the process table and a process's arguments. */
#include <stdio.h>
#include <string.h>
#include <sys/sysctl.h>

#include "common/units.h"
#include "tests/simmac/mac/processes.h"
#include "tests/simmac/mac/registry.h"

constexpr int ARGUMENTS_MAX_BYTES = 1048576;
constexpr int SPARE_PROCESSES = 5;

static const struct {
    const char *name;
    size_t bytes;
    int64_t usual;
} numbers[] = {
    {"hw.memsize", 8, INT64_C(16) << 30},
    {"hw.pagesize", 8, PAGE_BYTES},
    {"hw.tbfrequency", 8, 24000000},
    {"hw.ncpu", 4, 8},
    {"hw.logicalcpu", 4, 8},
    {"hw.optional.arm64", 4, 1},
    {"sysctl.proc_translated", 4, 0},
    {"kern.argmax", 4, ARGUMENTS_MAX_BYTES},
    {"kern.memorystatus_vm_pressure_level", 4, 1},
    {"iogpu.wired_limit_mb", 4, 0},
};

static const struct {
    int top, second;
    const char *name;
} numbered[] = {
    {CTL_KERN, KERN_ARGMAX, "kern.argmax"}, {CTL_KERN, KERN_BOOTTIME, "kern.boottime"},
    {CTL_VM, VM_SWAPUSAGE, "vm.swapusage"}, {CTL_HW, HW_NCPU, "hw.ncpu"},
    {CTL_HW, HW_PAGESIZE, "hw.pagesize"},   {CTL_HW, HW_MEMSIZE, "hw.memsize"},
};

static void append_string(Buffer *out, const char *text) {
    buffer_append(out, text, strlen(text) + 1);
}

static void append_swap(const json_t *given, Buffer *out) {
    struct xsw_usage swap = {.xsu_pagesize = PAGE_BYTES, .xsu_encrypted = true};
    swap.xsu_used = (uint64_t)machine_field(given, "xsu_used", 0);
    swap.xsu_total = (uint64_t)machine_field(given, "xsu_total", (int64_t)swap.xsu_used);
    swap.xsu_avail = swap.xsu_total - swap.xsu_used;
    buffer_append(out, &swap, sizeof swap);
}

/* What follows from the rest of the machine. */
static void append_derived(const char *name, Buffer *out) {
    const json_t *apple_gpu = registry_properties_of("AGXAccelerator");
    int macos = simulated_mac.macos;
    char version[24];
    if (strcmp(name, "kern.boottime") == 0) {
        struct timeval boot = {.tv_sec = simulated_mac.boot_time_ns / (int64_t)NS_PER_S};
        buffer_append(out, &boot, sizeof boot);
    } else if (strcmp(name, "kern.osproductversion") == 0) {
        snprintf(version, sizeof version, "%d.0", macos);
        append_string(out, version);
    } else if (strcmp(name, "kern.osrelease") == 0) {
        snprintf(version, sizeof version, "%d.0.0", macos < 26 ? macos + 9 : macos - 1);
        append_string(out, version);
    } else if (strcmp(name, "kern.pervasive_energy") == 0) {
        /* Intel and virtual Macs, which have other GPUs, count no energy for processes. */
        int counted = apple_gpu || !registry_properties_of("IOAccelerator");
        buffer_append(out, &counted, sizeof counted);
    } else if (strcmp(name, "machdep.cpu.brand_string") == 0) {
        append_string(out, frame_text(apple_gpu, "model", "Simulated processor"));
    }
}

/* Appends nothing if there is no such name. Numbers are little-endian, as every host is. */
static void append_named(const char *name, Buffer *out) {
    const json_t *given = json_object_get(machine_section(SECTION_SYSCTL), name);
    size_t known = 0;
    while (known < COUNT_OF(numbers) && strcmp(numbers[known].name, name) != 0)
        known++;
    if (json_is_null(given) || frame_hex(json_object_get(given, "$hex"), out))
        return;
    if (json_is_string(given)) {
        append_string(out, json_string_value(given));
    } else if (strcmp(name, "vm.swapusage") == 0) {
        append_swap(given, out);
    } else if (given || known < COUNT_OF(numbers)) {
        int64_t value = given ? machine_number(given) : numbers[known].usual;
        size_t bytes = known < COUNT_OF(numbers) ? numbers[known].bytes : 4;
        buffer_append(out, &value, value > INT32_MAX ? 8 : bytes);
    } else {
        append_derived(name, out);
    }
}

/* Consumes `value`. With no buffer, the size that is told is greater by `spare_bytes`. */
static int deliver(Buffer *value, size_t spare_bytes, void *buffer, size_t *size) {
    bool fits = !buffer || value->count <= *size;
    if (buffer && fits && value->count)
        memcpy(buffer, value->items, value->count);
    *size = fits ? value->count + (buffer ? 0 : spare_bytes) : 0;
    ARRAY_FREE(value);
    return fits ? 0 : fail_with(ENOMEM, -1);
}

static int read_named(const char *name, void *buffer, size_t *size) {
    Buffer value = {};
    append_named(name, &value);
    return value.count ? deliver(&value, 0, buffer, size) : fail_with(ENOENT, -1);
}

static void append_process(const Process *process, Buffer *out) {
    struct kinfo_proc info;
    memset(&info, 0, sizeof info);
    info.kp_proc.p_starttime = process->start_time;
    info.kp_proc.p_stat = process->zombie ? SZOMB : SRUN;
    info.kp_proc.p_pid = info.kp_eproc.e_pgid = (pid_t)process->pid;
    memcpy(info.kp_proc.p_comm, process->name, strnlen(process->name, MAXCOMLEN));
    info.kp_eproc.e_ppid = process->ppid;
    info.kp_eproc.e_pcred.p_ruid = info.kp_eproc.e_ucred.cr_uid = process->uid;
    buffer_append(out, &info, sizeof info);
}

static int read_processes(const int *name, unsigned length, void *buffer, size_t *size) {
    Buffer list = {};
    if (length >= 3 && name[2] == KERN_PROC_ALL) {
        for (size_t i = processes_all()->count; i--;)
            append_process(&processes_all()->items[i], &list);
    } else if (length == 4 && name[2] == KERN_PROC_PID) {
        if (process_find(name[3]))
            append_process(process_find(name[3]), &list);
    } else {
        return fail_with(EINVAL, -1);
    }
    return deliver(&list, SPARE_PROCESSES * sizeof(struct kinfo_proc), buffer, size);
}

static void append_strings(const json_t *strings, Buffer *out) {
    for (size_t i = 0; i < json_array_size(strings); i++) {
        const char *text = json_string_value(json_array_get(strings, i));
        append_string(out, text ? text : "");
    }
}

static void pad_to_word(Buffer *out) {
    while (out->count % 8)
        buffer_append(out, "", 1);
}

/* argc, then the top of the stack: the path, arguments, environment and the loader's strings. */
static int read_arguments(int pid, char *buffer, size_t *size) {
    const Process *process = process_find(pid);
    if (!process || process->zombie || process->uid != CALLER_UID ||
        (buffer && (*size <= sizeof(int) || *size - sizeof(int) > ARGUMENTS_MAX_BYTES)))
        return fail_with(EINVAL, -1);
    const json_t *arguments = json_object_get(process->json, "args");
    const json_t *environment = json_object_get(process->json, "env");
    int count = arguments ? (int)json_array_size(arguments) : 1;
    Buffer stack = {};
    append_string(&stack, *process->path ? process->path : process->name);
    pad_to_word(&stack);
    if (!arguments)
        append_string(&stack, process->name);
    append_strings(arguments, &stack);
    if (!json_is_null(environment)) {
        append_strings(environment, &stack);
        pad_to_word(&stack);
        append_string(&stack, "ptr_munge=");
        append_string(&stack, "main_stack=");
        pad_to_word(&stack);
    }
    /* A short buffer gets the end, not the start, and no error. */
    size_t bytes = buffer ? min_u64(stack.count, *size - sizeof count) : stack.count;
    if (buffer) {
        memcpy(buffer, &count, sizeof count);
        memcpy(buffer + sizeof count, stack.items + stack.count - bytes, bytes);
    }
    *size = sizeof count + bytes;
    ARRAY_FREE(&stack);
    return 0;
}

int sysctl(int *name, unsigned int namelen, void *oldp, size_t *oldlenp, void *newp,
           size_t newlen) {
    KERNEL_LOCKED;
    if (namelen < 2 || newp)
        return fail_with(newp ? EPERM : EINVAL, -1);
    if (call_fails_for(CALL_sysctl, name[1]))
        return fail_with(EIO, -1);
    if (name[0] == CTL_KERN && name[1] == KERN_PROC)
        return read_processes(name, namelen, oldp, oldlenp);
    if (name[0] == CTL_KERN && name[1] == KERN_PROCARGS2)
        return read_arguments(namelen > 2 ? name[2] : -1, oldp, oldlenp);
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (numbered[i].top == name[0] && numbered[i].second == name[1])
            return read_named(numbered[i].name, oldp, oldlenp);
    return fail_with(ENOENT, -1);
}

int sysctlbyname(const char *name, void *oldp, size_t *oldlenp, void *newp, size_t newlen) {
    KERNEL_LOCKED;
    if (call_fails(CALL_sysctlbyname, name))
        return fail_with(EIO, -1);
    return newp ? fail_with(EPERM, -1) : read_named(name, oldp, oldlenp);
}

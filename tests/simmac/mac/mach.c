/* Mach: task name ports and the host's statistics. */
#include <mach/mach.h>
#include <string.h>

#include "common/units.h"
#include "tests/simmac/mac/ports.h"
#include "tests/simmac/mac/processes.h"
#include "tests/simmac/simmac.h"

constexpr int USUAL_CORES = 8;
constexpr int FRESH_ANSWERS_PER_S = 2;

mach_port_t mach_task_self_ = 0x203;
vm_size_t vm_page_size = PAGE_BYTES;
vm_size_t vm_kernel_page_size = PAGE_BYTES;

char *mach_error_string(kern_return_t error_value) {
    if (error_value == KERN_SUCCESS)
        return "(os/kern) successful";
    return error_value == MACH_SEND_INVALID_DEST ? "(ipc/send) invalid destination port"
                                                 : "(os/kern) failure";
}

static void check_own_task(mach_port_t task, const char *caller) {
    if (task != mach_task_self())
        misuse("%s was given a task that is not the caller's", caller);
}

kern_return_t mach_port_deallocate(ipc_space_t task, mach_port_name_t name) {
    KERNEL_LOCKED;
    check_own_task(task, __func__);
    calls_count(KIND_PROCESS);
    Port *port = port_checked(name, ~(unsigned)(PORT_NOTIFY_TOKEN | PORT_BUFFER), __func__);
    if (port)
        port_release(port);
    return KERN_SUCCESS;
}

kern_return_t vm_deallocate(vm_map_t target_task, vm_address_t address, vm_size_t size) {
    KERNEL_LOCKED;
    check_own_task(target_task, __func__);
    calls_count(KIND_PROCESS);
    Port *buffer = port_find(PORT_BUFFER, address);
    if (!buffer || buffer->position != size)
        misuse("vm_deallocate was not given a buffer from the kernel and its size in bytes");
    port_release(buffer);
    return KERN_SUCCESS;
}

kern_return_t task_name_for_pid(mach_port_name_t target_tport, int pid, mach_port_name_t *tn) {
    KERNEL_LOCKED;
    check_own_task(target_tport, __func__);
    bool fails = call_fails_for(CALL_task_name_for_pid, pid);
    const Process *process = process_find(pid);
    fails |= !process || process->zombie || process->uid != CALLER_UID;
    *tn = fails ? MACH_PORT_NULL : port_share(PORT_TASK_NAME, process_task(process));
    return fails ? KERN_FAILURE : KERN_SUCCESS;
}

static void fill_vm_info(const Process *process, task_vm_info_data_t *info) {
    info->page_size = PAGE_BYTES;
    info->resident_size = (uint64_t)process_counter(process, "rusage", "ri_resident_size");
    info->phys_footprint = (uint64_t)process_counter(process, "rusage", "ri_phys_footprint");
#define LEDGER(name) info->name = process_counter(process, "vm_info", #name)
    LEDGER(ledger_phys_footprint_peak);
    LEDGER(ledger_tag_graphics_footprint);
    LEDGER(ledger_tag_graphics_footprint_compressed);
    LEDGER(ledger_tag_graphics_nofootprint);
    LEDGER(ledger_tag_graphics_nofootprint_compressed);
    LEDGER(ledger_tag_neural_footprint);
    LEDGER(ledger_tag_neural_footprint_compressed);
    LEDGER(ledger_tag_neural_nofootprint);
    LEDGER(ledger_tag_neural_nofootprint_compressed);
}

kern_return_t task_info(task_name_t target_task, task_flavor_t flavor, task_info_t task_info_out,
                        mach_msg_type_number_t *task_info_outCnt) {
    KERNEL_LOCKED;
    bool fails = call_fails_for(CALL_task_info, flavor);
    const Port *port = port_checked(target_task, PORT_TASK_NAME, __func__);
    if (!port || port->dead)
        return MACH_SEND_INVALID_DEST;
    if (fails)
        return KERN_RESOURCE_SHORTAGE;
    if (flavor != TASK_VM_INFO || *task_info_outCnt < TASK_VM_INFO_REV0_COUNT)
        return KERN_INVALID_ARGUMENT;
    const Process *process = process_of_task(port->object);
    task_vm_info_data_t info = {};
    fill_vm_info(process, &info);
    /* The answer is the longest revision that fits; a null vm_info is a kernel without ledgers. */
    const mach_msg_type_number_t revisions[] = {TASK_VM_INFO_COUNT, TASK_VM_INFO_REV3_COUNT,
                                                TASK_VM_INFO_REV2_COUNT, TASK_VM_INFO_REV1_COUNT,
                                                TASK_VM_INFO_REV0_COUNT};
    size_t revision = json_is_null(json_object_get(process->json, "vm_info")) ? 2 : 0;
    while (revisions[revision] > *task_info_outCnt)
        revision++;
    *task_info_outCnt = revisions[revision];
    memcpy(task_info_out, &info, revisions[revision] * sizeof(natural_t));
    return KERN_SUCCESS;
}

mach_port_t mach_host_self() {
    KERNEL_LOCKED;
    calls_count(KIND_PROCESS);
    return port_share(PORT_HOST, 0);
}

static kern_return_t host_call(Call call, host_t host, int flavor) {
    bool fails = call_fails_for(call, flavor);
    if (!port_checked(host, PORT_HOST, simmac_call_name(call)))
        return MACH_SEND_INVALID_DEST;
    return fails ? KERN_RESOURCE_SHORTAGE : KERN_SUCCESS;
}

kern_return_t host_page_size(host_t host, vm_size_t *out_page_size) {
    KERNEL_LOCKED;
    if (call_fails(CALL_host_page_size, nullptr))
        return KERN_FAILURE;
    *out_page_size = PAGE_BYTES;
    return KERN_SUCCESS;
}

static const json_t *host_field(const char *key) {
    return json_object_get(machine_section(SECTION_HOST), key);
}

static size_t core_count() {
    return host_field("cpu_ticks") ? json_array_size(host_field("cpu_ticks")) : USUAL_CORES;
}

static natural_t core_ticks(size_t core, size_t state) {
    static const uint64_t usual_ticks_per_s[CPU_STATE_MAX] = {6, 4, 90, 0};
    if (!host_field("cpu_ticks"))
        return (natural_t)(usual_ticks_per_s[state] * simulated_mac.awake_ns / NS_PER_S);
    return (natural_t)machine_number(
        json_array_get(json_array_get(host_field("cpu_ticks"), core), state));
}

kern_return_t host_processor_info(host_t host, processor_flavor_t flavor,
                                  natural_t *out_processor_count,
                                  processor_info_array_t *out_processor_info,
                                  mach_msg_type_number_t *out_processor_infoCnt) {
    KERNEL_LOCKED;
    kern_return_t error = host_call(CALL_host_processor_info, host, flavor);
    if (error || flavor != PROCESSOR_CPU_LOAD_INFO)
        return error ? error : KERN_INVALID_ARGUMENT;
    size_t count = core_count() * CPU_STATE_MAX;
    integer_t *ticks = alloc_zeroed(count, sizeof *ticks);
    for (size_t i = 0; i < count; i++)
        ticks[i] = (integer_t)core_ticks(i / CPU_STATE_MAX, i % CPU_STATE_MAX);
    Port *buffer = port_create(PORT_BUFFER, (uintptr_t)ticks);
    buffer->memory = ticks;
    buffer->position = count * sizeof *ticks;
    *out_processor_count = (natural_t)core_count();
    *out_processor_info = ticks;
    *out_processor_infoCnt = (mach_msg_type_number_t)count;
    return KERN_SUCCESS;
}

/* Past a few answers a second, shared by the whole machine, the kernel repeats its last one. */
typedef struct {
    uint64_t since_ns;
    unsigned answers;
} RateLimit;

typedef struct {
    RateLimit cpu_limit, vm_limit;
    host_cpu_load_info_data_t cpu;
    vm_statistics64_data_t vm;
} HostCache;

static HostCache cache;

void host_reset() {
    memset(&cache, 0, sizeof cache);
}

static bool may_refresh(RateLimit *limit) {
    if (limit->answers && json_is_true(host_field("rate_limited")))
        return false;
    if (simulated_mac.awake_ns - limit->since_ns >= NS_PER_S)
        *limit = (RateLimit){.since_ns = simulated_mac.awake_ns};
    return ++limit->answers <= FRESH_ANSWERS_PER_S;
}

static void refresh_cpu() {
    memset(&cache.cpu, 0, sizeof cache.cpu);
    for (size_t i = 0; i < core_count() * CPU_STATE_MAX; i++)
        cache.cpu.cpu_ticks[i % CPU_STATE_MAX] += core_ticks(i / CPU_STATE_MAX, i % CPU_STATE_MAX);
}

static void refresh_vm() {
    const json_t *given = host_field("vm");
#define PAGES(name, usual) \
    cache.vm.name = (natural_t)machine_field(given, #name, given ? 0 : (usual))
    PAGES(free_count, 200000);
    PAGES(active_count, 350000);
    PAGES(inactive_count, 300000);
    PAGES(wire_count, 120000);
    PAGES(purgeable_count, 10000);
    PAGES(speculative_count, 20000);
    PAGES(compressor_page_count, 40000);
    PAGES(external_page_count, 270000);
    PAGES(internal_page_count, 400000);
}

static kern_return_t statistics(Call call, host_t host, int flavor, integer_t *out,
                                mach_msg_type_number_t *count) {
    KERNEL_LOCKED;
    kern_return_t error = host_call(call, host, flavor);
    bool is_vm = flavor == HOST_VM_INFO64 && call == CALL_host_statistics64;
    if (error || (!is_vm && flavor != HOST_CPU_LOAD_INFO))
        return error ? error : KERN_INVALID_ARGUMENT;
    mach_msg_type_number_t needed = is_vm ? HOST_VM_INFO64_COUNT : HOST_CPU_LOAD_INFO_COUNT;
    if (*count < needed)
        return KERN_FAILURE;
    if (may_refresh(is_vm ? &cache.vm_limit : &cache.cpu_limit))
        (is_vm ? refresh_vm : refresh_cpu)();
    *count = needed;
    memcpy(out, is_vm ? (const void *)&cache.vm : &cache.cpu, needed * sizeof *out);
    return KERN_SUCCESS;
}

kern_return_t host_statistics(host_t host_priv, host_flavor_t flavor, host_info_t host_info_out,
                              mach_msg_type_number_t *host_info_outCnt) {
    return statistics(CALL_host_statistics, host_priv, flavor, host_info_out, host_info_outCnt);
}

kern_return_t host_statistics64(host_t host_priv, host_flavor_t flavor,
                                host_info64_t host_info64_out,
                                mach_msg_type_number_t *host_info64_outCnt) {
    return statistics(CALL_host_statistics64, host_priv, flavor, host_info64_out,
                      host_info64_outCnt);
}

#include "tests/source/scripted_kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "common/text.h"
#include "common/units.h"
#include "tests/support/scratch.h"

World world;

struct KernelProcess {
    uint64_t id;
};

Kernel *kernel_create() {
    return nullptr;
}

void kernel_destroy(Kernel *) {
}

bool kernel_list_pids(Kernel *, PidList *pids) {
    world.lists++;
    pids->count = 0;
    for (int32_t pid = SCRIPTED_PIDS - 1; pid >= 0; pid--)
        if (world.processes[pid].exists)
            *ARRAY_PUSH(pids) = pid;
    errno = EIO;
    return !world.listing_fails;
}

static KernelStatus status_of(int32_t pid) {
    if (pid >= SCRIPTED_PIDS || !world.processes[pid].exists)
        return KERNEL_GONE;
    return world.processes[pid].failing ? KERNEL_FAILED : KERNEL_OK;
}

KernelStatus kernel_identify(Kernel *, ProcessReading *process) {
    world.identifies++;
    KernelStatus status = status_of(process->pid);
    if (status != KERNEL_OK)
        return status;
    Scripted *scripted = &world.processes[process->pid];
    ProcessReading blank = *process;
    *process = scripted->now;
    memcpy(process->counters, blank.counters, sizeof blank.counters);
    return KERNEL_OK;
}

static void fill_block(StringBlock *block, const char *words) {
    block->count = 0;
    for (size_t i = 0; words && i <= strlen(words); i++)
        *ARRAY_PUSH(block) = (char)(words[i] == ' ' ? '\0' : words[i]);
}

bool kernel_read_arguments(Kernel *, int32_t pid, StringBlock *arguments,
                           StringBlock *environment) {
    world.argument_reads++;
    if (status_of(pid) != KERNEL_OK || !world.processes[pid].command)
        return false;
    fill_block(arguments, world.processes[pid].command);
    fill_block(environment, world.processes[pid].environment);
    return true;
}

KernelProcess *kernel_process_open(Kernel *, const ProcessReading *identified) {
    world.open_handles++;
    KernelProcess *handle = alloc_zeroed(1, sizeof *handle);
    handle->id = identified->id;
    return handle;
}

void kernel_process_close(KernelProcess *handle) {
    world.open_handles--;
    free(handle);
}

KernelStatus kernel_process_read(Kernel *, KernelProcess *handle, ProcessReading *process,
                                 bool *replaced) {
    KernelStatus status = status_of(process->pid);
    if (status != KERNEL_OK)
        return status;
    Scripted *scripted = &world.processes[process->pid];
    if (scripted->now.id != handle->id)
        return KERNEL_GONE;
    memcpy(process->counters, scripted->now.counters, sizeof process->counters);
    memcpy(process->name, scripted->now.name, sizeof process->name);
    process->ppid = scripted->now.ppid;
    process->zombie = scripted->now.zombie;
    *replaced = scripted->replaced;
    scripted->replaced = false;
    return KERNEL_OK;
}

void world_open() {
    world = (World){.tracker = tracker_create()};
    world_spawn(1, 0, "launchd");
}

void world_close() {
    tracker_destroy(world.tracker);
    reading_finish(&world.reading);
    ARRAY_FREE(&world.request.inspect_pids);
    REQUIRE(world.open_handles == 0, "%d handles were left open", world.open_handles);
}

Scripted *world_spawn(int32_t pid, int32_t ppid, const char *command) {
    Scripted *scripted = &world.processes[pid];
    *scripted = (Scripted){.exists = true, .environment = world.processes[ppid].environment};
    process_reading_init(&scripted->now, pid);
    scripted->now.id = ++world.births;
    scripted->now.start_awake_ns = world.births * NS_PER_S;
    scripted->now.ppid = ppid;
    scripted->now.parent_id = world.like_linux ? 0 : world.processes[ppid].now.id;
    scripted->now.counters[LIFETIME_CPU_USER] = 0;
    world_exec(pid, command);
    scripted->replaced = false;
    return scripted;
}

void world_exec(int32_t pid, const char *command) {
    Scripted *scripted = &world.processes[pid];
    scripted->command = command;
    scripted->replaced = true;
    text_copy(scripted->now.name, NAME_BYTES, command, strcspn(command, " "));
}

void world_reap(int32_t pid) {
    world.processes[pid].exists = false;
    for (int child = 0; child < SCRIPTED_PIDS; child++)
        if (world.processes[child].now.ppid == pid)
            world.processes[child].now.ppid = 1;
}

void world_connect(uint64_t client_id, int32_t pid) {
    *ARRAY_PUSH(&world.reading.clients) = (ClientReading){.id = client_id, .pid = pid};
}

void world_read() {
    world.reading.parts[PART_CLIENTS].state = world.clients_fail ? PART_FAILED : PART_READ;
    tracker_read(world.tracker, &world.request, &world.reading);
}

const ProcessReading *world_find(int32_t pid) {
    for (size_t i = 0; i < world.reading.processes.count; i++)
        if (world.reading.processes.items[i].pid == pid)
            return &world.reading.processes.items[i];
    return nullptr;
}

const char *world_tracked() {
    world_read();
    const char *list = "";
    for (int32_t pid = 0; pid < SCRIPTED_PIDS; pid++) {
        const ProcessReading *process = world_find(pid);
        if (process)
            list = scratch_format("%s%s%d", list, list[0] ? " " : "", pid);
        if (process && process->follows)
            list = scratch_format("%s:%" PRIx64, list, process->follows);
    }
    return list;
}

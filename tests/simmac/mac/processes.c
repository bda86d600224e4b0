#include "tests/simmac/mac/processes.h"

#include <string.h>

#include "common/units.h"
#include "tests/simmac/mac/ports.h"

static struct {
    ProcessTable table;
    int32_t last_id_version;
} kernel;

const ProcessTable *processes_all() {
    return &kernel.table;
}

const Process *process_find(int64_t pid) {
    size_t at = ARRAY_LOWER_BOUND(&kernel.table, (uint64_t)pid);
    bool found = at < kernel.table.count && kernel.table.items[at].pid == (uint64_t)pid;
    return found ? &kernel.table.items[at] : nullptr;
}

int64_t process_counter(const Process *process, const char *group, const char *name) {
    return frame_number_at(json_object_get(json_object_get(process->json, group), name),
                           process->zombie ? process->exit_ns : simulated_mac.awake_ns);
}

uint64_t process_task(const Process *process) {
    return (uint64_t)process->id_version << 32 | process->pid;
}

const Process *process_of_task(uint64_t task) {
    const Process *process = process_find((uint32_t)task);
    return process && !process->zombie && process_task(process) == task ? process : nullptr;
}

static bool task_exists(uint64_t task) {
    return process_of_task(task) != nullptr;
}

static bool same_field(const Process *before, const Process *after, const char *key) {
    const json_t *left = json_object_get(before->json, key);
    const json_t *right = json_object_get(after->json, key);
    return left == right || json_equal(left, right);
}

static bool same_program(const Process *before, const Process *after) {
    return same_field(before, after, "name") && same_field(before, after, "path") &&
           same_field(before, after, "args") && same_field(before, after, "idversion");
}

static struct timeval wall_start(const Process *process) {
    uint64_t ticks = (uint64_t)process_counter(process, "rusage", "ri_proc_start_abstime");
    int64_t age_ns = (int64_t)(simulated_mac.awake_ns - ns_from_ticks(ticks));
    int64_t start_us = (machine_wall_ns() - age_ns) / 1000;
    return (struct timeval){start_us / 1000000, (suseconds_t)(start_us % 1000000)};
}

/* While the table still holds the previous frame's processes. */
static Process process_from(const char *pid, json_t *json) {
    Process process = {
        .pid = strtoull(pid, nullptr, 10),
        .json = json,
        .path = frame_text(json, "path", ""),
        .uid = (uid_t)machine_field(json, "uid", CALLER_UID),
        .ppid = (pid_t)machine_field(json, "ppid", 1),
        .coalition = (uint64_t)machine_field(json, "coalition", 0),
    };
    const char *slash = strrchr(process.path, '/');
    process.name = frame_text(json, "name", slash ? slash + 1 : process.path);
    process.unique_id = (uint64_t)machine_field(json, "uniqueid", (int64_t)process.pid);

    const Process *before = process_find((int64_t)process.pid);
    if (before && before->unique_id != process.unique_id)
        before = nullptr;
    process.start_time = before ? before->start_time : wall_start(&process);
    bool unchanged = before && same_program(before, &process);
    process.parent_unique_id = (uint64_t)machine_field(
        json, "parent_uniqueid", unchanged ? (int64_t)before->parent_unique_id : 0);
    process.id_version = unchanged ? before->id_version : ++kernel.last_id_version;

    uint64_t exit_ticks = (uint64_t)process_counter(&process, "rusage", "ri_proc_exit_abstime");
    process.zombie = exit_ticks || json_is_true(json_object_get(json, "zombie"));
    process.exit_ns = before && before->zombie ? before->exit_ns : simulated_mac.awake_ns;
    if (exit_ticks)
        process.exit_ns = ns_from_ticks(exit_ticks);
    return process;
}

void processes_refresh() {
    ProcessTable next = {};
    const char *pid;
    json_t *json;
    json_object_foreach(machine_section(SECTION_PROCESSES), pid, json) {
        *ARRAY_PUSH(&next) = process_from(pid, json);
    }
    ARRAY_SORT(&next, array_compare_keys);
    ARRAY_FREE(&kernel.table);
    kernel.table = next;
    /* The parent's id is taken at a fork or an exec: adoption by launchd does not change it. */
    for (size_t i = 0; i < next.count; i++) {
        const Process *parent = process_find(next.items[i].ppid);
        if (!next.items[i].parent_unique_id)
            next.items[i].parent_unique_id =
                parent ? parent->unique_id : (uint64_t)next.items[i].ppid;
    }
    ports_mark_dead(PORT_TASK_NAME, task_exists);
}

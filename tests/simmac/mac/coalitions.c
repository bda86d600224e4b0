/* Resource coalitions. Their GPU energy is what it was a second ago. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/units.h"
#include "tests/simmac/mac/private.h"
#include "tests/simmac/mac/processes.h"

constexpr uint64_t GPU_ENERGY_LAG_NS = NS_PER_S;
#define GPU_ENERGY_KEY "41"

constexpr int GPU_ENERGY_SLOT = 41;
constexpr int MAX_SLOTS = 50;
constexpr int LIST_ALL = 1;
constexpr int LIST_ONE_TYPE = 2;
constexpr int TYPE_RESOURCE = 0;

typedef struct {
    uint64_t at_ns;
    json_t *section;
} Moment;

/* The sections of the last second, and the one before them. */
static ARRAY(Moment) past;

static uint64_t lagged_ns() {
    return max_u64(simulated_mac.awake_ns, GPU_ENERGY_LAG_NS) - GPU_ENERGY_LAG_NS;
}

static void forget(size_t index) {
    json_decref(past.items[index].section);
    ARRAY_REMOVE(&past, index, 1);
}

void coalitions_reset() {
    while (past.count)
        forget(0);
}

void coalitions_refresh() {
    if (past.count && past.items[past.count - 1].at_ns == simulated_mac.awake_ns)
        forget(past.count - 1);
    if (machine_section(SECTION_COALITIONS))
        *ARRAY_PUSH(&past) =
            (Moment){simulated_mac.awake_ns, json_incref(machine_section(SECTION_COALITIONS))};
    while (past.count > 1 && past.items[1].at_ns <= lagged_ns())
        forget(0);
}

static const json_t *gpu_energy(const Moment *moment, const char *id) {
    return json_object_get(json_object_get(moment->section, id), GPU_ENERGY_KEY);
}

/* Between two frames, energy is taken to have been used evenly. */
static int64_t lagged_gpu_energy_nj(const char *id) {
    uint64_t at_ns = lagged_ns();
    const Moment *before = past.items;
    const Moment *last = &past.items[past.count - 1];
    while (before < last && before[1].at_ns <= at_ns)
        before++;
    const json_t *earlier = gpu_energy(before, id);
    if (before == last || at_ns <= before->at_ns || frame_is_ramp(earlier))
        return frame_number_at(earlier, at_ns);
    const json_t *later = gpu_energy(before + 1, id);
    if (frame_is_ramp(later))
        return frame_number_at(later, at_ns);
    double share = (double)(at_ns - before->at_ns) / (double)(before[1].at_ns - before->at_ns);
    int64_t from_nj = machine_number(earlier);
    return from_nj + llround(share * (double)(machine_number(later) - from_nj));
}

static size_t slot_count() {
    if (simulated_mac.macos < 15)
        return 38;
    return simulated_mac.macos == 15 ? 44 : MAX_SLOTS;
}

int coalition_info_resource_usage(uint64_t id, void *buffer, size_t size) {
    KERNEL_LOCKED;
    if (call_fails_for(CALL_coalition_info_resource_usage, (int64_t)id))
        return fail_with(INJECTED_ERRNO, -1);
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, id);
    json_t *coalition = json_object_get(machine_section(SECTION_COALITIONS), key);
    if (!coalition)
        return fail_with(ESRCH, -1);
    int64_t slots[MAX_SLOTS] = {};
    const char *number;
    json_t *value;
    json_object_foreach(coalition, number, value) {
        char *end;
        size_t slot = strtoul(number, &end, 10);
        if (!*end && slot < MAX_SLOTS)
            slots[slot] = machine_number(value);
    }
    slots[GPU_ENERGY_SLOT] = lagged_gpu_energy_nj(key);
    memcpy(buffer, slots, min_u64(size, slot_count() * sizeof *slots));
    return 0;
}

typedef struct {
    uint64_t id;
    uint32_t type, tasks;
} Listed;

int proc_listcoalitions(int flavor, int type, void *buffer, int size) {
    KERNEL_LOCKED;
    if (call_fails(CALL_proc_listcoalitions, nullptr))
        return fail_with(INJECTED_ERRNO, 0);
    if (!machine_section(SECTION_COALITIONS))
        return fail_with(ENOTSUP, 0);
    if (flavor != LIST_ALL && flavor != LIST_ONE_TYPE)
        return fail_with(EINVAL, 0);
    ARRAY(Listed) list = {};
    const char *id;
    json_t *coalition;
    json_object_foreach(machine_section(SECTION_COALITIONS), id, coalition) {
        if (flavor == LIST_ALL || type == TYPE_RESOURCE)
            ARRAY_PUSH(&list)->id = strtoull(id, nullptr, 10);
    }
    if (!list.count)
        return 0;
    ARRAY_SORT(&list, array_compare_keys);
    for (size_t i = 0; i < processes_all()->count; i++) {
        const Process *process = &processes_all()->items[i];
        size_t at = ARRAY_LOWER_BOUND(&list, process->coalition);
        if (at < list.count && list.items[at].id == process->coalition && !process->zombie)
            list.items[at].tasks++;
    }
    size_t bytes = list.count * sizeof(Listed);
    if (buffer && size > 0) {
        bytes = min_u64(bytes, (size_t)size);
        memcpy(buffer, list.items, bytes);
    }
    ARRAY_FREE(&list);
    return (int)bytes;
}

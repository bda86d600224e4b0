#include "daemon/source/reading.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"

void reading_finish(Reading *reading) {
    ARRAY_FREE(&reading->clients);
    ARRAY_FREE(&reading->queues_ns);
    ARRAY_FREE(&reading->processes);
    ARRAY_FREE(&reading->apps);
    ARRAY_FREE(&reading->all_apps);
    ARRAY_FREE(&reading->cpu_clusters);
    ARRAY_FREE(&reading->inspected);
}

void reading_clear(Reading *reading) {
    for (int part = 0; part < PART_COUNT; part++)
        reading->parts[part].state = PART_SKIPPED;
    reading->machine_read = false;
    reading_empty_lists(reading);
}

void reading_empty_lists(Reading *reading) {
    reading->clients.count = reading->queues_ns.count = 0;
    reading->processes.count = reading->inspected.count = 0;
    reading->apps.count = reading->all_apps.count = reading->cpu_clusters.count = 0;
    reading->gpu_states.count = reading->gpu_throttle_states.count = 0;
    reading->gpu_limit_states.count = 0;
}

void reading_mark_read(Reading *reading, int part) {
    reading->parts[part].state = PART_READ;
    reading->parts[part].read_ns = reading->clocks.awake_ns;
    reading->parts[part].reason[0] = '\0';
}

void reading_fail(Reading *reading, int part, const char *format, ...) {
    char reason[2 * REASON_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    reading->parts[part].state = PART_FAILED;
    reading->parts[part].read_ns = reading->clocks.awake_ns;
    text_copy(reading->parts[part].reason, REASON_BYTES, reason, sizeof reason);
}

void reading_set_gauge(Reading *reading, SystemMetric metric, double value) {
    reading->gauges[metric] = value;
    reading_mark_read(reading, PART_GAUGE + (int)metric);
}

void reading_set_rail(Reading *reading, Rail rail, uint64_t nj, uint64_t at_ns) {
    reading->rails[rail] = (RailReading){nj, at_ns};
    reading_mark_read(reading, PART_RAIL + (int)rail);
}

/* Lists change hands by swapping, so that neither side allocates again. */
static void swap_bytes(void *left, void *right, size_t size) {
    char held[sizeof(ProcessReadings)];
    memcpy(held, left, size);
    memcpy(left, right, size);
    memcpy(right, held, size);
}

#define SWAP_LIST(member) swap_bytes(&current->member, &fresh->member, sizeof(ProcessReadings))

static void take_part(Reading *current, Reading *fresh, int part) {
    switch (part) {
    case PART_CLIENTS:
        SWAP_LIST(clients);
        SWAP_LIST(queues_ns);
        break;
    case PART_PROCESSES:
        SWAP_LIST(processes);
        break;
    case PART_APPS:
        SWAP_LIST(apps);
        break;
    case PART_ALL_APPS:
        SWAP_LIST(all_apps);
        break;
    case PART_CPU_CLUSTERS:
        SWAP_LIST(cpu_clusters);
        break;
    case PART_GPU_STATES:
        current->gpu_states = fresh->gpu_states;
        break;
    case PART_GPU_THROTTLE_STATES:
        current->gpu_throttle_states = fresh->gpu_throttle_states;
        break;
    case PART_GPU_LIMIT_STATES:
        current->gpu_limit_states = fresh->gpu_limit_states;
        break;
    case PART_CPU_TICKS:
        current->cpu_busy_ticks = fresh->cpu_busy_ticks;
        current->cpu_idle_ticks = fresh->cpu_idle_ticks;
        break;
    default:
        if (part < PART_GAUGE)
            current->rails[part - PART_RAIL] = fresh->rails[part - PART_RAIL];
        else
            current->gauges[part - PART_GAUGE] = fresh->gauges[part - PART_GAUGE];
    }
}

void reading_take(Reading *current, Reading *fresh) {
    for (int part = 0; part < PART_COUNT; part++) {
        if (fresh->parts[part].state == PART_SKIPPED)
            continue;
        current->parts[part] = fresh->parts[part];
        if (reading_has(fresh, part))
            take_part(current, fresh, part);
    }
    if (fresh->parts[PART_PROCESSES].state != PART_SKIPPED)
        SWAP_LIST(inspected);
    if (fresh->machine_read) {
        current->machine = fresh->machine;
        current->machine_read = true;
    }
    reading_clear(fresh);
}

const char *reading_part_name(int part) {
    static const char *const names[PART_GAUGE] = {
        [PART_CLIENTS] = "clients",
        [PART_PROCESSES] = "processes",
        [PART_APPS] = "apps",
        [PART_ALL_APPS] = "all_apps",
        [PART_GPU_STATES] = "gpu_states",
        [PART_GPU_THROTTLE_STATES] = "gpu_throttle_states",
        [PART_GPU_LIMIT_STATES] = "gpu_limit_states",
        [PART_CPU_TICKS] = "cpu_ticks",
        [PART_CPU_CLUSTERS] = "cpu_clusters",
        [PART_RAIL + RAIL_GPU] = "gpu",
        [PART_RAIL + RAIL_CPU] = "cpu",
        [PART_RAIL + RAIL_ANE] = "ane",
        [PART_RAIL + RAIL_DRAM] = "dram",
    };
    return part < PART_GAUGE ? names[part] : system_metrics.metrics[part - PART_GAUGE].name;
}

void process_reading_init(ProcessReading *process, int32_t pid) {
    *process =
        (ProcessReading){.pid = pid, .ppid = -1, .start_time_s = NAN, .start_awake_ns = UNREAD};
    for (int i = 0; i < LIFETIME_METRIC_COUNT; i++)
        process->counters[i] = UNREAD;
}

/* Linux has real processes, CPU and memory, so that the whole program runs there, but no GPU. */
#include "daemon/source/source.h"

#include <errno.h>
#include <string.h>
#include <time.h>

#include "common/text.h"
#include "common/units.h"
#include "daemon/source/linux/procfs.h"
#include "daemon/source/processes/tracker.h"

#define NO_GPU "gpuproc reads no GPU on Linux"
#define NO_ENERGY "gpuproc reads no energy counters on Linux"
#define NO_SENSORS "gpuproc reads no sensors or battery on Linux"
#define NO_APPS "Linux does not group processes into apps"
#define NO_LEVELS "Linux has no pressure levels"

const char source_name[] = "linux";
const bool source_reads_gpu = false;

struct Source {
    Tracker *tracker;
    bool machine_read;
};

static uint64_t clock_ns(clockid_t clock) {
    struct timespec time = {};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_nsec;
}

Clocks source_clocks() {
    Clocks clocks = {.time_s = from_nano(clock_ns(CLOCK_REALTIME))};
    clocks.awake_ns = clock_ns(CLOCK_MONOTONIC);
    clocks.elapsed_ns = clock_ns(CLOCK_BOOTTIME);
    return clocks;
}

Source *source_create() {
    Source *source = alloc_zeroed(1, sizeof *source);
    source->tracker = tracker_create();
    return source;
}

void source_destroy(Source *source) {
    if (!source)
        return;
    tracker_destroy(source->tracker);
    free(source);
}

static void read_machine(Machine *machine) {
    *machine = (Machine){};
    ProcText file;
    procfs_read("/proc/cpuinfo", &file);
    const char *model = procfs_find(&file, "model name");
    if (model)
        text_copy(machine->model, sizeof machine->model, model, strcspn(model, "\n"));
    procfs_read("/proc/meminfo", &file);
    uint64_t memory_bytes = procfs_number(&file, "MemTotal");
    machine->memory_bytes = memory_bytes == UNREAD ? 0 : memory_bytes;
}

static void read_cpu_ticks(Reading *reading) {
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STOLEN, COLUMN_COUNT };
    ProcText file;
    const char *cause = procfs_read("/proc/stat", &file) ? "no line of totals" : strerror(errno);
    const char *line = procfs_find(&file, "cpu");
    uint64_t ticks[COLUMN_COUNT];
    if (!line || procfs_numbers(line, ticks, COLUMN_COUNT) != COLUMN_COUNT) {
        reading_fail(reading, PART_CPU_TICKS, "cannot read /proc/stat: %s", cause);
        return;
    }
    reading->cpu_busy_ticks =
        (uint32_t)(ticks[USER] + ticks[NICE] + ticks[SYSTEM] + ticks[IRQ] + ticks[SOFT_IRQ]);
    reading->cpu_idle_ticks = (uint32_t)(ticks[IDLE] + ticks[IO_WAIT] + ticks[STOLEN]);
    reading_mark_read(reading, PART_CPU_TICKS);
}

static void read_memory(Reading *reading) {
    static const struct {
        SystemMetric metric;
        const char *total, *unused;
    } gauges[] = {
        {SYSTEM_MEMORY_USED, "MemTotal", "MemAvailable"},
        {SYSTEM_SWAP_USED, "SwapTotal", "SwapFree"},
    };
    ProcText file;
    const char *cause = procfs_read("/proc/meminfo", &file) ? "a line is missing" : strerror(errno);
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        uint64_t total = procfs_number(&file, gauges[i].total);
        uint64_t unused = procfs_number(&file, gauges[i].unused);
        if (total != UNREAD && unused <= total)
            reading_set_gauge(reading, gauges[i].metric, (double)(total - unused));
        else
            reading_fail(reading, PART_GAUGE + (int)gauges[i].metric,
                         "cannot read /proc/meminfo: %s", cause);
    }
}

static void fail_missing(unsigned wants, Reading *reading) {
    static const struct {
        unsigned want;
        int part;
        const char *reason;
    } missing[] = {
        {WANT_USAGE, PART_CLIENTS, NO_GPU},
        {WANT_GPU_POWER, PART_APPS, NO_APPS},
        {WANT_GPU_POWER, PART_GPU_STATES, NO_GPU},
        {WANT_GPU_POWER, PART_GPU_THROTTLE_STATES, NO_GPU},
        {WANT_GPU_POWER, PART_GPU_LIMIT_STATES, NO_GPU},
        {WANT_GPU_POWER, PART_RAIL + RAIL_GPU, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_DEVICE, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_RENDERER, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_TILER, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_MEMORY, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_ALLOCATED, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_RECOVERIES, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_DRIVER_MEMORY, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_PARAMETER_BUFFER, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_TILED_SCENE, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_SPLIT_SCENES, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_GPU_LAST_RECOVERY, NO_GPU},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_MEMORY_PRESSURE, NO_LEVELS},
        {WANT_GAUGES, PART_GAUGE + SYSTEM_THERMAL_PRESSURE, NO_LEVELS},
        {WANT_SENSORS, PART_CPU_CLUSTERS, "gpuproc reads no CPU clusters on Linux"},
        {WANT_SENSORS, PART_RAIL + RAIL_CPU, NO_ENERGY},
        {WANT_SENSORS, PART_RAIL + RAIL_ANE, NO_ENERGY},
        {WANT_SENSORS, PART_RAIL + RAIL_DRAM, NO_ENERGY},
        {WANT_SENSORS, PART_GAUGE + SYSTEM_SYSTEM_POWER, NO_ENERGY},
        {WANT_SENSORS, PART_GAUGE + SYSTEM_GPU_TEMP, NO_GPU},
        {WANT_SENSORS, PART_GAUGE + SYSTEM_CPU_TEMP, NO_SENSORS},
        {WANT_SENSORS, PART_GAUGE + SYSTEM_FAN, NO_SENSORS},
        {WANT_SENSORS, PART_GAUGE + SYSTEM_BATTERY, NO_SENSORS},
        {WANT_SENSORS, PART_GAUGE + SYSTEM_ON_BATTERY, NO_SENSORS},
        {WANT_ALL_APPS, PART_ALL_APPS, NO_APPS},
    };
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        if (wants & missing[i].want)
            reading_fail(reading, missing[i].part, "%s", missing[i].reason);
}

void source_read(Source *source, const SourceRequest *request, Reading *reading) {
    fail_missing(request->wants, reading);
    if (request->wants & WANT_GAUGES) {
        read_cpu_ticks(reading);
        read_memory(reading);
    }
    if (request->wants & WANT_USAGE)
        tracker_read(source->tracker, request, reading);
    if ((request->wants & WANT_FAST) && !source->machine_read) {
        read_machine(&reading->machine);
        source->machine_read = reading->machine_read = true;
    }
}

json_t *source_dump(Source *) {
    return nullptr;
}

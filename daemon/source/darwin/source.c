/* The Darwin source: hands each request to the readers of one thread. */
#include "daemon/source/source.h"

#include <time.h>

#include "daemon/source/darwin/battery.h"
#include "daemon/source/darwin/clients.h"
#include "daemon/source/darwin/coalitions.h"
#include "daemon/source/darwin/cpu_report.h"
#include "daemon/source/darwin/dump.h"
#include "daemon/source/darwin/gpu_report.h"
#include "daemon/source/darwin/host.h"
#include "daemon/source/darwin/machine.h"
#include "daemon/source/darwin/sensors.h"
#include "daemon/source/darwin/statistics.h"
#include "daemon/source/processes/tracker.h"

struct Source {
    /* The fast thread's: */
    Accelerator accelerator;
    MachineFacts machine;
    Clients clients;
    Tracker *tracker;
    TrackedApps tracked_apps;
    GpuReport gpu_report;
    Statistics statistics;
    Host host;

    /* The slow thread's: */
    CpuReport cpu_report;
    Sensors sensors;
    Battery battery;
    AllApps all_apps;
};

const char source_name[] = "darwin";
const bool source_reads_gpu = true;

Clocks source_clocks() {
    return (Clocks){
        .time_s = from_nano(clock_gettime_nsec_np(CLOCK_REALTIME)),
        .awake_ns = clock_gettime_nsec_np(CLOCK_UPTIME_RAW),
        .elapsed_ns = clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW),
    };
}

Source *source_create() {
    Source *source = alloc_zeroed(1, sizeof *source);
    source->tracker = tracker_create();
    gpu_report_init(&source->gpu_report);
    cpu_report_init(&source->cpu_report);
    return source;
}

void source_destroy(Source *source) {
    accelerator_finish(&source->accelerator);
    clients_finish(&source->clients);
    tracker_destroy(source->tracker);
    tracked_apps_finish(&source->tracked_apps);
    gpu_report_finish(&source->gpu_report);
    host_finish(&source->host);
    cpu_report_finish(&source->cpu_report);
    sensors_finish(&source->sensors);
    all_apps_finish(&source->all_apps);
    free(source);
}

/* Counters that are divided by the reading's clock come first, and lookups that can be slow last.
 */
static void read_fast(Source *source, const SourceRequest *request, Reading *reading) {
    accelerator_refresh(&source->accelerator, reading->clocks.awake_ns);
    if (request->wants & WANT_USAGE) {
        clients_read(&source->clients, &source->accelerator, reading);
        tracker_read(source->tracker, request, reading);
        tracked_apps_update(&source->tracked_apps, reading);
    }
    if (request->wants & WANT_GPU_POWER) {
        gpu_report_read(&source->gpu_report, reading);
        tracked_apps_read(&source->tracked_apps, reading);
    }
    if (request->wants & WANT_GAUGES) {
        statistics_read(&source->statistics, &source->accelerator, reading);
        host_read(&source->host, reading);
    }
    machine_read(&source->machine, &source->accelerator, reading);
}

void source_read(Source *source, const SourceRequest *request, Reading *reading) {
    if (request->wants & WANT_FAST)
        read_fast(source, request, reading);
    if (request->wants & WANT_ALL_APPS)
        all_apps_read(&source->all_apps, reading);
    if (request->wants & WANT_SENSORS) {
        cpu_report_read(&source->cpu_report, reading);
        sensors_read(&source->sensors, reading);
        battery_read(&source->battery, reading);
    }
}

json_t *source_dump(Source *) {
    return dump_machine();
}

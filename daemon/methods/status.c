#include <math.h>

#include "daemon/methods/fresh.h"
#include "daemon/methods/result.h"
#include "daemon/recording/recording.h"
#include "daemon/source/source.h"

constexpr int PROTOCOL_VERSION = 1;

static json_t *sources_json(const Reading *reading) {
    json_t *sources = json_array();
    for (int part = 0; part < PART_COUNT; part++) {
        if (part >= PART_GAUGE && system_metrics.metrics[part - PART_GAUGE].kind == KIND_RATE)
            continue;
        bool ok = reading_has(reading, part);
        json_array_append_new(sources,
                              json_pack("{sosbss?}", "name", result_source_name(part), "ok", ok,
                                        "reason", ok ? nullptr : meter_part_reason(reading, part)));
    }
    return sources;
}

static double seconds_of(uv_timeval_t time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static json_t *daemon_json(const Service *service) {
    uv_rusage_t usage;
    size_t resident_bytes;
    double cpu_s =
        uv_getrusage(&usage) == 0 ? seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime) : NAN;
    Clocks now = source_clocks();

    json_t *daemon = json_object();
    result_set_count(daemon, "pid", (uint64_t)uv_os_getpid());
    result_set_seconds(daemon, "uptime_s", now.elapsed_ns - service->started.elapsed_ns);
    result_set(daemon, "cpu_time_s", UNIT_SECONDS, cpu_s);
    result_set(daemon, "cpu_percent", UNIT_PERCENT,
               100 * cpu_s / from_nano(now.awake_ns - service->started.awake_ns));
    result_set(daemon, "resident_bytes", UNIT_BYTES,
               uv_resident_set_memory(&resident_bytes) == 0 ? (double)resident_bytes : NAN);
    result_set_count(daemon, "missed_ticks", service->engine->feed->missed_ticks);
    result_set_seconds(daemon, "lateness_max_s", service->engine->feed->lateness_max_ns);
    result_set_count(daemon, "connections", server_connection_count(service->server));
    return daemon;
}

static json_t *history_json(const Engine *engine) {
    json_t *tiers = json_array();
    for (uint32_t index = 0; index < TIER_COUNT; index++) {
        const Tier *held = &engine->history.tiers.tiers[index];
        json_t *tier = json_object();
        result_set_seconds(tier, "resolution_s",
                           max_u64(tier_resolution_ns(index), engine->feed->interval_ns));
        result_set_moment(tier, "since", engine,
                          held->buckets.count ? (int64_t)held->buckets.items[0].start_elapsed_ns
                                              : NO_TIME);
        json_array_append_new(tiers, tier);
    }
    return json_pack("{sIso}", "bytes", (json_int_t)history_bytes(&engine->history), "tiers",
                     tiers);
}

static json_t *apps_json(const Meter *meter) {
    json_t *apps = json_object();
    bool known = meter->apps.has_energy;
    result_set(apps, "gpu_energy_j", UNIT_JOULES,
               known ? from_nano(meter->apps.gpu_energy_nj) : NAN);
    result_set(apps, "rail_energy_j", UNIT_JOULES,
               known && meter->rails[RAIL_GPU].has_power ? from_nano(meter->rail_beside_apps_nj)
                                                         : NAN);
    return apps;
}

static json_t *status_json(const Service *service) {
    const Engine *engine = service->engine;
    const Feed *feed = engine->feed;
    const Sample *sample = &engine->meter.sample;
    json_t *status = result_create(engine);
    result_set_text(status, "version", GPUPROC_VERSION);
    result_set_count(status, "protocol", PROTOCOL_VERSION);
    result_set_text(status, "source", feed->source_name);
    result_set_text(status, "scope", feed->all_processes ? "all" : "gpu");
    result_set_seconds(status, "interval_s", feed->interval_ns);
    result_set_count(status, "seq", sample->seq);
    result_set(status, "time", UNIT_SECONDS, sample->seq ? sample->clocks.time_s : NAN);
    json_object_set_new(status, "machine", recording_machine_json(&feed->reading.machine));
    json_object_set_new(status, "unavailable", result_unavailable(sample, true));
    json_object_set_new(status, "sources", sources_json(&feed->reading));
    json_object_set_new(status, "apps", apps_json(&engine->meter));
    json_object_set_new(status, "daemon", daemon_json(service));
    json_object_set_new(status, "history", history_json(engine));
    if (feed->is_replay)
        json_object_set_new(status, "replay", json_pack("{sb}", "done", feed->ended));
    return status;
}

static void answer(const Fresh *fresh) {
    call_reply(fresh->call, status_json(fresh->service));
}

static bool run(Service *service, Call *call, const json_t *, Problem *) {
    const Feed *feed = service->engine->feed;
    Fresh fresh = {.service = service, .call = call, .pid = -1, .answer = answer};
    /* The first reading describes the machine. */
    if (feed->has_reading || feed->is_replay)
        answer(&fresh);
    else
        fresh_wait(&fresh);
    return true;
}

const Method status_method = {"status", "The daemon, the machine, and which sources work",
                              NO_PARAMS, run};

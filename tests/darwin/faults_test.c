/* Fails each Apple call in turn, and holds every reading against a healthy Mac's. */
#include <string.h>

#include "tests/darwin/probe.h"

TestSuite(faults, .timeout = 300);

constexpr int TICKS = 12;
constexpr int FAULTY_TICKS = 3;

#define STATISTICS \
    " gpu_device_percent gpu_renderer_percent gpu_tiler_percent gpu_memory_bytes" \
    " gpu_allocated_bytes gpu_recoveries gpu_driver_memory_bytes gpu_parameter_buffer_bytes" \
    " gpu_tiled_scene_bytes gpu_split_scenes gpu_last_recovery_stamp "
#define SMC " gpu_temp_c cpu_temp_c system_power_w fan_rpm "
#define IOREPORT " gpu cpu ane dram gpu_states gpu_throttle_states gpu_limit_states cpu_clusters "

/* The parts that a failing call may take with it. Any other call may take none. */
static const char *parts_at_risk(const char *call) {
    static const char *const risks[][2] = {
        {"IOServiceGetMatchingServices", " clients" STATISTICS SMC},
        {"IOIteratorNext", " clients" STATISTICS SMC},
        {"IOIteratorIsValid", " clients "},
        {"IORegistryEntryGetChildIterator", " clients "},
        {"IORegistryEntryGetRegistryEntryID", " clients "},
        {"IORegistryEntryCreateCFProperties", " clients "},
        {"IORegistryEntryCreateCFProperty", STATISTICS},
        {"IOServiceOpen", SMC},
        {"IOConnect", SMC},
        {"IOPS", " battery_percent on_battery "},
        {"IOReport", IOREPORT},
        {"dl", IOREPORT},
        {"proc_listcoalitions", " all_apps "},
        {"coalition_", " all_apps "},
        {"host_processor_info", " cpu_ticks "},
        {"host_", " memory_used_bytes "},
        {"sysctlbyname", " swap_used_bytes memory_pressure_level "},
        {"notify_", " thermal_pressure_level "},
    };
    for (size_t i = 0; i < COUNT_OF(risks); i++)
        if (strncmp(call, risks[i][0], strlen(risks[i][0])) == 0)
            return risks[i][1];
    return "";
}

/* A value may be missing, but never different. */
static void require_no_wrong_value(json_t *got, const json_t *right, const char *path) {
    if (!json_is_object(got)) {
        REQUIRE(json_is_null(got) || json_equal(got, right), "%s is %s", path, show_json(got));
        return;
    }
    const char *key;
    json_t *value;
    json_object_foreach(got, key, value) {
        const json_t *right_value = json_object_get(right, key);
        if (strcmp(key, "errors") != 0 && !json_equal(value, right_value))
            require_no_wrong_value(value, right_value, scratch_format("%s.%s", path, key));
    }
}

static void require_others_read(const Reading *got, const char *call, const char *trial) {
    for (int part = 0; part < PART_COUNT; part++) {
        const char *name = reading_part_name(part);
        bool first_percentage = strstr(got->parts[part].reason, "first figure") != nullptr;
        if (got->parts[part].state != PART_FAILED || first_percentage)
            continue;
        REQUIRE(strstr(parts_at_risk(call), scratch_format(" %s ", name)), "%s: lost %s", trial,
                name);
        REQUIRE(got->parts[part].reason[0], "%s: %s has no reason", trial, name);
    }
}

typedef struct {
    json_t *machine;
    json_t *readings[TICKS];
    uint64_t uses[64]; /* of each call, in the faulty ticks */
} Healthy;

static Healthy read_healthy() {
    Healthy healthy = {.machine = notebook_machine()};
    Probe *probe = probe_start(healthy.machine);
    for (int tick = 0; tick < TICKS; tick++) {
        healthy.readings[tick] = probe_tick(probe);
        for (size_t call = 0; tick < FAULTY_TICKS && simmac_call_name(call); call++) {
            REQUIRE(call < COUNT_OF(healthy.uses), "the simulator has more calls than fit here");
            healthy.uses[call] = simmac_uses(simmac_call_name(call));
        }
    }
    EXPECT_ABSENT(healthy.readings[1], "errors");
    probe_stop(probe);
    return healthy;
}

/* The fault lasts for FAULTY_TICKS at most, and all must be well by `healed_tick`. */
static void run_trial(const Healthy *healthy, const char *call, uint64_t after, uint64_t times,
                      int healed_tick) {
    const char *trial = scratch_format("%s failing %s after %d", call,
                                       times == 1 ? "once" : "for good", (int)after);
    Probe *probe = probe_start(healthy->machine);
    simmac_fail(call, after, times);
    json_t *reading = nullptr;
    /* Nothing tells an iterator that keeps failing from its end, except a client seen before. */
    bool loss_shows = times == 1 || strcmp(call, "IOIteratorNext") != 0;
    for (int tick = 0; tick <= healed_tick; tick++) {
        if (tick == FAULTY_TICKS)
            simmac_restore(call);
        reading = probe_tick(probe);
        require_no_wrong_value(reading, healthy->readings[tick], trial);
        require_others_read(&probe->current, call, trial);
        bool all_listed = probe->current.clients.count == 2;
        REQUIRE(all_listed || !loss_shows || !reading_has(&probe->current, PART_CLIENTS),
                "%s: lost a client", trial);
        loss_shows |= all_listed;
    }
    /* The tracker asks for a process's arguments a few times only. */
    if (times > 1 && strcmp(call, "sysctl") == 0)
        json_object_set_new(value_at(reading, "processes.700"), "script", json_string("train.py"));
    REQUIRE(simmac_failures() > 0, "%s: nothing failed", trial);
    REQUIRE(json_equal(reading, healthy->readings[healed_tick]), "%s: not healed: %s", trial,
            show_json(reading));
    probe_stop(probe);
}

Test(faults, each_use_of_each_call_fails_once) {
    Healthy healthy = read_healthy();
    for (size_t call = 0; simmac_call_name(call); call++)
        for (uint64_t after = 0; after < healthy.uses[call]; after++)
            run_trial(&healthy, simmac_call_name(call), after, 1, FAULTY_TICKS);
}

Test(faults, each_call_fails_for_good_from_each_use_on) {
    Healthy healthy = read_healthy();
    for (size_t call = 0; simmac_call_name(call); call++)
        for (uint64_t after = 0; after < healthy.uses[call]; after++)
            run_trial(&healthy, simmac_call_name(call), after, SIMMAC_FOREVER, 2 * FAULTY_TICKS);
}

static void read_for(Probe *probe, int seconds, int step_s) {
    for (int passed_s = 0; passed_s < seconds; passed_s += step_s) {
        simmac_advance((uint64_t)step_s * NS_PER_S);
        probe_read_parts(probe, WANT_FAST | WANT_SLOW);
    }
}

Test(faults, what_a_mac_lacks_is_seldom_looked_for) {
    Probe *probe = probe_start(parse_quoted("{'frames':[{}]}"));
    read_for(probe, 7200, 10);
    json_decref(simmac_take_calls());
    read_for(probe, 3600, 10);
    cr_expect_lt(number_at(scratch_keep_json(simmac_take_calls()), "registry"), 30);
    probe_stop(probe);
}

Test(faults, what_has_worked_is_back_within_a_minute_however_long_it_was_gone) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    simmac_apply_text("{'registry':[],'ioreport':[],'smc':null,'battery':null}");
    read_for(probe, 9000, 10);
    json_t *frame = value_at(notebook_machine(), "frames[0]");
    json_object_del(frame, "at_s");
    cr_assert(simmac_apply(frame, &(Problem){}));
    read_for(probe, 60, 10);
    EXPECT_ABSENT(probe_tick(probe), "errors");
    probe_stop(probe);
}

/* Under ASan this also finds a leaked byte. */
Test(faults, a_hundred_thousand_ticks_leak_nothing) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    size_t held = simmac_leaks();
    for (int tick = 1; tick <= 100000; tick++) {
        if (tick % 100 == 20)
            simmac_apply_text(
                "{'merge':{'processes':{'800':{'name':'job','uniqueid':%d,'coalition':%d}},"
                "'registry':{'" ACCELERATOR "':{'children':{'job':{'name':'job','class':'Client',"
                "'id':5%09d,'properties':{'IOUserClientCreator':'pid 800, "
                "job','AppUsage':[]}}}}}}}",
                1000 + tick, 1000 + tick, tick);
        if (tick % 100 == 40)
            simmac_apply_text("{'merge':{'processes':{'800':null},"
                              "'registry':{'" ACCELERATOR "':{'children':{'job':null}}}}}");
        simmac_advance(NS_PER_S);
        probe_read_parts(probe, tick % 20 ? WANT_FAST : WANT_FAST | WANT_SLOW);
        REQUIRE(tick % 100 || simmac_leaks() == held, "%zu held at tick %d, and %zu at first",
                simmac_leaks(), tick, held);
    }
    cr_expect_eq(probe->current.clients.count, 2);
    probe_stop(probe);
}

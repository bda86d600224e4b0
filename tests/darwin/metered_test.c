/* From the simulated Mac through the source, a recording and the daemon to a reply. */
#include "tests/darwin/probe.h"

TestSuite(metered, .timeout = 300);

/* Takes `frame`. */
static void add_frame(json_t *machine, json_t *frame) {
    json_array_append_new(json_object_get(machine, "frames"), frame);
}

static TestDaemon *replay(const json_t *machine) {
    const char *path = scratch_unique("machine.json");
    cr_assert_eq(json_dump_file(machine, path, JSON_COMPACT), 0);
    Outcome recorded = RUN(SIMMAC_PROGRAM("simmac-record"), path);
    cr_assert_eq(recorded.status, 0, "%s", recorded.err);
    EXPECT_CONTAINS(recorded.err, "\"leaks\":0");
    return test_daemon_replay(scratch_write("recording.jsonl", recorded.out));
}

/* Reads a Mac with one energy channel every 10 s from 1000 s on. Each item is that channel's fields
 * at one read. */
static TestDaemon *replay_channel(const char *name, Args reads) {
    json_t *machine = parse_quoted("{'frames':[]}");
    for (size_t i = 0; reads[i]; i++)
        add_frame(machine, json_incref(parse_quoted(
                               scratch_format("{'at_s':%zu,'ioreport':[%s]}", 1000 + 10 * i,
                                              energy_channel(name, "mJ", reads[i])))));
    return replay(machine);
}

static json_t *snapshot(TestDaemon *daemon) {
    return ask(daemon, "snapshot", "{'detail':true,'all':true}");
}

Test(metered, every_live_metric_of_a_healthy_mac) {
    json_t *machine = notebook_machine();
    for (int second = 1; second <= 21; second++)
        add_frame(machine, json_pack("{si}", "at_s", 1000 + second));
    json_t *result = snapshot(replay(machine));
    json_t *system = value_at(result, "system");
    EXPECT_NUMBER(system, "gpu_percent", 60);
    EXPECT_NUMBER(system, "gpu_freq_mhz", 1000);
    EXPECT_NUMBER(system, "gpu_load_percent", 48);
    EXPECT_NUMBER(system, "gpu_throttled_percent", 25);
    EXPECT_NUMBER(system, "gpu_power_limit_percent", 75);
    EXPECT_NUMBER(system, "gpu_power_w", 10);
    EXPECT_NUMBER(system, "cpu_power_w", 4);
    EXPECT_NUMBER(system, "ane_power_w", 0.5);
    EXPECT_NUMBER(system, "dram_power_w", 1.5);
    EXPECT_NUMBER(system, "cpu_clusters[name=ECPU].percent", 50);
    EXPECT_NUMBER(system, "cpu_clusters[name=ECPU].freq_mhz", 1500);
    /* Half of this cluster's time is DOWN. */
    EXPECT_NUMBER(system, "cpu_clusters[name=PCPU].percent", 25);
    EXPECT_NUMBER(system, "cpu_clusters[name=PCPU].freq_mhz", 4512);
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++)
        number_at(system, system_metrics.metrics[metric].name);

    json_t *python = value_at(result, "processes[pid=700]");
    EXPECT_TEXT(python, "app", "Terminal");
    EXPECT_NUMBER(python, "gpu_percent", 50);
    EXPECT_NEAR(python, "gpu_power_w", 9, 0.05);
    EXPECT_NUMBER(python, "cpu_percent", 100);
    EXPECT_NUMBER(python, "cpu_power_w", 2);
    EXPECT_NUMBER(python, "resident_bytes", 40e9);
    EXPECT_NUMBER(result, "processes[pid=400].gpu_percent", 10);
    EXPECT_NULL(result, "processes[pid=400].cpu_percent");
}

Test(metered, a_batch_in_two_parts_is_no_spike) {
    /* 5 W, with the last 18 ms of a batch published apart, and at another rate. */
    TestDaemon *daemon = replay_channel("CPU Energy", ARGS("'value':0,'published_s':999.99",
                                                           "'value':49500,'published_s':1009.99",
                                                           "'value':50090,'published_s':1010.008"));
    EXPECT_NEAR(snapshot(daemon), "system.cpu_power_w", 5, 0.06);
    daemon = replay_channel("CPU Energy", ARGS("'value':0,'published_s':999.99",
                                               "'value':49500,'published_s':1009.99",
                                               "'value':50090,'published_s':1010.008",
                                               "'value':150000,'published_s':1029.99"));
    EXPECT_NEAR(snapshot(daemon), "system.cpu_power_w", 5, 0.06);
    /* The first 10 ms came before the history began. */
    EXPECT_NUMBER(ask(daemon, "summary", "{}"), "totals.cpu_energy_j", 150 - 0.0495);
}

Test(metered, publish_times_that_are_missing_stuck_or_in_the_future_give_way_to_the_clock) {
    static const char *const stamps[] = {"null", "990", "500000"};
    for (size_t i = 0; i < COUNT_OF(stamps); i++) {
        const char *read = scratch_format("'value':{'$per_s':5000},'published_s':%s", stamps[i]);
        TestDaemon *daemon = replay_channel("CPU Energy", ARGS(read, read, read, read));
        EXPECT_NUMBER(snapshot(daemon), "system.cpu_power_w", 5);
        EXPECT_NUMBER(ask(daemon, "summary", "{}"), "totals.cpu_energy_j", 150);
    }
}

Test(metered, a_frozen_neural_engine_is_unknown_and_an_idle_one_is_zero) {
    const char *frozen = "'value':7000,'published_s':995";
    json_t *result = snapshot(replay_channel("ANE", ARGS(frozen, frozen, frozen)));
    EXPECT_NULL(result, "system.ane_power_w");
    EXPECT_CONTAINS(text_at(result, "unavailable.ane_power_w"), "not published");

    const char *idle = "'value':7000";
    EXPECT_NUMBER(snapshot(replay_channel("ANE", ARGS(idle, idle, idle))), "system.ane_power_w", 0);

    const char *thawed = "'value':77000,'published_s':1030";
    EXPECT_NUMBER(snapshot(replay_channel("ANE", ARGS(frozen, frozen, frozen, thawed))),
                  "system.ane_power_w", 2);
}

/* The first batch began 10 s before the first read, and nothing says so. */
Test(metered, a_first_batch_of_unknown_span_is_a_baseline) {
    for (Args stamp = ARGS("'published_s':null,", ""); *stamp; stamp++) {
        json_t *machine = parse_quoted("{'frames':[]}");
        for (int read = 0; read <= 5; read++) {
            int published_s = (read + 1) / 3 * 30;
            const char *cpu = scratch_format("%s'value':%d", *stamp, 4000 * published_s);
            const char *ane = scratch_format("%s'value':%d", *stamp, 500 * published_s);
            add_frame(machine, json_incref(parse_quoted(scratch_format(
                                   "{'at_s':%d,'ioreport':[%s,%s]}", 1000 + 10 * read,
                                   energy_channel("CPU Energy", "mJ", cpu),
                                   energy_channel("ANE", "mJ", ane)))));
        }
        json_t *summary = ask(replay(machine), "summary", "{}");
        EXPECT_NUMBER(summary, "system.cpu_power_w.max", 4);
        EXPECT_NUMBER(summary, "system.ane_power_w.max", 0.5);
        EXPECT_NUMBER(summary, "totals.cpu_energy_j", 120);
    }
}

Test(metered, an_invalid_value_loses_no_energy) {
    TestDaemon *daemon = replay_channel("CPU Energy", ARGS("'value':0", "'value':null"));
    EXPECT_NULL(snapshot(daemon), "system.cpu_power_w");
    daemon = replay_channel("CPU Energy", ARGS("'value':0", "'value':null", "'value':100000"));
    EXPECT_NUMBER(snapshot(daemon), "system.cpu_power_w", 5);
    EXPECT_NUMBER(ask(daemon, "summary", "{}"), "totals.cpu_energy_j", 100);
}

/* An hour in which Terminal trains a model (9 W of GPU, 2 W of CPU, 0.5 W of Neural Engine), Xcode
 * runs 2,000 compilers of 5 J each, none with a GPU client, and root's indexer draws 1.5 W. */
static json_t *battery_hour() {
    constexpr int COMPILERS = 2000;
    json_t *machine = notebook_machine();
    json_object_update_recursive(
        value_at(machine, "frames[0]"),
        parse_quoted(
            "{'processes':{"
            "'90':{'path':'/usr/libexec/indexer','uid':0,'coalition':9},"
            "'800':{'path':'/Applications/Xcode.app/Contents/MacOS/Xcode','coalition':80}},"
            "'coalitions':{'9':{'3':{'$per_s':18e6},'11':{'$per_s':1.5e9}},'80':{}}}"));
    json_object_set(value_at(machine, "frames[0].ioreport[name=CPU Energy]"), "value",
                    parse_quoted("{'$per_s':7000}"));
    for (int second = 1; second <= 3600; second++) {
        json_t *frame = json_pack("{si}", "at_s", 1000 + second);
        int started = second - 600;
        if (started >= 1 && started <= COMPILERS + 1) {
            json_t *processes = json_pack("{sn}", scratch_format("%d", 9999 + started));
            if (started <= COMPILERS)
                json_object_set_new(
                    processes, scratch_format("%d", 10000 + started),
                    json_pack("{sssisi}", "path", "/usr/bin/clang", "ppid", 800, "coalition", 80));
            json_int_t ended = started - 1;
            json_object_set_new(frame, "merge",
                                json_pack("{so s{s{sIsI}}}", "processes", processes, "coalitions",
                                          "80", "3", ended * 24000000, "11", ended * 5000000000));
        }
        add_frame(machine, frame);
    }
    return machine;
}

Test(metered, where_the_battery_went) {
    static const struct {
        const char *name;
        double energy_j;
    } ranking[] = {{"Terminal", 11.5 * 3600},
                   {"Xcode", 10000},
                   {"indexer", 1.5 * 3600},
                   {"WindowServer", 1.1 * 3600}};
    json_t *summary =
        ask(replay(battery_hour()), "summary", "{'since':'1h','by':'app','sort':'energy_j'}");
    for (size_t rank = 0; rank < COUNT_OF(ranking); rank++) {
        json_t *row = value_at(summary, scratch_format("processes[%zu]", rank));
        EXPECT_TEXT(row, "name", ranking[rank].name);
        EXPECT_NEAR(row, "energy_j", ranking[rank].energy_j, 0.02 * ranking[rank].energy_j);
    }
    EXPECT_NEAR(summary, "totals.system_energy_j", 20 * 3600, 0.02 * 20 * 3600);
}

#include "tests/darwin/probe.h"

TestSuite(dump, .timeout = 300);

static json_t *take_dump(Probe *probe) {
    return scratch_keep_json(source_dump(probe->source));
}

Test(dump, the_simulator_makes_the_same_mac_of_it) {
    static const char *const paths[] = {
        "machine",
        "energy",
        "gpu_states",
        "gpu_throttle_states",
        "gpu_limit_states",
        "cpu_clusters",
        "gauges.gpu_temp_c",
        "gauges.cpu_temp_c",
        "gauges.fan_rpm",
        "gauges.system_power_w",
        "gauges.gpu_memory_bytes",
        ("clients." PYTHON_CLIENT ".queues_ns"),
        "processes.700.cpu_user_ns",
        "processes.700.cpu_energy_nj",
        "processes.400.app",
        "all_apps.70.ane_energy_nj",
    };
    Probe *probe = probe_start(nullptr);
    json_t *original[2] = {probe_read(probe)};
    json_t *dump = parse_json(show_json(take_dump(probe)));
    original[1] = probe_read(probe);
    probe_stop(probe);
    EXPECT_NUMBER(dump, "frames[0].at_s", 1000);
    EXPECT_NUMBER(dump, "frames[1].at_s", 1001);

    probe = probe_start(dump);
    for (size_t frame = 0; frame < COUNT_OF(original); frame++) {
        json_t *copy = probe_read(probe);
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            expect_value(copy, paths[i], value_at(original[frame], paths[i]), __FILE__, __LINE__);
        EXPECT_ABSENT(copy, "processes.400.cpu_user_ns");
        cr_expect_eq(simmac_step(), frame == 0);
    }
    probe_stop(probe);
}

Test(dump, it_holds_what_an_unknown_chip_needs) {
    Probe *probe = probe_start(nullptr);
    MERGE("'ioreport':{'NPU':%s},'smc':{'Tz07':%s},'registry':{'" PMGR "':{'properties':{"
          "'voltage-states77-sram':%s}}}",
          energy_channel("NPU Energy", "pJ", "'value':5"), smc_float(44), CLOCK_TABLE(1000000));
    simmac_set_macos(14);
    json_t *frame = value_at(take_dump(probe), "frames[0]");
    EXPECT_TEXT(frame, "ioreport[name=NPU Energy].unit", "pJ");
    EXPECT_JSON(frame, "smc.Tz07", smc_float(44));
    EXPECT_JSON(frame, "registry[name=pmgr].properties.voltage-states77-sram",
                CLOCK_TABLE(1000000));
    EXPECT_NUMBER(frame, "macos", 14);
    probe_stop(probe);
}

Test(dump, it_finds_groups_that_have_been_renamed) {
    Probe *probe = probe_start(nullptr);
    MERGE("'ioreport':{'a':{'group':'GPU1 Stats','name':'GPUPH1','states':[['OFF',7]]},"
          "'b':{'group':'Rails','name':'Core','unit':'uJ  ','value':9},"
          "'c':{'group':'Rails','name':'Cable','unit':'mV','value':1},"
          "'d':{'group':'Locked','name':'Vault','unit':'mJ','value':1}}");
    simmac_refuse_group("Locked", true);
    json_t *frame = value_at(take_dump(probe), "frames[0]");
    EXPECT_JSON(frame, "ioreport[name=GPUPH1].states", "[['OFF',7]]");
    EXPECT_TEXT(frame, "ioreport[name=Core].group", "Rails");
    EXPECT_TEXT(frame, "ioreport[name=CPU Energy].unit", "mJ");
    EXPECT_LACKS(show_json(frame), "Cable");
    probe_stop(probe);
}

Test(dump, it_holds_nothing_private) {
    Probe *probe = probe_start(nullptr);
    MERGE("'processes':{'700':{'path':'/Users/secret/secret.app/secret','args':['secret'],"
          "'env':['secret=secret']},'400':{'uid':31337}},"
          "'smc':{'RSSN':['ch8*','736563726574'],'TSER':['ch8*','736563726574'],"
          "'BSER':['flt ','73656372']},"
          "'ioreport':{'x':{'group':'Hub Stats','name':'secret','value':1},"
          "'z':{'group':'GPU Stats','subgroup':'Issue Counts','name':'secret Restarts','value':1},"
          "'y':{'group':'PMP','subgroup':'secret','name':'secret','value':1}},"
          "'registry':{'" PMGR "':{'properties':{'serial-number':{'$hex':'736563726574'},"
          "'voltage-states-owner':'secret'}},"
          "'" ACCELERATOR "':{'properties':{'Owner':'secret',"
          "'PerformanceStatistics':{'LastClient':'secret'}},"
          "'children':{'" PYTHON_CLIENT "':{'name':'secret','properties':{"
          "'IOUserClientCreator':'pid 700, secret','Label':'secret',"
          "'AppUsage':[{'API':'secret','accumulatedGPUTime':5}]}}}}}");
    const char *text = show_json(take_dump(probe));
    static const char *const private[] = {"secret",       "73656372", "31337",
                                          "WindowServer", "Terminal", "/Users"};
    for (size_t i = 0; i < COUNT_OF(private); i++)
        EXPECT_LACKS(text, private[i]);
    EXPECT_CONTAINS(text, "pid 700, process");
    probe_stop(probe);
}

Test(dump, it_leaves_the_readers_as_they_were) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    size_t held = simmac_leaks();
    take_dump(probe);
    cr_expect_eq(simmac_leaks(), held);
    EXPECT_ABSENT(probe_read(probe), "errors");
    probe_stop(probe);
}

Test(dump, it_loads_whichever_call_fails) {
    for (size_t call = 0; simmac_call_name(call); call++) {
        for (uint64_t after = 0; after < 3; after++) {
            Probe *probe = probe_start(nullptr);
            simmac_fail(simmac_call_name(call), after, SIMMAC_FOREVER);
            json_t *dump = take_dump(probe);
            probe_stop(probe);
            Problem problem;
            REQUIRE(simmac_load(dump, &problem), "%s: %s", simmac_call_name(call), problem.text);
        }
    }
}

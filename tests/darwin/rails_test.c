#include "tests/darwin/probe.h"

TestSuite(rails, .timeout = 300);

static const char *millijoules(const char *name, int value) {
    return energy_channel(name, "mJ", scratch_format("'value':%d", value));
}

static void set_channels(Args channels) {
    const char *list = channels[0];
    for (size_t i = 1; channels[i]; i++)
        list = scratch_format("%s,%s", list, channels[i]);
    simmac_apply_text("{'ioreport':[%s]}", list);
}

static const char *coprocessor_channel(const char *name, int value) {
    return scratch_format("{'driver':'pmp','group':'PMP','subgroup':'Energy Counters',"
                          "'name':'%s','unit':'mJ','value':%d}",
                          name, value);
}

Test(rails, each_is_scaled_by_its_own_unit) {
    Probe *probe = probe_start(nullptr);
    json_t *energy = value_at(probe_read(probe), "energy");
    EXPECT_JSON(energy, "gpu", "{'nj':10000000000000,'at_ns':1000000000000}");
    EXPECT_NUMBER(energy, "cpu.nj", 4e12);
    EXPECT_NUMBER(energy, "ane.nj", 5e11);
    EXPECT_NUMBER(energy, "dram.nj", 1.5e12);
    probe_stop(probe);
}

Test(rails, an_unknown_unit_is_not_guessed) {
    Probe *probe = probe_start(nullptr);
    MERGE("'ioreport':{'CPU Energy':{'unit':'mWh'},'ANE0':{'unit':''},'DRAM0':{'unit':' uJ '}}");
    json_t *reading = probe_read(probe);
    EXPECT_REASON(reading, "energy.cpu", "unknown unit \"mWh\"");
    EXPECT_REASON(reading, "energy.ane", "unknown unit");
    EXPECT_NUMBER(reading, "energy.dram.nj", 1.5e12);
    probe_stop(probe);
}

Test(rails, dies_are_added_and_parts_are_not) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("DIE_0_CPU Energy", 7), millijoules("  DIE_1_CPU Energy ", 2),
                      millijoules("DIE_0_PACC0_CPU0", 100), millijoules("PCPU", 100),
                      millijoules("ANE0_0", 3), millijoules("ANE0_1", 1),
                      millijoules("ANE0_SRAM", 100), millijoules("DRAM0", 4),
                      millijoules("DRAM", 5), millijoules("DRAM1", 1), millijoules("GPU0_0", 100),
                      millijoules("GPU SRAM0_0", 100), millijoules("GPU Energy", 6)));
    json_t *energy = value_at(probe_read(probe), "energy");
    EXPECT_NUMBER(energy, "cpu.nj", 9e6);
    EXPECT_NUMBER(energy, "ane.nj", 4e6);
    EXPECT_NUMBER(energy, "dram.nj", 5e6);
    EXPECT_NUMBER(energy, "gpu.nj", 6e6);
    probe_stop(probe);
}

Test(rails, a_die_that_goes_missing_fails_the_sum_until_it_is_back) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("ANE0_0", 10), millijoules("ANE0_1", 10)));
    EXPECT_NUMBER(probe_read(probe), "energy.ane.nj", 20e6);
    set_channels(ARGS(millijoules("ANE0_0", 30)));
    for (int i = 0; i < 4; i++)
        EXPECT_ABSENT(probe_tick(probe), "energy.ane");
    set_channels(ARGS(millijoules("ANE0_1", 15), millijoules("ANE0_0", 40)));
    simmac_advance(4 * NS_PER_S);
    EXPECT_NUMBER(probe_tick(probe), "energy.ane.nj", 55e6);
    probe_stop(probe);
}

Test(rails, a_die_that_joins_or_resets_restarts_the_sum) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("ANE0_0", 10)));
    EXPECT_NUMBER(probe_read(probe), "energy.ane.nj", 10e6);
    set_channels(ARGS(millijoules("ANE0_0", 11), millijoules("ANE0_1", 9000)));
    EXPECT_NUMBER(probe_tick(probe), "energy.ane.nj", 0);
    set_channels(ARGS(millijoules("ANE0_0", 12), millijoules("ANE0_1", 9002)));
    EXPECT_NUMBER(probe_tick(probe), "energy.ane.nj", 3e6);
    set_channels(ARGS(millijoules("ANE0_0", 0), millijoules("ANE0_1", 9100)));
    EXPECT_NUMBER(probe_tick(probe), "energy.ane.nj", 0);
    probe_stop(probe);
}

Test(rails, a_die_that_stops_publishing_fails_the_sum) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("DIE_0_CPU Energy", 7),
                      energy_channel("DIE_1_CPU Energy", "mJ", "'value':2,'published_s':999.5")));
    EXPECT_JSON(probe_read(probe), "energy.cpu", "{'nj':9000000,'at_ns':1000000000000}");
    simmac_advance(20 * NS_PER_S);
    EXPECT_REASON(probe_read(probe), "energy.cpu", "one die");
    probe_stop(probe);
}

Test(rails, the_invalid_value_fails_one_rail_for_one_read) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("CPU Energy", 7), millijoules("ANE0_0", 1),
                      energy_channel("ANE0_1", "mJ", "'value':null")));
    json_t *reading = probe_read(probe);
    EXPECT_REASON(reading, "energy.ane", "no valid");
    EXPECT_NUMBER(reading, "energy.cpu.nj", 7e6);
    MERGE("'ioreport':{'ANE0_1':{'value':2}}");
    EXPECT_NUMBER(probe_tick(probe), "energy.ane.nj", 3e6);
    probe_stop(probe);
}

Test(rails, a_missing_publish_time_is_unknown) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(energy_channel("CPU Energy", "mJ", "'value':7,'published_s':null"),
                      energy_channel("DRAM", "mJ", "'value':7,'published_s':0"),
                      energy_channel("ANE", "mJ", "'value':7,'published_s':998.25")));
    json_t *energy = value_at(probe_read(probe), "energy");
    EXPECT_JSON(energy, "cpu", "{'nj':7000000}");
    EXPECT_JSON(energy, "dram", "{'nj':7000000}");
    EXPECT_NUMBER(energy, "ane.at_ns", 998.25e9);
    probe_stop(probe);
}

Test(rails, the_coprocessor_is_asked_only_for_what_the_model_lacks) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("CPU Energy", 7), coprocessor_channel("ANE", 0),
                      coprocessor_channel("DRAM", 8), coprocessor_channel("GPU", 9)));
    probe_read(probe);
    json_t *reading = probe_tick(probe);
    EXPECT_NUMBER(reading, "energy.ane.nj", 0);
    EXPECT_NUMBER(reading, "energy.dram.nj", 8e6);
    probe_stop(probe);

    probe = probe_start(nullptr);
    set_channels(ARGS(millijoules("ANE0", 1), millijoules("DRAM0", 2),
                      coprocessor_channel("ANE", 50), coprocessor_channel("DRAM", 60)));
    EXPECT_NUMBER(probe_read(probe), "energy.dram.nj", 2e6);
    EXPECT_ABSENT(scratch_keep_json(simmac_take_calls()), "ioreport.pmp");
    probe_stop(probe);
}

Test(rails, a_coprocessor_that_never_fills_its_channels_is_not_zero_watts) {
    Probe *probe = probe_start(nullptr);
    set_channels(ARGS(coprocessor_channel("ANE", 0), coprocessor_channel("DRAM", 0)));
    probe_read(probe);
    json_t *reading = probe_tick(probe);
    EXPECT_REASON(reading, "energy.ane", "Neural Engine");
    EXPECT_REASON(reading, "energy.dram", "memory");
    probe_stop(probe);
}

Test(rails, a_gpu_that_runs_on_no_energy_is_not_zero_watts) {
    Probe *probe = probe_start(nullptr);
    MERGE("'ioreport':{'GPU Energy':{'value':0},"
          "'GPUPH':{'states':[['OFF',{'$per_s':24e6}],['P1',500]]}}");
    probe_read(probe);
    EXPECT_NUMBER(probe_tick(probe), "energy.gpu.nj", 0);
    MERGE("'ioreport':{'GPUPH':{'states':[['OFF',{'$per_s':24e6}],['P1',900]]}}");
    EXPECT_REASON(probe_tick(probe), "energy.gpu", "stays at 0");
    EXPECT_REASON(probe_tick(probe), "energy.gpu", "stays at 0");
    MERGE("'ioreport':{'GPU Energy':{'value':7}}");
    EXPECT_NUMBER(probe_tick(probe), "energy.gpu.nj", 7);
    probe_stop(probe);
}

Test(rails, a_refused_group_leaves_the_others_and_comes_back) {
    static const char *const parts[][2] = {
        {"Energy Model", "energy.gpu"}, {"GPU Stats", "gpu_states"}, {"CPU Stats", "cpu_clusters"}};
    for (size_t refused = 0; refused < COUNT_OF(parts); refused++) {
        Probe *probe = probe_start(nullptr);
        simmac_refuse_group(parts[refused][0], true);
        json_t *reading = probe_read(probe);
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            cr_expect_eq(find_at(reading, parts[i][1]) == nullptr, i == refused, "%s", parts[i][1]);
        cr_expect_eq(find_at(reading, "energy.cpu") == nullptr, refused == 0);
        EXPECT_CONTAINS(text_at(value_at(reading, "errors"), parts[refused][1]), "refused");
        simmac_refuse_group(parts[refused][0], false);
        EXPECT_ABSENT(probe_tick(probe), "errors");
        probe_stop(probe);
    }
}

Test(rails, a_new_loss_is_not_kept_waiting_by_a_channel_that_never_was) {
    Probe *probe = probe_start(nullptr);
    MERGE("'ioreport':{'GPU_PPM':null}");
    for (int i = 0; i < 70; i++)
        probe_tick(probe);
    MERGE("'ioreport':{'GPUPH':{'driver':'restarted'}}");
    EXPECT_ABSENT(probe_tick(probe), "gpu_states");
    EXPECT_COUNT(probe_tick(probe), "gpu_states", 4);
    probe_stop(probe);
}

Test(rails, each_thread_samples_one_driver_once) {
    Probe *probe = probe_start(nullptr);
    probe_read_parts(probe, WANT_FAST);
    EXPECT_JSON(scratch_keep_json(simmac_take_calls()), "ioreport", "{'gpu':1}");
    probe_read_parts(probe, WANT_SLOW);
    EXPECT_JSON(scratch_keep_json(simmac_take_calls()), "ioreport", "{'pmgr':1}");
    probe_stop(probe);
}

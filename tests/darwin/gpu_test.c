#include "tests/darwin/probe.h"

TestSuite(gpu, .timeout = 300);

static void merge_client(const char *id, const char *change) {
    MERGE("'registry':{'" ACCELERATOR "':{'children':{'%s':%s}}}", id, change);
}

static const char *new_client(const char *id, const char *properties) {
    return scratch_format("{'class':'AGXDeviceUserClient','id':%s,'properties':{%s}}", id,
                          properties);
}

Test(gpu, clients_have_their_queues_in_order) {
    Probe *probe = probe_start(nullptr);
    json_t *reading = probe_read(probe);
    EXPECT_JSON(reading, "clients." PYTHON_CLIENT,
                "{'pid':700,'name':'python3','api':'Metal+GL/CL','queues_ns':[25,500000000000]}");
    EXPECT_JSON(reading, "clients." WINDOW_SERVER_CLIENT ".queues_ns", "[100000000000]");
    EXPECT_JSON(probe_tick(probe), "clients." PYTHON_CLIENT ".queues_ns", "[25,500500000000]");
    merge_client(PYTHON_CLIENT, "null");
    EXPECT_COUNT(probe_tick(probe), "clients", 1);
    probe_stop(probe);
}

Test(gpu, a_creator_may_hold_commas_spaces_or_nothing) {
    Probe *probe = probe_start(nullptr);
    merge_client("4294970003", new_client("4294970003", "'IOUserClientCreator':'pid 9, a, b ('"));
    merge_client("4294970004", new_client("4294970004", "'IOUserClientCreator':'pid 10, '"));
    merge_client("4294970005", new_client("4294970005", "'IOUserClientCreator':'pid x, y'"));
    merge_client("4294970006", new_client("4294970006", "'IOClass':'not a client'"));
    json_t *reading = probe_read(probe);
    EXPECT_TEXT(reading, "clients.4294970003.name", "a, b (");
    EXPECT_NUMBER(reading, "clients.4294970004.pid", 10);
    EXPECT_COUNT(reading, "clients", 4);
    probe_stop(probe);
}

Test(gpu, clients_named_in_a_new_way_are_not_an_idle_gpu) {
    Probe *probe = probe_start(nullptr);
    merge_client(PYTHON_CLIENT, "{'properties':{'IOUserClientCreator':'python3 (700)'}}");
    merge_client(WINDOW_SERVER_CLIENT, "{'properties':{'IOUserClientCreator':null}}");
    json_t *reading = probe_read(probe);
    EXPECT_ABSENT(reading, "clients");
    EXPECT_REASON(reading, "clients", "names its process");
    probe_stop(probe);
}

Test(gpu, unreadable_usage_is_not_empty_usage) {
    static const char *const unreadable[] = {"null", "7", "[{'API':'Metal'}]", "['text']",
                                             "[{'accumulatedGPUTime':-1}]"};
    Probe *probe = probe_start(nullptr);
    for (size_t i = 0; i < COUNT_OF(unreadable); i++) {
        merge_client(PYTHON_CLIENT,
                     scratch_format("{'properties':{'AppUsage':%s}}", unreadable[i]));
        json_t *reading = probe_tick(probe);
        EXPECT_NUMBER(reading, "clients." PYTHON_CLIENT ".pid", 700);
        EXPECT_ABSENT(reading, "clients." PYTHON_CLIENT ".queues_ns");
        EXPECT_COUNT(reading, "clients." WINDOW_SERVER_CLIENT ".queues_ns", 1);
    }
    merge_client(PYTHON_CLIENT, "{'properties':{'AppUsage':[]}}");
    EXPECT_JSON(probe_tick(probe), "clients." PYTHON_CLIENT ".queues_ns", "[]");
    probe_stop(probe);
}

Test(gpu, a_walk_that_misses_a_living_client_fails) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    for (size_t listed = 0; listed < 2; listed++) {
        simmac_end_walk_after(listed);
        json_t *reading = probe_tick(probe);
        EXPECT_ABSENT(reading, "clients");
        EXPECT_REASON(reading, "clients", "cut short");
        EXPECT_COUNT(reading, "processes", 2);
        EXPECT_COUNT(probe_tick(probe), "clients", 2);
    }
    probe_stop(probe);
}

Test(gpu, a_first_walk_that_ends_early_hides_no_client) {
    for (size_t listed = 0; listed < 2; listed++) {
        Probe *probe = probe_start(nullptr);
        simmac_end_walk_after(listed);
        json_t *reading = probe_read(probe);
        EXPECT_COUNT(reading, "clients", 2);
        EXPECT_JSON(reading, "clients." WINDOW_SERVER_CLIENT ".queues_ns", "[100000000000]");
        simmac_end_walk_after(listed);
        EXPECT_REASON(probe_tick(probe), "clients", "cut short");
        probe_stop(probe);
    }
}

Test(gpu, a_missed_client_is_not_given_up_however_often_it_is_missed) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    for (int walk = 0; walk < 3; walk++) {
        simmac_end_walk_after(1);
        EXPECT_REASON(probe_tick(probe), "clients", "cut short");
    }
    EXPECT_COUNT(probe_tick(probe), "clients", 2);
    probe_stop(probe);
}

Test(gpu, a_client_met_while_it_was_ending_fails_no_walk) {
    static const char change[] =
        "'registry':{'" ACCELERATOR "':{'children':{'" PYTHON_CLIENT "':%s}}}";
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    MERGE(change, "{'ending':true}");
    EXPECT_COUNT(probe_tick(probe), "clients", 2);
    MERGE(change, "null");
    EXPECT_COUNT(probe_tick(probe), "clients", 1);
    probe_stop(probe);
}

Test(gpu, a_newcomer_that_cannot_be_identified_fails_the_walk) {
    Probe *probe = probe_start(nullptr);
    simmac_fail("IORegistryEntryCreateCFProperty:IOUserClientCreator", 0, 1);
    simmac_fail("IORegistryEntryCreateCFProperties", 0, 1);
    EXPECT_REASON(probe_read(probe), "clients", "cut short");
    EXPECT_COUNT(probe_tick(probe), "clients", 2);
    probe_stop(probe);
}

Test(gpu, a_client_that_ends_during_the_walk_does_not_fail_it) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_before("IOIteratorNext", 3,
                        "{'merge':{'registry':{'" ACCELERATOR "':{'children':{'" PYTHON_CLIENT
                        "':null}}}}}");
    EXPECT_COUNT(probe_read(probe), "clients", 1);
    probe_stop(probe);
}

Test(gpu, statistics_are_matched_by_their_whole_key) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    json_t *gauges = value_at(probe_tick(probe), "gauges");
    EXPECT_NUMBER(gauges, "gpu_device_percent", 61);
    EXPECT_NUMBER(gauges, "gpu_renderer_percent", 12);
    EXPECT_NUMBER(gauges, "gpu_tiler_percent", 3);
    EXPECT_NUMBER(gauges, "gpu_memory_bytes", 3e9);
    EXPECT_NUMBER(gauges, "gpu_driver_memory_bytes", 7);
    EXPECT_NUMBER(gauges, "gpu_allocated_bytes", 4e9);
    EXPECT_NUMBER(gauges, "gpu_recoveries", 2);
    EXPECT_NUMBER(gauges, "gpu_last_recovery_stamp", 99);
    EXPECT_NUMBER(gauges, "gpu_parameter_buffer_bytes", 5000);
    EXPECT_NUMBER(gauges, "gpu_tiled_scene_bytes", 6000);
    EXPECT_NUMBER(gauges, "gpu_split_scenes", 4);
    probe_stop(probe);
}

Test(gpu, each_accelerators_first_percentages_are_dropped) {
    Probe *probe = probe_start(nullptr);
    json_t *reading = probe_read(probe);
    EXPECT_REASON(reading, "gauges.gpu_device_percent", "first");
    EXPECT_NUMBER(reading, "gauges.gpu_memory_bytes", 3e9);
    EXPECT_NUMBER(probe_tick(probe), "gauges.gpu_device_percent", 61);

    MERGE("'registry':{'" ACCELERATOR "':{'id':4294980000,'children':[]}}");
    reading = probe_tick(probe);
    EXPECT_REASON(reading, "gauges.gpu_tiler_percent", "first");
    EXPECT_JSON(reading, "clients", "{}");
    EXPECT_NUMBER(probe_tick(probe), "gauges.gpu_device_percent", 61);
    probe_stop(probe);
}

Test(gpu, readings_between_ticks_leave_the_statistics_alone) {
    static const char call[] = "IORegistryEntryCreateCFProperty:PerformanceStatistics";
    Probe *probe = probe_start(nullptr);
    simmac_uses(call);
    probe_read_parts(probe, WANT_USAGE | WANT_GPU_POWER | WANT_SLOW);
    cr_expect_eq(simmac_uses(call), 0);
    probe_read(probe);
    cr_expect_eq(simmac_uses(call), 1);
    probe_stop(probe);
}

Test(gpu, the_machine_is_described_and_its_memory_limit_followed) {
    Probe *probe = probe_start(nullptr);
    EXPECT_JSON(probe_read(probe), "machine",
                "{'model':'Apple M9','gpu_cores':12,'gpu_freq_mhz':[500,1000,1250],"
                "'memory_bytes':17179869184}");
    MERGE("'sysctl':{'iogpu.wired_limit_mb':12288}");
    EXPECT_NUMBER(probe_tick(probe), "machine.gpu_memory_limit_bytes", 12884901888.0);
    probe_stop(probe);
}

Test(gpu, of_very_many_states_those_that_ran_are_kept) {
    const char *states = "['100%',7]";
    for (int percent = 99; percent >= 0; percent--)
        states = scratch_format("%s,['%d%%',%d]", states, percent, percent == 5 ? 3 : 0);
    Probe *probe = probe_start(nullptr);
    MERGE("'ioreport':{'GPU_PPM':{'states':[%s]}}", states);
    EXPECT_JSON(probe_read(probe), "gpu_limit_states", "{'100%':7,'5%':3}");
    probe_stop(probe);
}

static const char intel_gpu[] =
    "{'class':'IntelAccelerator','inherits':['IOAccelerator'],'id':4294968001,"
    "'properties':{'PerformanceStatistics':{'Device Utilization %':30}},"
    "'children':[{'class':'IGAccelDevice','id':4294970001,"
    "'properties':{'IOUserClientCreator':'pid 700, python3'}}]}";

Test(gpu, an_intel_mac_has_no_time_per_process_and_no_power) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_text("{'registry':[%s],'ioreport':[],"
                      "'sysctl':{'machdep.cpu.brand_string':'Intel Core i7'}}",
                      intel_gpu);
    probe_read(probe);
    json_t *reading = probe_tick(probe);
    EXPECT_REASON(reading, "clients", "Intel");
    EXPECT_REASON(reading, "gpu_states", "GPUPH");
    EXPECT_COUNT(reading, "errors.energy", RAIL_COUNT);
    EXPECT_NUMBER(reading, "gauges.gpu_device_percent", 30);
    EXPECT_REASON(reading, "gauges.gpu_memory_bytes", "In use system memory");
    EXPECT_TEXT(reading, "machine.model", "Intel Core i7");
    probe_stop(probe);
}

Test(gpu, one_of_two_gpus_is_not_passed_off_as_the_gpu) {
    Probe *probe = probe_start(nullptr);
    simmac_apply_text("{'registry':[%s,{'class':'AMD','inherits':['IOAccelerator'],'id':5}]}",
                      intel_gpu);
    probe_read(probe);
    EXPECT_REASON(probe_tick(probe), "gauges.gpu_device_percent", "several GPUs");
    probe_stop(probe);
}

Test(gpu, a_virtual_mac_with_no_clients_is_not_idle) {
    Probe *probe = probe_start(parse_quoted(
        "{'frames':[{'registry':[{'class':'AppleParavirtGPU','inherits':['IOAccelerator'],"
        "'id':4294968000,'properties':{'PerformanceStatistics':{'In use system memory':9}}}]}]}"));
    json_t *reading = probe_read(probe);
    EXPECT_REASON(reading, "clients", "virtual");
    EXPECT_REASON(reading, "gauges.gpu_temp_c", "virtual");
    EXPECT_NUMBER(reading, "gauges.gpu_memory_bytes", 9);
    probe_stop(probe);
}

Test(gpu, a_driver_under_a_new_class_name_is_known_by_its_usage) {
    Probe *probe = probe_start(nullptr);
    MERGE("'registry':{'" ACCELERATOR "':{'class':'NewGPU','inherits':['IOAccelerator']}}");
    EXPECT_COUNT(probe_read(probe), "clients", 2);
    probe_stop(probe);
}

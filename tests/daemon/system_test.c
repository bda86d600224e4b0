/* Residency, clocks, limiters and gauges. */
#include "tests/daemon/fixtures.h"

TestSuite(system, .timeout = SUITE_TIMEOUT_S);

Test(system, the_gpus_clock_is_a_mean_over_active_time) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_add(mac, 6000000, "gpu_states.P1");
    mac_read(mac, (MacStep){.after_s = 0.75, .gpu_busy = 1 / 3.0, .gpu_state = 4});
    json_t *system = value_at(snapshot_of(mac), "system");
    EXPECT_NUMBER(system, "gpu_percent", 50);
    EXPECT_NUMBER(system, "gpu_freq_mhz", 1000);
    EXPECT_NUMBER(system, "gpu_load_percent", 31.25);
    EXPECT_NUMBER(system, "gpu_states[state=P4].percent", 25);
    EXPECT_NUMBER(system, "gpu_states[state=P4].freq_mhz", 1600);
}

Test(system, the_top_clock_need_not_be_the_last) {
    Mac *mac = mac_create();
    json_object_set(value_at(mac->header, "machine"), "gpu_freq_mhz",
                    parse_json("[400, 2000, 1000, 1600]"));
    mac_baseline(mac);
    mac_read(mac, (MacStep){.gpu_busy = 1, .gpu_state = 3});
    EXPECT_NUMBER(snapshot_of(mac), "system.gpu_load_percent", 50);
}

Test(system, a_gpu_that_was_off_has_no_clock) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "system.gpu_percent", 0);
    EXPECT_NUMBER(snapshot, "system.gpu_load_percent", 0);
    expect_unknown(snapshot, "gpu_freq_mhz");
}

Test(system, a_state_beyond_the_clock_table_matters_only_if_it_ran) {
    Mac *mac = mac_create();
    mac_add(mac, 0, "gpu_states.P5");
    mac_baseline(mac);
    mac_read(mac, (MacStep){.gpu_busy = 0.5, .gpu_state = 2});
    EXPECT_NUMBER(snapshot_of(mac), "system.gpu_freq_mhz", 800);
    mac_read(mac, (MacStep){.gpu_busy = 0.5, .gpu_state = 5});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "system.gpu_percent", 50);
    expect_unknown(snapshot, "gpu_freq_mhz");
    expect_unknown(snapshot, "gpu_load_percent");
}

Test(system, states_that_reset_or_stand_still_are_unknown) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){.gpu_busy = 0.5});
    mac_set(mac, "gpu_states", "{'OFF':0,'P1':0,'P2':0,'P3':0,'P4':0}");
    mac_read(mac, (MacStep){.gpu_busy = 0.9});
    expect_unknown(snapshot_of(mac), "gpu_percent");
    mac_read(mac, (MacStep){.gpu_busy = 0.25});
    EXPECT_NUMBER(snapshot_of(mac), "system.gpu_percent", 25);
    mac_add(mac, -24000000, "gpu_states.OFF"); /* undoes the next reading's second */
    mac_read(mac, (MacStep){});
    expect_unknown(snapshot_of(mac), "gpu_percent");
}

Test(system, limiters_are_shares_of_the_window) {
    Mac *mac = mac_create();
    mac_set(mac, "gpu_throttle_states", "{'NO_CLTM':50,'P2':50,'P3':0}");
    mac_set(mac, "gpu_limit_states", "{'100%%':10,'60%%':10}");
    mac_baseline(mac);
    mac_set(mac, "gpu_throttle_states", "{'NO_CLTM':1040,'P2':54,'P3':6}");
    mac_set(mac, "gpu_limit_states", "{'100%%':760,'60%%':260}");
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "system.gpu_throttled_percent", 1);
    EXPECT_NUMBER(snapshot, "system.gpu_power_limit_percent", 90);
}

Test(system, a_cluster_that_is_down_is_not_active) {
    Mac *mac = mac_create();
    mac_set(mac, "cpu_clusters.PCPU",
            "{'states':['DOWN','IDLE','V0P1','V1P0'],'ticks':[1,1,1,1],'freq_mhz':[700,3500]}");
    mac_baseline(mac);
    mac_set(mac, "cpu_clusters.PCPU.ticks", "[501,101,101,301]");
    mac_read(mac, (MacStep){});
    json_t *cluster = value_at(snapshot_of(mac), "system.cpu_clusters[name=PCPU]");
    EXPECT_NUMBER(cluster, "percent", 40);
    EXPECT_NUMBER(cluster, "freq_mhz", 2800);
}

Test(system, cpu_ticks_wrap_at_32_bits) {
    Mac *mac = mac_create();
    mac_set(mac, "cpu_ticks", "{'busy':4294967196,'idle':1000}");
    mac_baseline(mac);
    mac_set(mac, "cpu_ticks", "{'busy':200,'idle':1700}");
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_percent", 30);
}

Test(system, a_gauge_that_fails_is_null_with_the_recorded_reason) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "gauges", "{'gpu_temp_c':61.125,'fan_rpm':0}");
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "system.gpu_temp_c", 61.125);
    EXPECT_ABSENT(snapshot, "unavailable.gpu_temp_c");

    mac_set(mac, "gauges.gpu_temp_c", "null");
    mac_set(mac, "errors.gauges.gpu_temp_c", "'every sensor is powered down'");
    mac_read(mac, (MacStep){});
    snapshot = snapshot_of(mac);
    EXPECT_NULL(snapshot, "system.gpu_temp_c");
    EXPECT_TEXT(snapshot, "unavailable.gpu_temp_c", "every sensor is powered down");
    EXPECT_NUMBER(snapshot, "system.fan_rpm", 0);
    EXPECT_NUMBER(summary_of(mac), "system.gpu_temp_c.avg", 61.125);
}

Test(system, a_slow_source_stands_between_its_reads) {
    Mac *mac = mac_create();
    mac_set(mac, "cpu_clusters.ECPU", "{'states':['IDLE','V0P0'],'ticks':[0,0],'freq_mhz':[900]}");
    mac_baseline(mac);
    mac_set(mac, "cpu_clusters.ECPU.ticks", "[75,25]");
    mac_set(mac, "gauges.cpu_temp_c", "48");
    mac_read(mac, (MacStep){});
    mac_set(mac, "read_ns", "{'cpu_clusters':2001000000000,'gauges':{'cpu_temp_c':2001000000000}}");
    mac_wait(mac, 8, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "system.cpu_temp_c", 48);
    EXPECT_NUMBER(snapshot, "system.cpu_clusters[0].percent", 25);
}

Test(system, with_nothing_readable_every_metric_is_null_with_a_reason) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){.gpu_busy = 1, .gpu_j = 5});
    mac_wait(mac, 20, (MacStep){.failing = ARGS("clients", "processes", "gpu_states", "energy")});
    json_t *snapshot = snapshot_of(mac), *value;
    cr_assert_gt(count_at(snapshot, "system"), 25);
    const char *metric;
    json_object_foreach(value_at(snapshot, "system"), metric, value) {
        if (json_is_array(value))
            EXPECT_COUNT(value, "", 0);
        else
            expect_unknown(snapshot, metric);
    }
}

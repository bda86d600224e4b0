/* Energy counters, which their drivers publish when they please. */
#include "tests/daemon/fixtures.h"

TestSuite(rails, .timeout = SUITE_TIMEOUT_S);

/* Ends at second 4, having published 5 W each second. */
static Mac *mac_with_rail(const char *rail) {
    Mac *mac = mac_create();
    mac_publish(mac, rail, 7777, 0);
    mac_baseline(mac);
    for (int second = 1; second <= 4; second++) {
        mac_publish(mac, rail, 5, second);
        mac_read(mac, (MacStep){});
    }
    return mac;
}

Test(rails, each_has_its_metric_and_its_total) {
    for (Args rail = ARGS("cpu", "ane", "dram"); *rail; rail++) {
        Mac *mac = mac_with_rail(*rail);
        EXPECT_NUMBER(snapshot_of(mac), scratch_format("system.%s_power_w", *rail), 5);
        EXPECT_NUMBER(summary_of(mac), scratch_format("totals.%s_energy_j", *rail), 20);
    }
}

Test(rails, energy_is_divided_by_the_published_span) {
    Mac *mac = mac_with_rail("cpu");
    mac_publish(mac, "cpu", 6, 4.5);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 12);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 12);
    mac_publish(mac, "cpu", 6, 6.5);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 3);
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "totals.cpu_energy_j", 32);
    EXPECT_NUMBER(summary, "measured_s.cpu_energy_j", 6.5);
}

Test(rails, a_batch_in_two_parts_makes_no_spike_and_loses_nothing) {
    Mac *mac = mac_with_rail("cpu");
    mac_publish(mac, "cpu", 3, 4.99);
    mac_read(mac, (MacStep){});
    mac_publish(mac, "cpu", 2, 5.01);
    mac_read(mac, (MacStep){});
    EXPECT_NEAR(snapshot_of(mac), "system.cpu_power_w", 4, 1.001);
    mac_publish(mac, "cpu", 10, 7);
    mac_read(mac, (MacStep){});
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "totals.cpu_energy_j", 35);
    EXPECT_NEAR(summary, "system.cpu_power_w.max", 5.5, 0.501);
}

Test(rails, a_counter_that_moves_under_a_useless_stamp_is_timed_by_its_reads) {
    /* Missing, zero, stuck and in the future. */
    for (Args stamp = ARGS("null", "0", "1999000000000", "900000000000000"); *stamp; stamp++) {
        Mac *mac = mac_create();
        mac_set(mac, "energy.cpu.at_ns", "%s", *stamp);
        for (int second = 0; second <= 20; second++) {
            mac_add(mac, 4000000000, "energy.cpu.nj");
            mac_read(mac, (MacStep){});
        }
        EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 4);
        json_t *summary = summary_of(mac);
        EXPECT_NUMBER(summary, "totals.cpu_energy_j", 80);
        EXPECT_NUMBER(summary, "system.cpu_power_w.max", 4);
    }
}

Test(rails, one_stamp_in_the_future_does_not_spoil_the_rest) {
    Mac *mac = mac_with_rail("cpu");
    for (int second = 5; second <= 8; second++) {
        mac_publish(mac, "cpu", second == 8 ? 9 : 5, second == 5 ? 90000 : second);
        mac_read(mac, (MacStep){});
    }
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 9);
    EXPECT_NUMBER(summary_of(mac), "totals.cpu_energy_j", 44);
}

Test(rails, a_batched_counter_with_no_stamp_makes_no_spike) {
    Mac *mac = mac_create();
    for (int second = 0; second <= 13; second++) {
        mac_add(mac, second % 3 ? 0 : 12000000000, "energy.cpu.nj");
        mac_read(mac, (MacStep){});
    }
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 4);
    EXPECT_NUMBER(summary_of(mac), "system.cpu_power_w.max", 4);
}

Test(rails, a_frozen_rail_is_null_after_15_s_and_spread_when_it_resumes) {
    Mac *mac = mac_with_rail("ane");
    mac_wait(mac, 14, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.ane_power_w", 5);
    mac_wait(mac, 2, (MacStep){});
    expect_unknown(snapshot_of(mac), "ane_power_w");
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "totals.ane_energy_j", 20);
    EXPECT_NUMBER(summary, "measured_s.ane_energy_j", 4);

    mac_wait(mac, 83, (MacStep){});
    mac_publish(mac, "ane", 200, 104);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.ane_power_w", 2);
    summary = answer_of(mac, "summary", "{'since':'98.5s','until':'88.5s'}");
    EXPECT_NUMBER(summary, "totals.ane_energy_j", 20);
    EXPECT_NUMBER(summary, "system.ane_power_w.max", 2);
    EXPECT_NUMBER(summary_of(mac), "measured_s.ane_energy_j", 104);
}

Test(rails, energy_that_comes_hours_late_reaches_rolled_up_windows) {
    Mac *mac = mac_with_rail("cpu");
    mac_wait(mac, 360, (MacStep){.after_s = 30});
    mac_publish(mac, "cpu", 2 * 10801, 10805);
    mac_read(mac, (MacStep){});
    EXPECT_NEAR(summary_of(mac), "totals.cpu_energy_j", 20 + 2 * 10801, 0.01);
    json_t *summary = answer_of(mac, "summary", "{'since':'150m','until':'120m'}");
    EXPECT_NEAR(summary, "totals.cpu_energy_j", 2 * number_at(summary, "covered_s"), 0.01);
    EXPECT_NUMBER(summary, "system.cpu_power_w.avg", 2);
}

Test(rails, one_that_never_moved_is_unknown_and_one_that_publishes_zero_is_zero) {
    Mac *mac = mac_create();
    mac_publish(mac, "ane", 55, -900);
    mac_baseline(mac);
    mac_wait(mac, 3, (MacStep){});
    json_t *snapshot = snapshot_of(mac), *summary = summary_of(mac);
    expect_unknown(snapshot, "ane_power_w");
    EXPECT_NULL(summary, "totals.ane_energy_j");
    EXPECT_NUMBER(snapshot, "system.gpu_power_w", 0);
    EXPECT_NUMBER(summary, "totals.gpu_energy_j", 0);
}

Test(rails, energy_from_before_the_start_is_not_counted) {
    Mac *mac = mac_create();
    mac_publish(mac, "cpu", 55, -90);
    mac_baseline(mac);
    mac_wait(mac, 9, (MacStep){});
    mac_publish(mac, "cpu", 300, 10);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 3);
    EXPECT_NUMBER(summary_of(mac), "totals.cpu_energy_j", 30);
}

Test(rails, a_reset_is_a_new_baseline) {
    Mac *mac = mac_with_rail("cpu");
    mac_set(mac, "energy.cpu.nj", "0");
    mac_publish(mac, "cpu", 900, 5);
    mac_read(mac, (MacStep){});
    expect_unknown(snapshot_of(mac), "cpu_power_w");
    mac_publish(mac, "cpu", 7, 6);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), "system.cpu_power_w", 7);
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "totals.cpu_energy_j", 27);
    EXPECT_NUMBER(summary, "measured_s.cpu_energy_j", 5);
}

Test(rails, a_failed_read_is_null_and_the_next_takes_the_whole_span) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){.gpu_j = 1});
    mac_wait(mac, 2, (MacStep){.gpu_j = 9, .failing = ARGS("energy")});
    expect_unknown(snapshot_of(mac), "gpu_power_w");
    mac_read(mac, (MacStep){.gpu_j = 3});
    EXPECT_NUMBER(snapshot_of(mac), "system.gpu_power_w", 7);
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_energy_j", 22);
}

Test(rails, an_interval_under_50_ms_still_has_power) {
    Mac *mac = mac_create();
    json_object_set_new(mac->header, "interval_s", json_real(0.02));
    mac_baseline(mac);
    mac_wait(mac, 60, (MacStep){.after_s = 0.02, .gpu_j = 0.2});
    EXPECT_NUMBER(snapshot_of(mac), "system.gpu_power_w", 10);
    EXPECT_NEAR(summary_of(mac), "totals.gpu_energy_j", 12, 0.401);
}

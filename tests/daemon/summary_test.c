#include "tests/daemon/fixtures.h"

TestSuite(summary, .timeout = SUITE_TIMEOUT_S);

/* In second n the trainer uses n ms of GPU time, and the GPU n joules. */
static Mac *ramp(int seconds) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    for (int second = 1; second <= seconds; second++) {
        mac_use_gpu(mac, client, second / 1000.0);
        mac_read(mac, (MacStep){.gpu_j = second});
    }
    return mac;
}

Test(summary, every_spelling_of_a_range_counts_the_same_windows) {
    setenv("TZ", "<+02>-2", 1);
    TestDaemon *daemon = mac_replay(ramp(200));
    for (Args range =
             ARGS("{'since':1893456060,'until':1893456120}",
                  "{'since':1893456060.5,'until':1893456120.5}",
                  "{'since':'2m20s','until':'80 seconds'}", "{'since':'02:01','until':'2:02am'}",
                  "{'since':'2030-01-01 02:01','until':'2030-01-01T00:02:00Z'}");
         *range; range++) {
        json_t *summary = ask(daemon, "summary", "%s", *range);
        EXPECT_NUMBER(summary, "from", MAC_EPOCH_S + 60);
        EXPECT_NUMBER(summary, "to", MAC_EPOCH_S + 120);
        EXPECT_NUMBER(summary, "held_since", MAC_EPOCH_S);
        EXPECT_NUMBER(summary, "covered_s", 60);
        EXPECT_NUMBER(summary, "resolution_s", 1);
        EXPECT_NUMBER(summary, "totals.gpu_energy_j", 5430);
        EXPECT_NUMBER(summary, "system.gpu_power_w.min", 61);
        EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_time_s", 5.43);
        EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_percent_avg", 9.05);
        EXPECT_NEAR(summary, TRAINER_ROW ".gpu_percent_max", 12, 0.05);
    }
    test_daemon_stop(daemon);
}

Test(summary, a_range_outside_what_is_held_is_empty_and_not_zero) {
    TestDaemon *daemon = mac_replay(ramp(10));
    for (Args range = ARGS("{'until':'1h'}", "{'since':1993456000}", "{'since':0,'until':1}",
                           "{'since':'2.7s','until':'2.2s'}");
         *range; range++) {
        json_t *summary = ask(daemon, "summary", "%s", *range);
        EXPECT_NULL(summary, "from");
        EXPECT_NUMBER(summary, "covered_s", 0);
        EXPECT_NULL(summary, "totals.gpu_energy_j");
        EXPECT_NULL(summary, "system.gpu_power_w.avg");
        EXPECT_COUNT(summary, "processes", 0);
    }
    for (Args range = ARGS("{'since':'5000w'}", "{'since':0,'until':99999999999}"); *range; range++)
        EXPECT_NUMBER(ask(daemon, "summary", "%s", *range), "totals.gpu_energy_j", 55);
    test_daemon_stop(daemon);
}

Test(summary, what_a_filter_or_limit_leaves_out_is_other) {
    Mac *mac = mac_with_trainer(nullptr);
    for (int pid = 101; pid <= 125; pid++)
        mac_use_gpu(mac, mac_spawn(mac, pid, "worker"), (pid - 100) / 1000.0);
    mac_read(mac, (MacStep){.gpu_j = 325});
    TestDaemon *daemon = mac_replay(mac);
    json_t *limited = ask(daemon, "summary", "{}");
    EXPECT_COUNT(limited, "processes", 20);
    EXPECT_NUMBER(limited, "other.gpu_energy_j", 15);
    json_t *filtered = ask(daemon, "summary", "{'pid':110}");
    EXPECT_NUMBER(filtered, "other.gpu_energy_j", 315);
    EXPECT_NUMBER(filtered, "totals.gpu_time_s", 0.325);
    expect_conserved(limited);
    expect_conserved(filtered);
    test_daemon_stop(daemon);
}

Test(summary, rolling_up_keeps_totals_weights_peaks_and_the_dead) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set(mac, "processes.42.script", "'train.py'");
    mac_set(mac, "processes.42.memory_bytes", "103079215104");
    mac_set(mac, "gauges.gpu_temp_c", "90");
    mac_use_gpu(mac, client, 0.8);
    mac_use_cpu(mac, TRAINER, 0.5, 3);
    mac_read(mac, (MacStep){.gpu_j = 50, .gpu_busy = 1, .gpu_state = 4});
    mac_set(mac, "processes.42.memory_bytes", "4096");
    mac_set(mac, "gauges.gpu_temp_c", "40");
    mac_read(mac, (MacStep){.after_s = 9, .gpu_j = 18, .gpu_busy = 1});
    mac_kill(mac, TRAINER);
    mac_set(mac, "gauges", "null");

    /* At full resolution, then in minutes, then in quarter hours. */
    for (int stage = 0; stage < 3; stage++) {
        mac_wait(mac, (int[]){1, 30, 400}[stage], (MacStep){.after_s = 300, .gpu_j = 300});
        json_t *summary = summary_of(mac), *row = value_at(summary, TRAINER_ROW);
        EXPECT_NUMBER(summary, "totals.gpu_energy_j", mac_awake_s(mac) + 58);
        EXPECT_NUMBER(summary, "system.gpu_temp_c.avg", 45);
        EXPECT_NUMBER(summary, "system.gpu_temp_c.min", 40);
        EXPECT_NUMBER(summary, "system.gpu_temp_c.max", 90);
        EXPECT_NUMBER(summary, "system.gpu_power_w.max", 50);
        EXPECT_NUMBER(summary, "system.gpu_freq_mhz.avg", 520);
        EXPECT_TEXT(row, "script", "train.py");
        EXPECT_NUMBER(row, "energy_j", 53);
        EXPECT_NEAR(row, "gpu_percent_max", 80, 0.1);
        EXPECT_NUMBER(row, "memory_bytes_max", 103079215104);
        EXPECT_NUMBER(row, "start_time", MAC_EPOCH_S - 3600);
    }
}

Test(summary, an_idle_process_that_holds_memory_can_be_asked_about) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "processes.42.gpu_memory_bytes", "42949672960");
    mac_use_cpu(mac, TRAINER, 0.5, 0);
    mac_wait(mac, 100, (MacStep){});
    json_t *history = answer_of(
        mac, "history", "{'since':'20s','step':'10s','pid':42,'metrics':['gpu_memory_bytes']}");
    EXPECT_NUMBER(history, "series.gpu_memory_bytes[-1]", 42949672960);
    EXPECT_NUMBER(answer_of(mac, "summary", "{'since':'20s','pid':42}"),
                  TRAINER_ROW ".gpu_memory_bytes_max", 42949672960);
}

Test(summary, amounts_below_the_stores_units_add_up_without_drift) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    for (int second = 0; second < 5000; second++) {
        mac_use_gpu(mac, client, 4e-6);
        mac_use_cpu(mac, TRAINER, 16e-6, 3e-5);
        mac_read(mac, (MacStep){.gpu_j = 7e-5});
    }
    json_t *row = value_at(summary_of(mac), TRAINER_ROW);
    EXPECT_NUMBER(row, "gpu_time_s", 0.02);
    EXPECT_NUMBER(row, "cpu_time_s", 0.08);
    EXPECT_NUMBER(row, "cpu_energy_j", 0.15);
    EXPECT_NUMBER(row, "gpu_energy_j", 0.35);
}

Test(summary, the_largest_machine_at_full_load_overflows_nothing) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set(mac, "processes.42.memory_bytes", "1099511627776");
    for (int hour = 0; hour < 48; hour++) {
        mac_use_gpu(mac, client, 3 * 3600);
        mac_use_cpu(mac, TRAINER, 64 * 3600, 200 * 3600);
        mac_read(mac, (MacStep){.after_s = 3600, .gpu_j = 250 * 3600});
    }
    json_t *row = value_at(summary_of(mac), TRAINER_ROW);
    EXPECT_NUMBER(row, "gpu_time_s", 3 * 3600 * 48);
    EXPECT_NUMBER(row, "cpu_time_s", 64 * 3600 * 48);
    EXPECT_NUMBER(row, "energy_j", 450 * 3600 * 48);
    EXPECT_NUMBER(row, "memory_bytes_max", 1099511627776);
}

Test(summary, sleep_is_not_covered_and_does_not_dilute) {
    Mac *mac = ramp(10);
    mac_read(mac, (MacStep){.asleep_s = 7200, .gpu_j = 11});
    mac_read(mac, (MacStep){.gpu_j = 12});
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "from", MAC_EPOCH_S);
    EXPECT_NUMBER(summary, "to", MAC_EPOCH_S + 7212);
    EXPECT_NUMBER(summary, "covered_s", 12);
    EXPECT_NUMBER(summary, "system.gpu_power_w.avg", 6.5);
    EXPECT_NUMBER(answer_of(mac, "summary", "{'since':'1h'}"), "totals.gpu_energy_j", 23);
    EXPECT_NUMBER(answer_of(mac, "summary", "{'since':'1h','until':'1m'}"), "covered_s", 0);
}

Test(summary, setting_the_clock_moves_the_past_and_loses_nothing) {
    const double jumps_s[] = {-86400 * 30, -5, 3600, 86400 * 30};
    for (size_t i = 0; i < COUNT_OF(jumps_s); i++) {
        Mac *mac = ramp(10);
        mac_use_gpu(mac, mac_spawn(mac, 7, "brief"), 0.5);
        mac_read(mac, (MacStep){.gpu_j = 11});
        mac_kill(mac, 7);
        mac_read(mac, (MacStep){.gpu_j = 12});
        mac_set(mac, "time", "%f", mac_time_s(mac) + jumps_s[i]);
        mac_read(mac, (MacStep){.gpu_j = 13});

        double epoch_s = MAC_EPOCH_S + jumps_s[i];
        json_t *summary = summary_of(mac);
        EXPECT_NUMBER(summary, "from", epoch_s);
        EXPECT_NUMBER(summary, "totals.gpu_energy_j", 91);
        EXPECT_NUMBER(summary, "processes[pid=7].start_time", epoch_s + 10.001);
        EXPECT_NEAR(summary, "processes[pid=7].end_time", epoch_s + 11.5, 0.501);
        EXPECT_NUMBER(answer_of(mac, "summary", scratch_format("{'until':%f}", epoch_s + 3.5)),
                      "totals.gpu_energy_j", 6);
        cr_expect_eq(count_events(answer_of(mac, "events", "{}"), "sleep"), 0);
    }
}

Test(summary, only_age_past_a_week_drops_amounts) {
    Mac *mac = ramp(10);
    mac_read(mac, (MacStep){.asleep_s = 86400 * 6.9, .gpu_j = 100});
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_energy_j", 155);
    mac_read(mac, (MacStep){.asleep_s = 86400 * 2, .gpu_j = 200});
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_energy_j", 300);
}

Test(summary, a_limit_keeps_the_head_of_the_whole_list_however_long) {
    Mac *mac = mac_create();
    Dice dice = {3};
    mac_baseline(mac);
    for (int pid = 100; pid < 700; pid++)
        mac_use_gpu(mac, mac_spawn(mac, pid, scratch_format("p%d", (int)dice_below(&dice, 900))),
                    0.001 * (double)(1 + dice_below(&dice, 200)));
    mac_read(mac, (MacStep){.gpu_j = 900});
    TestDaemon *daemon = mac_replay(mac);
    for (Args sort = ARGS("gpu_time_s", "name", "pid"); *sort; sort++) {
        json_t *whole = ask(daemon, "summary", "{'sort':'%s','limit':0}", *sort);
        json_t *head = ask(daemon, "summary", "{'sort':'%s','limit':7}", *sort);
        EXPECT_NUMBER(head, "omitted", 593);
        expect_conserved(head);
        for (int i = 0; i < 7; i++) {
            const char *row = scratch_format("processes[%d]", i);
            cr_expect(json_equal(value_at(head, row), value_at(whole, row)), "%s %s", *sort, row);
        }
    }
}

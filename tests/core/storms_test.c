/* What the daemon keeps is bounded however a storm is paced. */
#include "tests/daemon/fixtures.h"

TestSuite(storms, .timeout = SUITE_TIMEOUT_S);

static void run_and_exit(Mac *mac, int processes, double gpu_s, MacStep step) {
    for (int pid = 100; pid < 100 + processes; pid++)
        mac_use_gpu(mac, mac_spawn(mac, pid, "brief"), gpu_s);
    mac_read(mac, step);
    for (int pid = 100; pid < 100 + processes; pid++)
        mac_kill(mac, pid);
}

Test(storms, a_slow_one_fills_the_roster_no_further_than_a_quick_one) {
    Mac *mac = mac_with_trainer(nullptr);
    for (int minute = 0; minute < 650; minute++)
        run_and_exit(mac, 20, 0.001, (MacStep){.after_s = 60, .gpu_j = 1});
    json_t *summary = answer_of(mac, "summary", "{'limit':1}");
    cr_expect_lt(number_at(summary, "omitted"), 10000);
    EXPECT_NUMBER(summary, "totals.gpu_time_s", 13);
    expect_conserved(summary);
}

Test(storms, under_a_frozen_rail_the_large_are_paid_and_the_small_let_go) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.9);
    mac_read(mac, (MacStep){.gpu_silent = true});
    mac_kill(mac, TRAINER);
    for (int second = 0; second < 30; second++)
        run_and_exit(mac, 30, 0.001, (MacStep){.gpu_silent = true});
    mac_read(mac, (MacStep){.gpu_j = 32});
    json_t *summary = summary_of(mac);
    cr_expect_gt(number_at(summary, TRAINER_ROW ".gpu_energy_j"), 0);
    cr_expect_gt(number_at(summary, "unattributed.gpu_energy_j"), 0);
    EXPECT_NUMBER(summary, "totals.gpu_energy_j", 32);
}

Test(storms, an_old_client_outlasts_a_churn_of_new_ones) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    const char *path = scratch_format("clients.%llu", (unsigned long long)client);
    mac_use_gpu(mac, client, 5);
    const char *held = show_json(value_at(mac->now, path));
    for (int second = 0; second < 50; second++) {
        mac_set(mac, "clients", "{}");
        for (int i = 0; i < 100; i++)
            mac_connect(mac, TRAINER);
        mac_read(mac, (MacStep){});
    }
    mac_set(mac, path, "%s", held);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), TRAINER_ROW ".gpu_time_s", 5);
}

Test(storms, a_crowd_costs_a_small_user_its_time_but_not_its_sizes) {
    Mac *mac = mac_with_trainer(nullptr);
    for (int pid = 100; pid < 900; pid++)
        mac_start_process(mac, pid, "worker");
    Dice dice = {3};
    const int seconds = 400;
    for (int second = 1; second <= seconds; second++) {
        for (int pid = 100; pid < 900; pid++)
            mac_use_cpu(mac, pid, 0.2 + (double)dice_below(&dice, 500) / 1000, 2);
        mac_use_cpu(mac, TRAINER, 0.001, 0);
        mac_set(mac, scratch_format("processes.%d.memory_bytes", TRAINER), "%d", second << 20);
        mac_read(mac, (MacStep){});
    }
    json_t *past = answer_of(
        mac, "history",
        "{'since':'1s','step':'1s','name':'trainer','metrics':['cpu_percent','memory_bytes']}");
    EXPECT_NUMBER(past, "series.cpu_percent[0]", 0);
    EXPECT_NUMBER(past, "series.memory_bytes[0]", seconds << 20);
}

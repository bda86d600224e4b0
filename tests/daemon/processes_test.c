/* Births, exits, identities and the counters of each process. */
#include "tests/daemon/fixtures.h"

TestSuite(processes, .timeout = SUITE_TIMEOUT_S);

Test(processes, every_counter_becomes_a_rate_over_the_window) {
    Mac *mac = mac_create();
    mac_spawn(mac, TRAINER, "python3");
    mac_set(mac, "processes.42.script", "'train.py'");
    mac_set(mac, "processes.42.gpu_memory_bytes", "42949672960");
    mac_join_app(mac, TRAINER, 5, "Terminal");
    const struct {
        const char *counter;
        int64_t growth;
        const char *metric;
        double value;
    } cases[] = {
        {"cpu_user_ns", 4000000000, "cpu_percent", 250},
        {"cpu_system_ns", 1000000000, "cpu_percent", 250},
        {"cpu_energy_nj", 7000000000, "cpu_power_w", 3.5},
        {"instructions", 900, "ipc", 2.25},
        {"cycles", 400, "ipc", 2.25},
        {"idle_wakeups", 3, "idle_wakeups_per_s", 1.5},
        {"interrupt_wakeups", 50, "interrupt_wakeups_per_s", 25},
        {"pageins", 8, "pageins_per_s", 4},
        {"disk_read_bytes", 8192, "disk_read_bytes_per_s", 4096},
        {"disk_write_bytes", 1024, "disk_write_bytes_per_s", 512},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        mac_add(mac, 123456, "processes.42.%s", cases[i].counter);
    mac_baseline(mac);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        mac_add(mac, cases[i].growth, "processes.42.%s", cases[i].counter);
    mac_read(mac, (MacStep){.after_s = 2});

    json_t *row = value_at(snapshot_of(mac), TRAINER_ROW);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_NUMBER(row, cases[i].metric, cases[i].value);
    EXPECT_TEXT(row, "script", "train.py");
    EXPECT_TEXT(row, "app", "Terminal");
    EXPECT_NUMBER(row, "memory_bytes", 64 << 20);
    EXPECT_NUMBER(row, "resident_bytes", 80 << 20);
    EXPECT_NUMBER(row, "gpu_memory_bytes", 42949672960);
    EXPECT_NUMBER(row, "threads", 3);
    EXPECT_NULL(row, "neural_bytes");
}

Test(processes, a_newborn_counts_from_zero_and_an_older_one_from_a_baseline) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_use_gpu(mac, mac_spawn(mac, 7, "newborn"), 0.6);
    mac_use_cpu(mac, 7, 0.4, 2);
    mac_use_gpu(mac, mac_spawn(mac, 8, "older"), 0.1);
    mac_set(mac, "processes.8.start_time", "%f", MAC_EPOCH_S - 60);
    mac_use_cpu(mac, 8, 50, 90);
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "processes[pid=7].gpu_percent", 60);
    EXPECT_NUMBER(snapshot, "processes[pid=7].cpu_percent", 40);
    EXPECT_NUMBER(snapshot, "processes[pid=7].cpu_power_w", 2);
    EXPECT_NUMBER(snapshot, "processes[pid=8].gpu_percent", 10);
    EXPECT_NULL(snapshot, "processes[pid=8].cpu_percent");
    EXPECT_NULL(snapshot, "processes[pid=8].cpu_power_w");
    mac_use_cpu(mac, 8, 0.2, 1);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), "processes[pid=8].cpu_time_s", 0.2);
}

Test(processes, setting_the_clock_back_does_not_make_an_old_process_newborn) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){});
    mac_spawn(mac, 8, "older");
    mac_set(mac, "processes.8.start_time", "%f", MAC_EPOCH_S - 600);
    mac_use_cpu(mac, 8, 500, 0);
    mac_set(mac, "time", "%f", MAC_EPOCH_S - 3600);
    mac_read(mac, (MacStep){});
    EXPECT_NULL(snapshot_of(mac), "processes[pid=8].cpu_percent");
}

Test(processes, a_reused_pid_is_a_stranger) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    mac_kill(mac, TRAINER);
    mac_use_gpu(mac, mac_spawn(mac, TRAINER, "trainer"), 0.125);
    mac_use_cpu(mac, TRAINER, 0.25, 0);
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac), *summary = summary_of(mac);
    EXPECT_NUMBER(snapshot, "processes[0].gpu_percent", 12.5);
    EXPECT_NUMBER(snapshot, "processes[0].cpu_percent", 25);
    EXPECT_COUNT(summary, "processes", 2);
    EXPECT_NUMBER(summary, "processes[0].gpu_time_s", 0.5);
    EXPECT_NEAR(summary, "processes[0].end_time", MAC_EPOCH_S + 1.5, 0.501);
    EXPECT_NUMBER(summary, "processes[1].gpu_time_s", 0.125);
    EXPECT_NUMBER(summary, "processes[1].start_time", MAC_EPOCH_S + 1.001);
    EXPECT_NULL(summary, "processes[1].end_time");
}

Test(processes, a_client_stays_with_its_first_process) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_read(mac, (MacStep){});
    mac_start_process(mac, TRAINER, "stranger");
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "processes[name=trainer].gpu_time_s", 0.5);
    EXPECT_NUMBER(summary, "totals.gpu_time_s", 0.5);
}

Test(processes, exec_changes_the_name_and_keeps_the_account) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_use_cpu(mac, TRAINER, 0.5, 0);
    mac_read(mac, (MacStep){});
    mac_set(mac, "processes.42.name", "'llama-server'");
    mac_set(mac, "processes.42.script", "'model.gguf'");
    mac_use_cpu(mac, TRAINER, 0.25, 0);
    mac_read(mac, (MacStep){});
    EXPECT_TEXT(snapshot_of(mac), TRAINER_ROW ".name", "llama-server");
    json_t *summary = summary_of(mac);
    EXPECT_COUNT(summary, "processes", 1);
    EXPECT_TEXT(summary, TRAINER_ROW ".script", "model.gguf");
    EXPECT_NUMBER(summary, TRAINER_ROW ".cpu_time_s", 0.75);
}

Test(processes, a_failed_read_is_no_exit_and_loses_nothing) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_read(mac, (MacStep){});
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.failing = ARGS("processes")});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_percent", 50);
    EXPECT_NULL(snapshot, TRAINER_ROW ".cpu_percent");
    EXPECT_NULL(snapshot, TRAINER_ROW ".memory_bytes");
    mac_use_cpu(mac, TRAINER, 1.5, 6);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), TRAINER_ROW ".cpu_percent", 75);
    json_t *summary = summary_of(mac);
    EXPECT_COUNT(summary, "processes", 1);
    EXPECT_NUMBER(summary, TRAINER_ROW ".cpu_energy_j", 6);
    EXPECT_NULL(summary, TRAINER_ROW ".end_time");
}

Test(processes, one_born_during_a_failed_read_gets_one_whole_account) {
    Mac *mac = mac_with_trainer(nullptr);
    uint64_t client = mac_spawn(mac, 7, "newborn");
    for (int second = 0; second < 3; second++) {
        mac_use_gpu(mac, client, 0.25);
        mac_use_cpu(mac, 7, 0.5, 0);
        mac_read(mac, (MacStep){.failing = second < 2 ? ARGS("processes") : nullptr});
    }
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "processes[pid=7].gpu_time_s", 0.75);
    EXPECT_NUMBER(summary, "processes[pid=7].cpu_time_s", 1.5);
}

Test(processes, a_counter_that_is_unread_once_carries_its_difference) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "processes.42.cpu_user_ns", "null");
    mac_read(mac, (MacStep){});
    EXPECT_NULL(snapshot_of(mac), TRAINER_ROW ".cpu_percent");
    mac_set(mac, "processes.42.cpu_user_ns", "801000000000");
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), TRAINER_ROW ".cpu_percent", 50);
    EXPECT_NUMBER(summary_of(mac), TRAINER_ROW ".cpu_time_s", 1);
}

Test(processes, a_counter_that_resets_is_a_new_baseline) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "processes.42.cpu_energy_nj", "5000000000");
    mac_read(mac, (MacStep){});
    EXPECT_NULL(snapshot_of(mac), TRAINER_ROW ".cpu_power_w");
    mac_use_cpu(mac, TRAINER, 0.1, 2);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), TRAINER_ROW ".cpu_energy_j", 2);
}

Test(processes, a_zombies_last_counters_count) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_use_cpu(mac, TRAINER, 0.5, 0);
    mac_set(mac, "processes.42.zombie", "true");
    mac_set(mac, "clients", "{}");
    mac_wait(mac, 3, (MacStep){});
    mac_kill(mac, TRAINER);
    mac_read(mac, (MacStep){});
    json_t *summary = summary_of(mac);
    EXPECT_COUNT(summary, "processes", 1);
    EXPECT_NUMBER(summary, TRAINER_ROW ".cpu_time_s", 0.5);
    cr_expect_eq(count_events(answer_of(mac, "events", "{}"), "process_exit"), 1);
}

Test(processes, another_users_has_gpu_time_and_nothing_made_up) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_use_gpu(mac, mac_spawn(mac, 9, "WindowServer"), 0.05);
    mac_set(mac, "processes.9", "{'id':900,'name':'WindowServer'}");
    mac_read(mac, (MacStep){.gpu_j = 1});
    json_t *live = value_at(snapshot_of(mac), "processes[pid=9]");
    EXPECT_NUMBER(live, "gpu_percent", 5);
    for (Args metric = ARGS("cpu_percent", "cpu_power_w", "memory_bytes", "threads", "script");
         *metric; metric++)
        EXPECT_NULL(live, *metric);
    json_t *past = value_at(summary_of(mac), "processes[pid=9]");
    EXPECT_NUMBER(past, "gpu_energy_j", 1);
    for (Args field = ARGS("cpu_time_s", "cpu_energy_j", "energy_j", "memory_bytes_max"); *field;
         field++)
        EXPECT_NULL(past, *field);
}

Test(processes, one_that_died_before_it_was_read_keeps_its_clients_name) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_use_gpu(mac, mac_spawn(mac, 7, "brief"), 0.3);
    mac_set(mac, "processes.7", "null");
    mac_read(mac, (MacStep){});
    mac_kill(mac, 7);
    mac_wait(mac, 2, (MacStep){});
    json_t *row = value_at(summary_of(mac), "processes[name=brief]");
    EXPECT_NUMBER(row, "gpu_time_s", 0.3);
    EXPECT_NULL(row, "cpu_time_s");
    cr_expect(json_is_number(value_at(row, "end_time")), "it is shown as alive");
}

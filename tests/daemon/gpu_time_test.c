/* From the command queues' counters to a process's GPU time. */
#include <inttypes.h>

#include "tests/daemon/fixtures.h"

TestSuite(gpu_time, .timeout = SUITE_TIMEOUT_S);

Test(gpu_time, queues_are_paired_in_order_by_least_growth) {
    const struct {
        const char *before, *after;
        double percent;
    } cases[] = {
        {"[20, 6]", "[20.1, 6.2]", 30},
        {"[10, 5]", "[10.4]", 40},        /* the last was freed */
        {"[7, 300]", "[300.1]", 10},      /* the first was */
        {"[1, 50, 9]", "[1.1, 9.1]", 20}, /* one between them was */
        {"[8]", "[8.1, 0.25]", 35},       /* a new one counts in full */
        {"[8]", "[0.25, 8.1]", 35},       /* wherever it is */
        {"[8]", "[0.3]", 30},             /* replaced */
        {"[8, 3]", "[3.1, 0.2]", 30},     /* one freed and one made */
        {"[0, 0, 4]", "[0, 4.5]", 50},    /* unused ones are alike */
        {"[]", "[0.2, 0.1]", 30},
        {"[8, 3]", "[]", 0},
        {"[8]", "[11]", 300}, /* a long command buffer */
    };
    Mac *mac = mac_create();
    uint64_t clients[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        clients[i] = mac_spawn(mac, 100 + (int)i, "worker");
        mac_set_queues(mac, clients[i], cases[i].before);
    }
    mac_baseline(mac);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        mac_set_queues(mac, clients[i], cases[i].after);
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac), *summary = summary_of(mac);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_NUMBER(snapshot, scratch_format("processes[pid=%zu].gpu_percent", 100 + i),
                      cases[i].percent);
    EXPECT_NUMBER(summary, "processes[0].gpu_time_s", 3);
}

Test(gpu_time, clients_of_one_process_make_one_row) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.15);
    mac_use_gpu(mac, mac_connect(mac, TRAINER), 0.2);
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_COUNT(snapshot, "processes", 1);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_percent", 35);
}

Test(gpu_time, is_divided_by_measured_awake_time_and_never_rescaled) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set(mac, "gauges.gpu_device_percent", "15");
    mac_use_gpu(mac, client, 0.025);
    mac_read(mac, (MacStep){.after_s = 1.25, .asleep_s = 5000, .gpu_busy = 0.15});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "window_s", 1.25);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_percent", 2);
}

Test(gpu_time, a_reading_with_no_time_elapsed_makes_no_sample_and_loses_nothing) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    json_t *before = snapshot_of(mac);
    mac_use_gpu(mac, client, 0.25);
    mac_baseline(mac);
    json_t *after = snapshot_of(mac);
    EXPECT_NUMBER(after, "seq", number_at(before, "seq"));
    EXPECT_NUMBER(after, TRAINER_ROW ".gpu_percent", 50);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_time_s", 0.75);
}

Test(gpu_time, a_failed_read_is_null_and_the_next_takes_the_whole_span) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_wait(mac, 3, (MacStep){.failing = ARGS("clients")});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NULL(snapshot, TRAINER_ROW ".gpu_percent");
    cr_expect_str_not_empty(text_at(snapshot, "unavailable[process.gpu_percent]"));
    EXPECT_NULL(summary_of(mac), "totals.gpu_time_s");

    mac_use_gpu(mac, client, 2.4);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), TRAINER_ROW ".gpu_percent", 60);
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_time_s", 2.4);
    EXPECT_NEAR(summary, TRAINER_ROW ".gpu_percent_max", 60, 0.1);
}

Test(gpu_time, the_first_good_read_is_the_baseline) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, TRAINER, "trainer");
    mac_use_gpu(mac, client, 700);
    mac_wait(mac, 2, (MacStep){.failing = ARGS("clients")});
    mac_read(mac, (MacStep){});
    EXPECT_NULL(snapshot_of(mac), TRAINER_ROW ".gpu_percent");
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "totals.gpu_time_s", 0.5);
    EXPECT_NUMBER(summary, "measured_s.gpu_time_s", 1);
}

Test(gpu_time, unreadable_queues_are_not_empty) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set_queues(mac, client, "null");
    mac_read(mac, (MacStep){});
    EXPECT_NULL(snapshot_of(mac), TRAINER_ROW ".gpu_percent");
    mac_set_queues(mac, client, "[700.8]");
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), TRAINER_ROW ".gpu_percent", 40);
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_time_s", 0.8);
}

Test(gpu_time, queues_unreadable_at_the_start_take_a_baseline_later) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, TRAINER, "trainer");
    mac_set_queues(mac, client, "null");
    mac_baseline(mac);
    mac_set_queues(mac, client, "[700]");
    mac_read(mac, (MacStep){});
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_time_s", 0.5);
}

Test(gpu_time, a_client_that_a_walk_missed_resumes_its_baseline) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    const char *path = scratch_format("clients.%" PRIu64, client);
    mac_use_gpu(mac, client, 0.9);
    const char *later = show_json(value_at(mac->now, path));
    mac_set(mac, path, "null");
    mac_wait(mac, 2, (MacStep){});
    mac_set(mac, path, "%s", later);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(snapshot_of(mac), TRAINER_ROW ".gpu_percent", 30);
    EXPECT_NUMBER(summary_of(mac), TRAINER_ROW ".gpu_time_s", 0.9);
}

Test(gpu_time, an_older_client_seen_for_the_first_time_takes_a_baseline) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set(mac, scratch_format("clients.%" PRIu64, client - 1),
            "{'pid':42,'name':'trainer','queues_ns':[900000000000]}");
    mac_read(mac, (MacStep){});
    mac_use_gpu(mac, client - 1, 0.2);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), "totals.gpu_time_s", 0.2);
}

Test(gpu_time, readings_between_ticks_join_the_window) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_read(mac, (MacStep){});
    double seq = number_at(snapshot_of(mac), "seq");
    mac_use_gpu(mac, client, 0.2);
    mac_use_cpu(mac, TRAINER, 0.25, 0);
    mac_use_gpu(mac, mac_spawn(mac, 7, "brief"), 0.1);
    mac_read(mac, (MacStep){.after_s = 0.25, .gpu_j = 6, .gpu_busy = 1, .between_ticks = true});
    EXPECT_NUMBER(snapshot_of(mac), "seq", seq);

    mac_kill(mac, 7);
    mac_use_gpu(mac, client, 0.1);
    mac_read(mac, (MacStep){.after_s = 0.75, .gpu_j = 2});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_NUMBER(snapshot, "seq", seq + 1);
    EXPECT_NUMBER(snapshot, "window_s", 1);
    EXPECT_NUMBER(snapshot, "system.gpu_power_w", 8);
    EXPECT_NUMBER(snapshot, "system.gpu_percent", 25);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_percent", 30);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".cpu_percent", 25);
    EXPECT_NUMBER(summary_of(mac), "processes[pid=7].gpu_time_s", 0.1);
}

/* Counters that go out of sight, pids that change hands meanwhile, and clocks that misbehave. */
#include "tests/daemon/fixtures.h"

TestSuite(mishaps, .timeout = SUITE_TIMEOUT_S);

constexpr int GAME = 7;

/* The trainer draws 5 W and the game 2.5 W. For `seconds`, the trainer's `key` is out of sight. */
static json_t *summary_after_hiding(const char *key, int seconds) {
    uint64_t trainer;
    Mac *mac = mac_with_trainer(&trainer);
    uint64_t game = mac_spawn(mac, GAME, "game");
    const char *path = scratch_format("clients.%llu%s", (unsigned long long)trainer, key);
    for (int second = 0; second < seconds + 4; second++) {
        mac_use_gpu(mac, trainer, 0.5);
        mac_use_gpu(mac, game, 0.25);
        const char *held = show_json(value_at(mac->now, path));
        if (second >= 2 && second < seconds + 2)
            mac_set(mac, path, "null");
        mac_read(mac, (MacStep){.gpu_j = 7.5});
        mac_set(mac, path, "%s", held);
    }
    return summary_of(mac);
}

Test(mishaps, a_client_that_a_walk_missed_keeps_its_energy) {
    json_t *summary = summary_after_hiding("", 2);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_energy_j", 30);
    EXPECT_NUMBER(summary, "processes[pid=7].gpu_energy_j", 15);
}

Test(mishaps, a_client_that_is_unreadable_for_a_minute_keeps_its_energy) {
    json_t *summary = summary_after_hiding(".queues_ns", 60);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_energy_j", 320);
    EXPECT_NUMBER(summary, "processes[pid=7].gpu_energy_j", 160);
}

Test(mishaps, a_client_that_did_close_holds_the_energy_up_only_briefly) {
    uint64_t trainer;
    Mac *mac = mac_with_trainer(&trainer);
    uint64_t game = mac_spawn(mac, GAME, "game");
    mac_use_gpu(mac, trainer, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 5});
    mac_set(mac, scratch_format("clients.%llu", (unsigned long long)trainer), "null");
    for (int second = 0; second < 4; second++) {
        mac_use_gpu(mac, game, 0.25);
        mac_read(mac, (MacStep){.gpu_j = 2});
    }
    EXPECT_NUMBER(summary_of(mac), "processes[pid=7].gpu_energy_j", 8);
}

Test(mishaps, time_that_an_only_client_hid_is_measured_once_it_is_read) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set_queues(mac, client, "null");
    mac_wait(mac, 3, (MacStep){});
    mac_set_queues(mac, client, "[702]");
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(summary_of(mac), "measured_s.gpu_time_s", 4);
    EXPECT_JSON(answer_of(mac, "history", "{'pid':42}"), "series.gpu_percent", "[50,50,50,50]");
}

Test(mishaps, an_average_is_not_diluted_by_time_that_was_not_measured) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.8);
    mac_read(mac, (MacStep){});
    mac_wait(mac, 3, (MacStep){.failing = ARGS("clients")});
    EXPECT_NUMBER(summary_of(mac), TRAINER_ROW ".gpu_percent_avg", 80);
}

Test(mishaps, what_can_no_longer_be_read_is_null_from_then_on) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_spawn(mac, GAME, "game");
    mac_use_cpu(mac, TRAINER, 0.5, 1);
    mac_read(mac, (MacStep){});
    mac_set(mac, "processes.42.cpu_user_ns", "null");
    mac_set_queues(mac, client, "null");
    mac_wait(mac, 2, (MacStep){});
    json_t *summary = answer_of(mac, "summary", "{'since':'2s','pid':42}");
    EXPECT_NULL(summary, TRAINER_ROW ".cpu_time_s");
    EXPECT_NULL(summary, TRAINER_ROW ".gpu_time_s");
    cr_expect_str_not_empty(text_at(summary, "unavailable[process.cpu_time_s]"));
    EXPECT_JSON(answer_of(mac, "history", "{'pid':42}"), "series.cpu_percent", "[50,null,null]");
}

Test(mishaps, a_namesake_that_takes_the_pid_during_a_failed_read_gets_its_own_time) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    mac_kill(mac, TRAINER);
    client = mac_spawn(mac, TRAINER, "trainer");
    for (int second = 0; second < 4; second++) {
        mac_use_gpu(mac, client, 0.2);
        mac_read(mac, (MacStep){.failing = second < 2 ? ARGS("processes") : nullptr});
    }
    json_t *summary = summary_of(mac);
    EXPECT_COUNT(summary, "processes", 2);
    EXPECT_NUMBER(summary, "processes[0].gpu_time_s", 0.8);
    EXPECT_NULL(summary, "processes[0].end_time");
    EXPECT_NUMBER(summary, "processes[1].gpu_time_s", 0.5);
}

Test(mishaps, a_client_opened_after_an_unseen_exec_finds_its_process) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "processes.42.name", "'server'");
    uint64_t client = mac_connect(mac, TRAINER);
    mac_read(mac, (MacStep){.failing = ARGS("processes")});
    mac_use_gpu(mac, client, 0.4);
    mac_read(mac, (MacStep){});
    json_t *snapshot = snapshot_of(mac);
    EXPECT_COUNT(snapshot, "processes", 1);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_percent", 40);
}

Test(mishaps, a_zombie_keeps_its_script) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "processes.42.script", "'train.py'");
    mac_use_cpu(mac, TRAINER, 0.5, 1);
    mac_read(mac, (MacStep){});
    mac_set(mac, "processes.42.script", "null");
    mac_set(mac, "processes.42.zombie", "true");
    mac_read(mac, (MacStep){});
    EXPECT_TEXT(summary_of(mac), TRAINER_ROW ".script", "train.py");
}

Test(mishaps, a_start_from_before_the_clock_was_set_back_never_becomes_an_event) {
    Mac *mac = mac_create();
    mac_spawn(mac, TRAINER, "trainer");
    mac_set(mac, "processes.42.start_time", "%.0f", MAC_EPOCH_S + 100);
    mac_set(mac, "processes.42.start_awake_ns", "null");
    mac_baseline(mac);
    mac_wait(mac, 4, (MacStep){.after_s = 60});
    EXPECT_COUNT(answer_of(mac, "events", "{}"), "events", 0);
}

Test(mishaps, an_apps_counter_that_dies_does_not_make_its_gpu_time_free) {
    Mac *mac = mac_create();
    uint64_t clients[] = {mac_spawn(mac, TRAINER, "trainer"), mac_spawn(mac, GAME, "game")};
    mac_join_app(mac, TRAINER, 1, "Terminal");
    mac_join_app(mac, GAME, 2, "Game");
    for (int second = 0; second < 50; second++) {
        for (int app = 0; app < 2; app++) {
            mac_use_gpu(mac, clients[app], 0.5);
            mac_add(mac, app == 0 && second > 30 ? 0 : 5000000000, "apps.%d.gpu_energy_nj",
                    app + 1);
        }
        if (second == 0)
            mac_baseline(mac);
        else
            mac_read(mac, (MacStep){.gpu_j = 10});
    }
    EXPECT_NEAR(snapshot_of(mac), TRAINER_ROW ".gpu_power_w", 5, 0.1);
}

static const char *recording_with_elapsed(const char *elapsed_ns) {
    const char *text = "{\"format\":\"gpuproc-recording\",\"version\":1,\"interval_s\":1}\n";
    for (int second = 0; second < 4; second++)
        text = scratch_format("%s{\"time\":%d,\"awake_ns\":%d000,\"elapsed_ns\":%s}\n", text,
                              second, 1000000 * second + 1, elapsed_ns);
    return scratch_write("clocks.jsonl", text);
}

Test(mishaps, an_elapsed_clock_that_stands_still_follows_the_awake_one) {
    TestDaemon *daemon = test_daemon_replay(recording_with_elapsed("0"));
    EXPECT_NUMBER(ask(daemon, "summary", "{'since':'2s'}"), "covered_s", 2);
    test_daemon_stop(daemon);
}

Test(mishaps, a_clock_that_would_overflow_is_refused) {
    Outcome outcome = RUN(GPUPROCD, "--socket", scratch_path("s"), "--replay",
                          recording_with_elapsed("9000000000000000000"));
    cr_expect_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "elapsed_ns");
}

Test(mishaps, a_rails_power_stands_in_the_seconds_since_it_was_published) {
    Mac *mac = mac_create();
    mac_publish(mac, "cpu", 100, 0);
    mac_baseline(mac);
    mac_publish(mac, "cpu", 60, 10);
    mac_read(mac, (MacStep){.after_s = 10});
    mac_wait(mac, 8, (MacStep){});
    json_t *summary = answer_of(mac, "summary", "{'since':'5s'}");
    EXPECT_NUMBER(summary, "system.cpu_power_w.avg", 6);
    EXPECT_NULL(summary, "totals.cpu_energy_j");
    mac_wait(mac, 8, (MacStep){});
    EXPECT_NULL(answer_of(mac, "summary", "{'since':'5s'}"), "system.cpu_power_w.avg");
}

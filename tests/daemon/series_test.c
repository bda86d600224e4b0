/* The method `history`. */
#include "tests/daemon/fixtures.h"

TestSuite(series, .timeout = SUITE_TIMEOUT_S);

static void expect_series(const json_t *history, const char *metric, const char *wanted_text) {
    const json_t *wanted = parse_json(wanted_text);
    EXPECT_COUNT(history, "time", json_array_size(wanted));
    EXPECT_COUNT(history, scratch_format("series.%s", metric), json_array_size(wanted));
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        const char *path = scratch_format("series.%s[%zu]", metric, i);
        const json_t *value = json_array_get(wanted, i);
        if (json_is_null(value))
            EXPECT_NULL(history, path);
        else
            EXPECT_NUMBER(history, path, json_number_value(value));
    }
}

Test(series, steps_hold_weighted_averages_or_peaks_and_null_in_gaps) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_set(mac, "gauges.gpu_temp_c", "50");
    mac_read(mac, (MacStep){.gpu_j = 30});
    mac_read(mac, (MacStep){.after_s = 9, .gpu_j = 90});
    mac_read(mac, (MacStep){.after_s = 5, .asleep_s = 20, .gpu_j = 10, .failing = ARGS("gauges")});
    mac_read(mac, (MacStep){.after_s = 5, .gpu_j = 20, .failing = ARGS("gauges")});
    TestDaemon *daemon = mac_replay(mac);
    json_t *history =
        ask(daemon, "history", "{'step':'10s','metrics':['gpu_power_w','gpu_temp_c']}");
    EXPECT_NUMBER(history, "step_s", 10);
    EXPECT_NUMBER(history, "time[0]", MAC_EPOCH_S + 10);
    EXPECT_NUMBER(history, "time[-1]", MAC_EPOCH_S + 40);
    EXPECT_COUNT(history, "series", 2);
    expect_series(history, "gpu_power_w", "[12, null, null, 3]");
    expect_series(history, "gpu_temp_c", "[50, null, null, null]");
    expect_series(ask(daemon, "history", "{'step':'10s','stat':'max','metrics':['gpu_power_w']}"),
                  "gpu_power_w", "[30, null, null, 4]");
    test_daemon_stop(daemon);
}

Test(series, a_filter_gives_the_sum_of_those_processes) {
    Mac *mac = mac_create();
    uint64_t clients[] = {mac_spawn(mac, 1, "worker"), mac_spawn(mac, 2, "worker"),
                          mac_spawn(mac, 3, "browser")};
    mac_baseline(mac);
    for (int second = 0; second < 20; second++) {
        mac_use_gpu(mac, clients[second % 2], second < 10 ? 0.2 : 0.6);
        mac_use_gpu(mac, clients[2], 0.2);
        mac_use_cpu(mac, 1, 0.5, 2);
        mac_use_cpu(mac, 2, 0.25, 1);
        mac_read(mac, (MacStep){.gpu_j = 8});
    }
    TestDaemon *daemon = mac_replay(mac);
    json_t *history = ask(daemon, "history",
                          "{'step':'10s','name':'work','metrics':['gpu_percent','gpu_power_w',"
                          "'cpu_percent','cpu_power_w','memory_bytes']}");
    expect_series(history, "gpu_percent", "[20, 60]");
    expect_series(history, "gpu_power_w", "[4, 6]");
    expect_series(history, "cpu_percent", "[75, 75]");
    expect_series(history, "cpu_power_w", "[3, 3]");
    expect_series(history, "memory_bytes", "[134217728, 134217728]");
    /* They took turns, so their peaks do not add. */
    history = ask(daemon, "history",
                  "{'step':'10s','name':'work','stat':'max','metrics':['gpu_percent']}");
    expect_series(history, "gpu_percent", "[20, 60]");
    test_daemon_stop(daemon);
}

Test(series, what_could_not_be_read_of_a_process_is_null) {
    Mac *mac = mac_with_trainer(nullptr);
    uint64_t client = mac_spawn(mac, 9, "WindowServer");
    mac_set(mac, "processes.9", "{'id':900,'name':'WindowServer'}");
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    mac_read(mac, (MacStep){.failing = ARGS("clients")});
    json_t *history =
        answer_of(mac, "history",
                  "{'step':'1s','pid':9,'metrics':['gpu_percent','cpu_percent','memory_bytes']}");
    expect_series(history, "gpu_percent", "[50, null]");
    expect_series(history, "cpu_percent", "[null, null]");
    expect_series(history, "memory_bytes", "[null, null]");
}

Test(series, a_step_is_never_finer_than_what_is_held) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_wait(mac, 3000, (MacStep){.after_s = 60, .gpu_j = 180});
    mac_wait(mac, 120, (MacStep){.gpu_j = 3});
    TestDaemon *daemon = mac_replay(mac);
    const struct {
        const char *params;
        double least_step_s;
        size_t most_points;
    } cases[] = {
        {"'since':'1m','step':'1ms'", 1, 61},   {"'since':'3h','step':'1s'", 60, 181},
        {"'since':'2d','step':'1s'", 900, 193}, {"'since':'5h'", 60, 300},
        {"'since':'3h','step':'90s'", 90, 121}, {"'since':'40h','step':'20m'", 1200, 121},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *history = ask(daemon, "history", "{%s,'metrics':['gpu_power_w']}", cases[i].params);
        size_t points = count_at(history, "time");
        cr_expect_geq(number_at(history, "step_s"), cases[i].least_step_s, "%s", cases[i].params);
        cr_expect(points > 30 && points <= cases[i].most_points, "%s: %zu points", cases[i].params,
                  points);
        for (size_t point = 0; point < points; point++)
            EXPECT_NUMBER(history, scratch_format("series.gpu_power_w[%zu]", point), 3);
    }
    test_daemon_stop(daemon);
}

Test(series, steps_start_at_a_since_that_is_given_exactly) {
    Mac *mac = mac_with_trainer(nullptr);
    for (int second = 1; second <= 30; second++)
        mac_read(mac, (MacStep){.gpu_j = second});
    json_t *history =
        answer_of(mac, "history",
                  "{'since':1893456003,'until':1893456023,'step':'10s','metrics':['gpu_power_w']}");
    EXPECT_NUMBER(history, "time[0]", MAC_EPOCH_S + 13);
    expect_series(history, "gpu_power_w", "[8.5, 18.5]");
}

Test(series, a_processs_series_survives_rolling_up) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    for (int window = 0; window < 540; window++) {
        mac_use_gpu(mac, client, window % 2 ? 15 : 5);
        mac_use_cpu(mac, TRAINER, 30, 80);
        mac_read(mac, (MacStep){.after_s = 20, .gpu_j = 120});
    }
    TestDaemon *daemon = mac_replay(mac);
    json_t *history = ask(daemon, "history",
                          "{'step':'1h','pid':42,'metrics':['gpu_percent',"
                          "'gpu_power_w','cpu_percent','cpu_power_w','resident_bytes']}");
    expect_series(history, "gpu_percent", "[50, 50, 50]");
    expect_series(history, "gpu_power_w", "[6, 6, 6]");
    expect_series(history, "cpu_percent", "[150, 150, 150]");
    expect_series(history, "cpu_power_w", "[4, 4, 4]");
    expect_series(history, "resident_bytes", "[83886080, 83886080, 83886080]");
    history =
        ask(daemon, "history", "{'step':'1h','pid':42,'stat':'max','metrics':['gpu_percent']}");
    expect_series(history, "gpu_percent", "[75, 75, 75]");
    test_daemon_stop(daemon);
}

Test(series, ticks_that_jitter_leave_no_false_gap) {
    Mac *mac = mac_with_trainer(nullptr);
    Dice dice = {6};
    for (int second = 1; second <= 100; second++) {
        double after_s = second + dice_between(&dice, -0.01, 0.01) - mac_awake_s(mac);
        mac_read(mac, (MacStep){.after_s = after_s, .gpu_j = 5 * after_s});
    }
    json_t *history = answer_of(mac, "history", "{'step':'1s','metrics':['gpu_power_w']}");
    cr_assert_geq(count_at(history, "time"), 99);
    for (size_t point = 0; point < count_at(history, "time"); point++)
        EXPECT_NUMBER(history, scratch_format("series.gpu_power_w[%zu]", point), 5);
}

Test(series, the_cpu_use_of_a_process_that_was_not_tracked_is_not_zero) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_wait(mac, 2, (MacStep){});
    mac_spawn(mac, 7, "editor");
    mac_set(mac, "processes.7.start_time", "%.1f", MAC_EPOCH_S + 1.5);
    mac_read(mac, (MacStep){});
    mac_use_cpu(mac, 7, 0.5, 1);
    mac_read(mac, (MacStep){});
    json_t *history = answer_of(mac, "history", "{'name':'editor'}");
    expect_series(history, "cpu_percent", "[0, null, null, 50]");
    expect_series(history, "gpu_percent", "[0, 0, 0, 0]");

    history = answer_of(mac, "history", "{'name':'compiler'}");
    expect_series(history, "cpu_percent", "[null, null, null, null]");
    EXPECT_CONTAINS(text_at(history, "unavailable.cpu_percent"), "no tracked process");
}

/* The energy of every app, which is read once a minute. */
#include "tests/daemon/fixtures.h"

TestSuite(apps, .timeout = SUITE_TIMEOUT_S);

constexpr int TERMINAL = 1;
constexpr int INDEXER = 2;
constexpr int BUILD = 3;

static void use(Mac *mac, int app, double cpu_s, double cpu_j, double ane_j) {
    mac_add(mac, (int64_t)(cpu_s * 1e9), "all_apps.%d.cpu_ns", app);
    mac_add(mac, (int64_t)(cpu_j * 1e9), "all_apps.%d.cpu_energy_nj", app);
    mac_add(mac, (int64_t)(ane_j * 1e9), "all_apps.%d.ane_energy_nj", app);
}

static void mark_read_at(Mac *mac, double awake_s) {
    mac_set(mac, "read_ns.all_apps", "%.0f", (MAC_UPTIME_S + awake_s) * 1e9);
}

static Mac *mac_with_apps(uint64_t *client) {
    Mac *mac = mac_create();
    *client = mac_spawn(mac, TRAINER, "trainer");
    mac_join_app(mac, TRAINER, TERMINAL, "Terminal");
    mac_set(mac, "all_apps", "{'1':{'name':'Terminal'},'2':{'name':'indexer'}}");
    use(mac, TERMINAL, 9000, 9000, 0);
    use(mac, INDEXER, 9000, 9000, 9000);
    mac_publish(mac, "cpu", 5000, 0);
    mark_read_at(mac, 0);
    mac_baseline(mac);
    return mac;
}

/* The trainer takes 10 W of GPU and 2 W of CPU, the rest of its app 1 W, and the indexer 4 W of
 * CPU and 0.5 W of Neural Engine. */
static void run_minutes(Mac *mac, uint64_t client, int minutes, int window_s) {
    for (int second = window_s; second <= minutes * 60; second += window_s) {
        double end_s = mac_awake_s(mac) + window_s;
        mac_use_gpu(mac, client, 0.9 * window_s);
        mac_use_cpu(mac, TRAINER, 0.5 * window_s, 2 * window_s);
        mac_publish(mac, "cpu", 8 * window_s, end_s);
        if (second % 60 == 0) {
            use(mac, TERMINAL, 45, 180, 0);
            use(mac, INDEXER, 60, 240, 30);
            mark_read_at(mac, end_s);
        }
        mac_read(mac, (MacStep){.after_s = window_s, .gpu_j = 10 * window_s});
    }
}

Test(apps, what_an_app_used_beyond_its_processes_is_a_row_and_counts_once) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    run_minutes(mac, client, 10, 1);
    json_t *summary = summary_of(mac);
    EXPECT_TEXT(summary, "scope", "apps");
    EXPECT_NUMBER(summary, "apps_measured_s", 600);
    EXPECT_COUNT(summary, "processes", 3);
    EXPECT_NUMBER(summary, TRAINER_ROW ".cpu_energy_j", 1200);
    json_t *rest = value_at(summary, "processes[name=Terminal]");
    EXPECT_NULL(rest, "pid");
    EXPECT_ABSENT(rest, "count");
    EXPECT_NUMBER(rest, "cpu_energy_j", 600);
    EXPECT_NUMBER(rest, "cpu_time_s", 150);
    EXPECT_NUMBER(summary, "totals.cpu_energy_j", 4800);
    EXPECT_NUMBER(summary, "totals.cpu_time_s", 1050);
    EXPECT_NUMBER(summary, "unattributed.cpu_energy_j", 600);

    summary = answer_of(mac, "summary", "{'by':'app','sort':'energy_j'}");
    EXPECT_COUNT(summary, "processes", 2);
    EXPECT_TEXT(summary, "processes[0].name", "Terminal");
    EXPECT_NUMBER(summary, "processes[0].energy_j", 7800);
    EXPECT_NUMBER(summary, "processes[1].ane_energy_j", 300);
    EXPECT_NUMBER(summary, "processes[1].energy_j", 2700);
}

Test(apps, a_range_tells_how_much_of_it_their_energy_covers) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    run_minutes(mac, client, 3, 1);
    mac_wait(mac, 20, (MacStep){});
    json_t *summary = answer_of(mac, "summary", "{'since':'80s'}");
    EXPECT_NUMBER(summary, "covered_s", 80);
    EXPECT_NUMBER(summary, "apps_measured_s", 60);
    EXPECT_NUMBER(summary, "processes[name=indexer].cpu_energy_j", 240);

    /* Half a minute never holds a whole minute's energy. */
    summary = answer_of(mac, "summary", "{'since':'50s','until':'20s'}");
    double measured_s = number_at(summary, "apps_measured_s");
    cr_expect_leq(measured_s, 30);
    if (measured_s > 0)
        EXPECT_NUMBER(summary, "processes[name=indexer].cpu_energy_j", 4 * measured_s);
}

Test(apps, one_born_between_two_reads_counts_in_full) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    run_minutes(mac, client, 1, 60);
    mac_set(mac, "all_apps.3.name", "'build'");
    use(mac, BUILD, 100, 500, 0);
    run_minutes(mac, client, 1, 60);
    mac_set(mac, "all_apps.3", "null");
    run_minutes(mac, client, 1, 60);
    EXPECT_NUMBER(summary_of(mac), "processes[name=build].cpu_energy_j", 500);
}

Test(apps, a_process_that_runs_ahead_of_its_apps_counter_is_not_counted_twice) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    const double app_j[] = {90, 110, 100};
    for (size_t minute = 0; minute < COUNT_OF(app_j); minute++) {
        mac_use_cpu(mac, TRAINER, 10, 100);
        use(mac, TERMINAL, 10, app_j[minute], 0);
        mark_read_at(mac, mac_awake_s(mac) + 60);
        mac_read(mac, (MacStep){.after_s = 60});
    }
    EXPECT_NUMBER(answer_of(mac, "summary", "{'by':'app'}"),
                  "processes[name=Terminal].cpu_energy_j", 300);
}

Test(apps, a_failed_read_loses_nothing) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    run_minutes(mac, client, 1, 60);
    use(mac, INDEXER, 60, 240, 30);
    mac_read(mac, (MacStep){.after_s = 60, .failing = ARGS("all_apps", "read_ns")});
    run_minutes(mac, client, 1, 60);
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "processes[name=indexer].cpu_energy_j", 720);
    EXPECT_NUMBER(summary, "apps_measured_s", 180);
}

Test(apps, their_rows_survive_rolling_up_and_small_ones_go_to_other) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    constexpr int MINUTES = 1600;
    constexpr int SMALL_APPS = 20;
    for (int minute = 0; minute < MINUTES; minute++) {
        for (int app = 100; app < 100 + SMALL_APPS; app++)
            use(mac, app, 0.001, 0.002, 0);
        run_minutes(mac, client, 1, 60);
    }
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, "processes[name=indexer].energy_j", 270 * MINUTES);
    double rows_j = sum_of(value_at(summary, "processes"), "cpu_energy_j");
    EXPECT_NEAR(summary, "other.cpu_energy_j", (420 + 0.002 * SMALL_APPS) * MINUTES - rows_j, 0.05);
}

Test(apps, without_their_counters_the_scope_says_so) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){});
    json_t *summary = summary_of(mac);
    EXPECT_TEXT(summary, "scope", "gpu");
    EXPECT_NUMBER(summary, "apps_measured_s", 0);
    EXPECT_NULL(summary, "battery");
    EXPECT_NULL(summary, "totals.system_energy_j");
}

Test(apps, an_app_has_neither_the_script_nor_the_exit_of_its_one_tracked_process) {
    uint64_t client;
    Mac *mac = mac_with_apps(&client);
    mac_set(mac, "processes.42.script", "'train.py'");
    run_minutes(mac, client, 1, 60);
    mac_kill(mac, TRAINER);
    use(mac, TERMINAL, 60, 240, 0);
    mark_read_at(mac, 120);
    mac_read(mac, (MacStep){.after_s = 60});
    json_t *summary = answer_of(mac, "summary", "{'by':'app'}");
    EXPECT_NULL(summary, "processes[name=Terminal].script");
    EXPECT_NULL(summary, "processes[name=Terminal].end_time");
}

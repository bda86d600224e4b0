/* Sharing the GPU's energy among processes. */
#include "tests/daemon/fixtures.h"

TestSuite(shares, .timeout = SUITE_TIMEOUT_S);

Test(shares, by_gpu_time_and_unattributed_when_nobody_ran) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_read(mac, (MacStep){.gpu_j = 0.5});
    EXPECT_NUMBER(snapshot_of(mac), TRAINER_ROW ".gpu_power_w", 0);
    mac_use_gpu(mac, client, 0.1);
    mac_use_gpu(mac, mac_spawn(mac, 7, "game"), 0.4);
    mac_read(mac, (MacStep){.after_s = 2, .gpu_j = 20});
    json_t *snapshot = snapshot_of(mac), *summary = summary_of(mac);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_power_w", 2);
    EXPECT_NUMBER(snapshot, "processes[pid=7].gpu_power_w", 8);
    EXPECT_NUMBER(summary, "processes[pid=7].gpu_energy_j", 16);
    EXPECT_NUMBER(summary, "unattributed.gpu_energy_j", 0.5);
}

Test(shares, without_a_rail_they_are_null) {
    Mac *mac = mac_create();
    mac_set(mac, "energy", "null");
    mac_baseline(mac);
    mac_use_gpu(mac, mac_spawn(mac, TRAINER, "trainer"), 0.4);
    mac_read(mac, (MacStep){});
    EXPECT_NULL(snapshot_of(mac), TRAINER_ROW ".gpu_power_w");
    json_t *summary = summary_of(mac);
    EXPECT_NULL(summary, TRAINER_ROW ".gpu_energy_j");
    EXPECT_NULL(summary, TRAINER_ROW ".energy_j");
    EXPECT_NULL(summary, "totals.gpu_energy_j");
    cr_expect_str_not_empty(text_at(summary, "unavailable.gpu_energy_j"));
}

Test(shares, a_batch_of_energy_goes_to_all_who_ran_in_its_span) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_silent = true});
    mac_use_gpu(mac, mac_spawn(mac, 7, "game"), 0.5);
    mac_read(mac, (MacStep){.gpu_j = 20});
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_energy_j", 10);
    EXPECT_NUMBER(summary, "processes[pid=7].gpu_energy_j", 10);
}

Test(shares, late_energy_goes_to_the_windows_in_which_each_ran) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 10, .failing = ARGS("energy")});
    mac_use_gpu(mac, mac_spawn(mac, 7, "game"), 0.5);
    mac_read(mac, (MacStep){.gpu_j = 10});
    json_t *first_second = answer_of(mac, "summary", "{'until':'0.5s'}");
    EXPECT_NUMBER(first_second, TRAINER_ROW ".gpu_energy_j", 10);
    EXPECT_ABSENT(first_second, "processes[pid=7]");
    EXPECT_NUMBER(answer_of(mac, "summary", "{'since':'0.5s'}"), "processes[pid=7].gpu_energy_j",
                  10);
}

Test(shares, late_energy_does_not_go_to_whoever_ran_in_the_pauses) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    uint64_t desktop = mac_spawn(mac, 7, "desktop");
    for (int second = 0; second < 20; second++) {
        mac_use_gpu(mac, client, second < 10 ? 0.99 : 0);
        mac_use_gpu(mac, desktop, 0.01);
        mac_read(mac, (MacStep){.gpu_j = second < 10 ? 40 : 0.4,
                                .failing = second < 19 ? ARGS("energy") : nullptr});
    }
    json_t *summary = summary_of(mac);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_energy_j", 396);
    EXPECT_NUMBER(summary, "processes[pid=7].gpu_energy_j", 8);
}

Test(shares, a_failed_read_does_not_cost_the_only_user_its_energy) {
    for (Args section = ARGS("energy", "clients"); *section; section++) {
        uint64_t client;
        Mac *mac = mac_with_trainer(&client);
        for (int second = 0; second < 6; second++) {
            mac_use_gpu(mac, client, 0.5);
            mac_read(mac,
                     (MacStep){.gpu_j = 10, .failing = second / 2 == 1 ? ARGS(*section) : nullptr});
        }
        EXPECT_NUMBER(summary_of(mac), TRAINER_ROW ".gpu_energy_j", 60);
    }
}

typedef struct {
    Mac *mac;
    uint64_t trainer, browser;
    double owed_j[2];
} TwoApps;

static TwoApps two_apps() {
    TwoApps apps = {.mac = mac_create()};
    apps.trainer = mac_spawn(apps.mac, TRAINER, "trainer");
    apps.browser = mac_spawn(apps.mac, 7, "browser");
    mac_join_app(apps.mac, TRAINER, 1, "Terminal");
    mac_join_app(apps.mac, 7, 2, "Browser");
    for (int app = 1; app <= 2; app++)
        mac_add(apps.mac, 5000000000000, "apps.%d.gpu_energy_nj", app);
    mac_baseline(apps.mac);
    return apps;
}

/* A GPU-second of the trainer takes 30 J, and one of the browser 10 J. The kernel's counters hear
 * of it a second late. */
static void run_apps(TwoApps *apps, int seconds, double trainer_s, double browser_s) {
    for (int second = 0; second < seconds; second++) {
        for (int app = 0; app < 2; app++)
            mac_add(apps->mac, (int64_t)(apps->owed_j[app] * 1e9), "apps.%d.gpu_energy_nj",
                    app + 1);
        apps->owed_j[0] = 30 * trainer_s;
        apps->owed_j[1] = 10 * browser_s;
        mac_use_gpu(apps->mac, apps->trainer, trainer_s);
        mac_use_gpu(apps->mac, apps->browser, browser_s);
        mac_read(apps->mac, (MacStep){.gpu_j = apps->owed_j[0] + apps->owed_j[1]});
    }
}

Test(shares, apps_are_weighed_by_the_kernels_lagging_counters) {
    TwoApps apps = two_apps();
    run_apps(&apps, 200, 0.5, 0.5);
    EXPECT_NEAR(snapshot_of(apps.mac), TRAINER_ROW ".gpu_power_w", 15, 0.15);
    EXPECT_NEAR(summary_of(apps.mac), TRAINER_ROW ".gpu_energy_j", 3000, 30);
    json_t *status = answer_of(apps.mac, "status", "{}");
    EXPECT_NEAR(status, "apps.gpu_energy_j", 3980, 0.1);
    EXPECT_NEAR(status, "apps.rail_energy_j", 4000, 0.1);
}

Test(shares, the_lag_does_not_hand_one_apps_energy_to_the_next) {
    TwoApps apps = two_apps();
    run_apps(&apps, 20, 0.9, 0);
    run_apps(&apps, 1, 0, 0.5);
    json_t *snapshot = snapshot_of(apps.mac);
    EXPECT_NUMBER(snapshot, TRAINER_ROW ".gpu_power_w", 0);
    EXPECT_NUMBER(snapshot, "processes[pid=7].gpu_power_w", 5);
}

Test(shares, an_app_that_has_just_begun_is_not_free) {
    TwoApps apps = two_apps();
    run_apps(&apps, 20, 0, 0.1);
    run_apps(&apps, 1, 0.8, 0.1);
    EXPECT_NEAR(snapshot_of(apps.mac), TRAINER_ROW ".gpu_power_w", 24, 2.5);
}

Test(shares, bursts_keep_their_true_energy) {
    TwoApps apps = two_apps();
    for (int burst = 0; burst < 40; burst++) {
        run_apps(&apps, 2, 0.5, 0.4);
        run_apps(&apps, 3, 0, 0.4);
    }
    EXPECT_NEAR(summary_of(apps.mac), TRAINER_ROW ".gpu_energy_j", 1200, 60);
}

Test(shares, counters_that_stay_at_zero_leave_it_to_gpu_time) {
    TwoApps apps = two_apps();
    for (int second = 0; second < 30; second++) {
        mac_use_gpu(apps.mac, apps.trainer, 0.6);
        mac_use_gpu(apps.mac, apps.browser, 0.2);
        mac_read(apps.mac, (MacStep){.gpu_j = 8});
    }
    EXPECT_NUMBER(summary_of(apps.mac), TRAINER_ROW ".gpu_energy_j", 180);
}

/* The trainer keeps the GPU busy at 30 W, and is credited every third second. */
static void run_long_buffers(TwoApps *apps, int seconds) {
    for (int second = 0; second < seconds; second++) {
        mac_use_gpu(apps->mac, apps->trainer, (int)mac_awake_s(apps->mac) % 3 == 2 ? 2.97 : 0);
        mac_use_gpu(apps->mac, apps->browser, 0.01);
        mac_read(apps->mac, (MacStep){.gpu_j = 30, .gpu_busy = 1});
    }
}

Test(shares, energy_waits_for_a_long_command_buffer) {
    TwoApps apps = two_apps();
    run_long_buffers(&apps, 4);
    json_t *snapshot = snapshot_of(apps.mac);
    EXPECT_NULL(snapshot, "processes[pid=7].gpu_power_w");
    EXPECT_CONTAINS(show_json(value_at(snapshot, "unavailable")), "long command buffer");
    json_t *past =
        answer_of(apps.mac, "history", "{'step':'1s','pid':7,'metrics':['gpu_power_w']}");
    EXPECT_NEAR(past, "series.gpu_power_w[2]", 0.1, 0.002);
    EXPECT_NULL(past, "series.gpu_power_w[3]");

    run_long_buffers(&apps, 29);
    json_t *summary = answer_of(apps.mac, "summary", "{'since':'30s'}");
    EXPECT_NEAR(summary, TRAINER_ROW ".gpu_energy_j", 891, 0.01);
    EXPECT_NEAR(summary, "processes[pid=7].gpu_energy_j", 9, 0.01);
    expect_conserved(summary);
}

Test(shares, no_buffer_is_awaited_on_a_gpu_that_idles_or_is_explained_or_for_long) {
    const struct {
        double gpu_busy, browser_s;
        int seconds;
    } cases[] = {{0.9, 0.1, 1}, {1, 1, 1}, {1, 0.5, 6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TwoApps apps = two_apps();
        run_long_buffers(&apps, 6);
        int seconds = cases[i].seconds;
        for (int second = 0; second < seconds; second++) {
            mac_use_gpu(apps.mac, apps.browser, cases[i].browser_s);
            mac_read(apps.mac, (MacStep){.gpu_j = 5, .gpu_busy = cases[i].gpu_busy});
        }
        EXPECT_NUMBER(snapshot_of(apps.mac), "processes[pid=7].gpu_power_w", 5);
        EXPECT_NUMBER(answer_of(apps.mac, "summary", scratch_format("{'since':'%ds'}", seconds)),
                      "processes[pid=7].gpu_energy_j", 5 * seconds);
    }
}

Test(shares, queues_that_ran_side_by_side_are_no_long_buffer) {
    TwoApps apps = two_apps();
    const double trainer_s[] = {0.9, 1.8, 1.8, 0};
    for (size_t i = 0; i < COUNT_OF(trainer_s); i++) {
        mac_use_gpu(apps.mac, apps.trainer, trainer_s[i]);
        mac_use_gpu(apps.mac, apps.browser, 0.1);
        mac_read(apps.mac, (MacStep){.gpu_j = 5, .gpu_busy = 1});
    }
    EXPECT_NUMBER(snapshot_of(apps.mac), "processes[pid=7].gpu_power_w", 5);
}

Test(shares, a_buffer_that_outlasts_the_wait_is_paid_in_advance_beside_a_trickle) {
    TwoApps apps = two_apps();
    for (int second = 1; second <= 45; second++) {
        mac_use_gpu(apps.mac, apps.trainer, second % 15 ? 0.01 : 13.36);
        mac_use_gpu(apps.mac, apps.browser, 0.1);
        mac_read(apps.mac, (MacStep){.gpu_j = 30, .gpu_busy = 1});
    }
    json_t *summary = answer_of(apps.mac, "summary", "{'since':'30s'}");
    EXPECT_NEAR(summary, TRAINER_ROW ".gpu_energy_j", 810, 0.01);
    expect_conserved(summary);
}

/* Memory stays bounded and totals are conserved, whatever the load and however long it lasts. */
#include "tests/daemon/fixtures.h"

TestSuite(bounds, .timeout = SUITE_TIMEOUT_S);

constexpr int DAY_S = 86400;
constexpr int MIB = 1 << 20;

Test(bounds, a_storm_of_processes_moves_small_amounts_to_other) {
    constexpr int SECONDS = 400;
    constexpr int EACH_SECOND = 150;
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    for (int second = 0; second < SECONDS; second++) {
        int first_pid = 1000 + second % 2 * EACH_SECOND;
        for (int pid = first_pid; pid < first_pid + EACH_SECOND; pid++)
            mac_use_gpu(mac, mac_spawn(mac, pid, scratch_format("job-%d-%d", second, pid)), 0.002);
        mac_use_gpu(mac, client, 0.7);
        mac_read(mac, (MacStep){.gpu_j = 10});
        for (int pid = first_pid; pid < first_pid + EACH_SECOND; pid++)
            mac_kill(mac, pid);
    }
    TestDaemon *daemon = mac_replay(mac);
    cr_expect_lt(number_at(ask(daemon, "status", "{}"), "history.bytes"), 10 * MIB);
    json_t *summary = ask(daemon, "summary", "{}");
    expect_conserved(summary);
    EXPECT_NUMBER(summary, "totals.gpu_time_s", SECONDS);
    EXPECT_NUMBER(summary, "totals.gpu_energy_j", 10 * SECONDS);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_time_s", 0.7 * SECONDS);
    EXPECT_NEAR(summary, TRAINER_ROW ".gpu_energy_j", 7 * SECONDS, 0.05);
    EXPECT_NEAR(summary, "unattributed.gpu_energy_j", 0, 0.05);
    json_t *events = ask(daemon, "events", "{}");
    EXPECT_COUNT(events, "events", 1000);
    test_daemon_stop(daemon);
}

Test(bounds, a_short_interval_shortens_the_finest_tier_and_loses_nothing) {
    constexpr int READINGS = 40000;
    Mac *mac = mac_create();
    json_object_set_new(mac->header, "interval_s", json_real(0.1));
    uint64_t client = mac_spawn(mac, TRAINER, "trainer");
    mac_baseline(mac);
    for (int i = 0; i < READINGS; i++) {
        mac_use_gpu(mac, client, 0.05);
        mac_read(mac, (MacStep){.after_s = 0.1, .gpu_j = 1});
    }
    TestDaemon *daemon = mac_replay(mac);
    json_t *status = ask(daemon, "status", "{}"), *summary = ask(daemon, "summary", "{}");
    cr_expect_lt(number_at(status, "history.bytes"), 4 * MIB);
    EXPECT_NUMBER(summary, "covered_s", READINGS * 0.1);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_time_s", READINGS * 0.05);
    EXPECT_NUMBER(summary, TRAINER_ROW ".gpu_energy_j", READINGS);

    double finest_since_s = number_at(status, "history.tiers[0].since");
    EXPECT_NUMBER(status, "history.tiers[0].resolution_s", 0.1);
    EXPECT_NUMBER(ask(daemon, "summary", "{'since':%f}", finest_since_s + 1), "resolution_s", 0.1);
    EXPECT_NUMBER(ask(daemon, "summary", "{'since':%f}", finest_since_s - 200), "resolution_s", 60);
    test_daemon_stop(daemon);
}

typedef struct {
    double end_s, gpu_s, gpu_j;
} Window;

constexpr int MONTH_WINDOW_S = 120;
constexpr int RESIDENTS = 4;
constexpr int FIRST_VISITOR = 500;

typedef struct {
    Mac *mac;
    Dice dice;
    uint64_t residents[RESIDENTS];
    ARRAY(Window) windows;
} Month;

/* Each window has a visitor of its own. Now and then the Mac sleeps, or a source fails. */
static void live_until(Month *month, int day) {
    Mac *mac = month->mac;
    Dice *dice = &month->dice;
    while (mac_time_s(mac) < MAC_EPOCH_S + day * DAY_S) {
        size_t index = month->windows.count;
        Args failing = index % 97 == 50    ? ARGS("clients")
                       : index % 89 == 50  ? ARGS("energy", "gauges")
                       : index % 101 == 50 ? ARGS("processes")
                                           : nullptr;
        Window window = {.gpu_s = dice_between(dice, 1, 50), .gpu_j = dice_between(dice, 10, 900)};
        size_t resident = dice_below(dice, RESIDENTS);
        mac_use_gpu(mac, month->residents[resident], window.gpu_s);
        mac_use_cpu(mac, 100 + (int)resident, 5, 20);
        mac_set(mac, "gauges.gpu_temp_c", "%d", 40 + (int)dice_below(dice, 50));
        int visitor = FIRST_VISITOR + (int)(index % 300);
        if (!failing) {
            mac_use_gpu(mac, mac_spawn(mac, visitor, scratch_format("visitor-%zu", index)), 0.5);
            window.gpu_s += 0.5;
        }
        mac_read(mac, (MacStep){.after_s = MONTH_WINDOW_S,
                                .asleep_s = index % 600 == 300 ? 4 * 3600 : 0,
                                .gpu_j = window.gpu_j,
                                .failing = failing});
        mac_kill(mac, visitor);
        window.end_s = mac_time_s(mac);
        *ARRAY_PUSH(&month->windows) = window;
    }
    mac_read(mac, (MacStep){}); /* in case the last read failed */
}

/* Returns the size of the history. */
static double expect_a_true_week(Month *month) {
    TestDaemon *daemon = mac_replay(month->mac);
    json_t *summary = ask(daemon, "summary", "{'limit':0}");
    expect_conserved(summary);
    double now_s = mac_time_s(month->mac), from_s = number_at(summary, "from");
    EXPECT_NEAR(summary, "held_since", now_s - 7 * DAY_S, 5 * 3600);

    Window truth = {};
    for (size_t i = 0; i < month->windows.count; i++) {
        if (month->windows.items[i].end_s > from_s + 0.01) {
            truth.gpu_s += month->windows.items[i].gpu_s;
            truth.gpu_j += month->windows.items[i].gpu_j;
        }
    }
    EXPECT_NEAR(summary, "totals.gpu_time_s", truth.gpu_s, 0.01);
    EXPECT_NEAR(summary, "totals.gpu_energy_j", truth.gpu_j, 0.01);
    EXPECT_NUMBER(summary, "other.gpu_time_s", 0);
    double bytes = number_at(ask(daemon, "status", "{}"), "history.bytes");
    test_daemon_stop(daemon);
    return bytes;
}

Test(bounds, thirty_days_take_no_more_memory_than_nine) {
    Month month = {.mac = mac_create(), .dice = {30}};
    for (int i = 0; i < RESIDENTS; i++)
        month.residents[i] = mac_spawn(month.mac, 100 + i, "resident");
    mac_baseline(month.mac);
    live_until(&month, 9);
    double early_bytes = expect_a_true_week(&month);
    live_until(&month, 30);
    double late_bytes = expect_a_true_week(&month);
    cr_expect_leq(late_bytes, early_bytes * 1.05, "from %.0f to %.0f bytes", early_bytes,
                  late_bytes);
    ARRAY_FREE(&month.windows);
}

/* The whole daemon, threads and all, on the simulated Mac. */
#include <math.h>
#include <string.h>

#include "tests/simmac/driver.h"
#include "tests/simmac/simmac.h"
#include "tests/support/support.h"

#define FAST_CALL "IORegistryEntryCreateCFProperty:AppUsage"
#define SLOW_CALL "IOConnectCallStructMethod"
#define SENSOR_READ "IOConnectCallStructMethod:PSTR"

TestSuite(whole_daemon, .timeout = 120);

static SimDaemon *laptop_after(int seconds) {
    SimDaemon *sim = sim_start(sim_machine(nullptr), nullptr);
    sim_tick(sim, seconds);
    return sim;
}

static json_t *snapshot_of(SimDaemon *sim) {
    return ask(sim->daemon, "snapshot", "{'all':true}");
}

static void expect_fast_figures(const json_t *snapshot) {
    EXPECT_NUMBER(snapshot, "system.gpu_percent", 60);
    EXPECT_NUMBER(snapshot, "system.gpu_power_w", 10);
    EXPECT_NUMBER(snapshot, "processes[pid=700].gpu_percent", 50);
    EXPECT_NUMBER(snapshot, "processes[pid=700].cpu_percent", 100);
}

static void expect_slow_figures(const json_t *snapshot) {
    EXPECT_NUMBER(snapshot, "system.gpu_temp_c", 55);
    EXPECT_NUMBER(snapshot, "system.system_power_w", 20);
    EXPECT_NUMBER(snapshot, "system.cpu_power_w", 4);
}

static void expect_unknown(const json_t *snapshot, const char *metric) {
    EXPECT_NULL(snapshot, scratch_format("system.%s", metric));
    cr_expect_str_not_empty(text_at(snapshot, scratch_format("unavailable.%s", metric)));
}

Test(whole_daemon, gives_the_machines_figures_and_leaks_nothing) {
    SimDaemon *sim = laptop_after(15);
    json_t *snapshot = snapshot_of(sim);
    expect_fast_figures(snapshot);
    expect_slow_figures(snapshot);
    EXPECT_JSON(snapshot, "simulated", "true");
    EXPECT_NUMBER(snapshot, "system.gpu_freq_mhz", 1000);
    EXPECT_NUMBER(snapshot, "system.battery_percent", 80);
    EXPECT_TEXT(snapshot, "processes[pid=700].script", "train.py");
    EXPECT_TEXT(snapshot, "processes[pid=700].app", "Terminal");
    EXPECT_NEAR(snapshot, "processes[pid=700].gpu_power_w", 9, 0.1);
    EXPECT_NUMBER(snapshot, "processes[pid=400].gpu_percent", 10);
    EXPECT_NULL(snapshot, "processes[pid=400].cpu_percent");
    test_daemon_stop(sim->daemon);
}

Test(whole_daemon, a_late_tick_does_not_move_the_grid) {
    SimDaemon *sim = laptop_after(1);
    double seq = number_at(snapshot_of(sim), "seq");
    sim_do(sim, "{'at_s':1002.3}");
    EXPECT_NUMBER(snapshot_of(sim), "window_s", 1.3);
    sim_do(sim, "{'at_s':1002.9}");
    EXPECT_NUMBER(snapshot_of(sim), "seq", seq + 1);
    sim_do(sim, "{'at_s':1003}");
    json_t *snapshot = snapshot_of(sim);
    EXPECT_NUMBER(snapshot, "seq", seq + 2);
    EXPECT_NUMBER(snapshot, "time", SIMMAC_START_TIME_S + 3);
    EXPECT_NUMBER(snapshot, "window_s", 0.7);
    expect_fast_figures(snapshot);
}

Test(whole_daemon, missed_ticks_are_counted_and_not_replayed) {
    SimDaemon *sim = laptop_after(1);
    double seq = number_at(snapshot_of(sim), "seq");
    sim_do(sim, "{'advance_s':4}");
    EXPECT_NUMBER(snapshot_of(sim), "seq", seq + 1);
    expect_fast_figures(snapshot_of(sim));
    EXPECT_NUMBER(ask(sim->daemon, "status", "{}"), "daemon.missed_ticks", 3);
}

Test(whole_daemon, sleep_is_a_gap_and_not_idle_time) {
    SimDaemon *sim = laptop_after(10);
    sim_do(sim, "{'sleep_s':600}");
    sim_tick(sim, 1);
    expect_fast_figures(snapshot_of(sim));
    sim_tick(sim, 9);

    json_t *summary = ask(sim->daemon, "summary", "{}");
    EXPECT_NUMBER(summary, "covered_s", 20);
    EXPECT_NUMBER(summary, "to", SIMMAC_START_TIME_S + 620);
    EXPECT_NUMBER(summary, "system.gpu_percent.avg", 60);
    EXPECT_NUMBER(summary, "totals.gpu_energy_j", 200);
    EXPECT_NUMBER(ask(sim->daemon, "events", "{}"), "events[type=sleep].duration_s", 600);
    json_t *history = ask(sim->daemon, "history", "{'step':'1m','metrics':['gpu_percent']}");
    EXPECT_NULL(history, "series.gpu_percent[5]");
    EXPECT_NUMBER(history, "series.gpu_percent[-1]", 60);
    EXPECT_NUMBER(ask(sim->daemon, "status", "{}"), "daemon.missed_ticks", 0);
}

Test(whole_daemon, setting_the_clock_back_changes_no_rate_and_loses_no_sample) {
    SimDaemon *sim = laptop_after(5);
    sim_do(sim, "{'time':%d}", SIMMAC_START_TIME_S - 3600);
    sim_tick(sim, 5);
    expect_fast_figures(snapshot_of(sim));
    EXPECT_NUMBER(snapshot_of(sim), "time", SIMMAC_START_TIME_S - 3595);
    EXPECT_NUMBER(ask(sim->daemon, "summary", "{}"), "processes[pid=700].gpu_time_s", 5);
}

Test(whole_daemon, a_hanging_slow_source_loses_only_its_own_metrics_and_comes_back) {
    SimDaemon *sim = laptop_after(5);
    sim_do(sim, "{'block':'" SLOW_CALL "'}");
    EXPECT_NUMBER(sim_tick(sim, 30), "blocked", 1);
    json_t *snapshot = snapshot_of(sim);
    expect_fast_figures(snapshot);
    expect_unknown(snapshot, "gpu_temp_c");
    expect_unknown(snapshot, "cpu_power_w");
    EXPECT_NUMBER(ask(sim->daemon, "status", "{}"), "daemon.missed_ticks", 0);

    sim_do(sim, "{'restore':null}");
    sim_tick(sim, 25);
    expect_slow_figures(snapshot_of(sim));
    EXPECT_NEAR(ask(sim->daemon, "summary", "{}"), "system.cpu_power_w.max", 4, 0.01);
    test_daemon_stop(sim->daemon);
}

Test(whole_daemon, a_hanging_fast_source_is_null_and_its_time_is_not_lost) {
    SimDaemon *sim = laptop_after(5);
    sim_do(sim, "{'block':'" FAST_CALL "'}");
    EXPECT_NUMBER(sim_tick(sim, 15), "blocked", 1);
    json_t *snapshot = snapshot_of(sim);
    cr_expect_geq(number_at(snapshot, "time"), SIMMAC_START_TIME_S + 19);
    expect_unknown(snapshot, "gpu_percent");
    expect_unknown(snapshot, "gpu_memory_bytes");
    expect_slow_figures(snapshot);

    sim_do(sim, "{'restore':null}");
    sim_tick(sim, 5);
    expect_fast_figures(snapshot_of(sim));
    json_t *summary = ask(sim->daemon, "summary", "{}");
    EXPECT_NUMBER(summary, "processes[pid=700].gpu_time_s", 12.5);
    EXPECT_NUMBER(summary, "processes[pid=700].gpu_percent_max", 50);
    EXPECT_NUMBER(summary, "totals.gpu_energy_j", 250);
    test_daemon_stop(sim->daemon);
}

Test(whole_daemon, shutdown_does_not_wait_for_hanging_sources) {
    SimDaemon *sim = laptop_after(2);
    sim_do(sim, "{'block':'" SLOW_CALL "'}");
    sim_do(sim, "{'block':'" FAST_CALL "'}");
    EXPECT_NUMBER(sim_tick(sim, 15), "blocked", 2);
    EXPECT_TEXT(ask(sim->daemon, "status", "{}"), "source", "darwin");
    test_daemon_stop(sim->daemon);
}

Test(whole_daemon, a_source_that_hangs_from_the_start_holds_up_no_snapshot) {
    SimDaemon *sim = sim_start(sim_machine("{'block':'" FAST_CALL "'}"), nullptr);
    sim_tick(sim, 5);
    expect_unknown(snapshot_of(sim), "gpu_percent");
    sim_do(sim, "{'restore':null}");
    sim_tick(sim, 3);
    expect_fast_figures(snapshot_of(sim));
    cr_expect_leq(number_at(ask(sim->daemon, "summary", "{}"), "totals.gpu_time_s"), 0.6 * 8);
}

Test(whole_daemon, a_reply_that_needs_a_hanging_source_comes_as_an_error) {
    SimDaemon *sim = laptop_after(2);
    sim_do(sim, "{'block':'" FAST_CALL "'}");
    sim_tick(sim, 10);
    EXPECT_TEXT(ask_refused(sim->daemon, "process", "{'pid':700}"), "code", "unavailable");
}

static double sensor_reads_in(SimDaemon *sim, int seconds) {
    double before = sim_uses(sim, SENSOR_READ);
    sim_tick(sim, seconds);
    return sim_uses(sim, SENSOR_READ) - before;
}

static double connections_of(SimDaemon *sim) {
    return number_at(ask(sim->daemon, "status", "{}"), "daemon.connections");
}

Test(whole_daemon, sensors_are_read_every_ten_seconds_unless_someone_subscribes) {
    SimDaemon *sim = laptop_after(5);
    cr_expect_eq(sensor_reads_in(sim, 30), 3);
    double before = sim_uses(sim, SENSOR_READ);
    for (int i = 0; i < 10; i++) {
        sim_tick(sim, 1);
        expect_slow_figures(snapshot_of(sim));
    }
    cr_expect_eq(sim_uses(sim, SENSOR_READ) - before, 1, "polling must not speed them up");

    Connection *subscriber = connection_open(sim->daemon->socket_path);
    connection_request(subscriber, "subscribe", nullptr);
    cr_expect_eq(sensor_reads_in(sim, 10), 10);
    connection_close(subscriber);
    sim_tick(sim, 1);
    WAIT_UNTIL(connections_of(sim) == 1);
    cr_expect_eq(sensor_reads_in(sim, 30), 3);
}

static void disturb(SimDaemon *sim, Dice *dice) {
    size_t calls = 0;
    while (simmac_call_name(calls))
        calls++;
    const char *call = simmac_call_name(dice_below(dice, calls));
    switch (dice_below(dice, 4)) {
    case 0:
        sim_do(sim, "{'block':'%s'}", call);
        break;
    case 1:
        /* Walks that keep ending early cannot be told from clients that have ended. */
        if (strcmp(call, "IOIteratorNext") != 0)
            sim_do(sim, "{'fail':'%s','after':%d,'times':%d}", call, (int)dice_below(dice, 3),
                   1 + (int)dice_below(dice, 20));
        break;
    case 2:
        sim_do(sim, "{'sleep_s':%d}", 1 + (int)dice_below(dice, 100));
        break;
    default:
        sim_do(sim, "{'restore':null}");
    }
}

static void require_right_or_unknown(const json_t *snapshot, uint64_t seed) {
    static const struct {
        const char *path;
        double value;
    } steady[] = {
        {"system.gpu_percent", 60},
        {"system.gpu_power_w", 10},
        {"system.cpu_power_w", 4},
        {"system.gpu_temp_c", 55},
        {"system.on_battery", 0},
        {"processes[pid=700].gpu_percent", 50},
        {"processes[pid=700].cpu_percent", 100},
        {"processes[pid=700].cpu_power_w", 2},
        {"processes[pid=400].gpu_percent", 10},
    };
    for (size_t i = 0; i < COUNT_OF(steady); i++) {
        const json_t *got = find_at(snapshot, steady[i].path);
        REQUIRE(!json_is_number(got) || fabs(json_number_value(got) - steady[i].value) < 0.01,
                "seed %d: %s is %s in %s", (int)seed, steady[i].path, show_json(got),
                show_json(snapshot));
    }
}

Test(whole_daemon, under_random_faults_a_figure_is_right_or_unknown_and_totals_are_kept) {
    constexpr int SEEDS = 10;
    constexpr int STEPS = 150;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Dice dice = {seed};
        SimDaemon *sim = laptop_after(2);
        for (int step = 0; step < STEPS; step++) {
            disturb(sim, &dice);
            sim_do(sim, "{'advance_s':%g}", 0.25 * (double)(1 + dice_below(&dice, 8)));
            require_right_or_unknown(snapshot_of(sim), seed);
        }
        sim_do(sim, "{'restore':null}");
        sim_tick(sim, 130);
        json_t *snapshot = snapshot_of(sim);
        expect_fast_figures(snapshot);
        expect_slow_figures(snapshot);
        json_t *summary = ask(sim->daemon, "summary", "{}");
        EXPECT_NEAR(summary, "totals.gpu_time_s", 0.6 * number_at(summary, "covered_s"), 0.01);
        EXPECT_NEAR(summary, "totals.gpu_energy_j", 10 * number_at(summary, "covered_s"), 0.1);
        test_daemon_stop(sim->daemon);
    }
}

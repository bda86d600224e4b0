#include "tests/client/fixture.h"

TestSuite(past, .timeout = 300);

static Outcome run_in_zone(const char *zone, const TestDaemon *daemon, const char *words) {
    return run_shell(
        scratch_format("TZ=%s \"$0\" --socket %s %s", zone, daemon->socket_path, words));
}

Test(past, a_summary_keeps_what_has_exited) {
    Mac *mac = fixture_mac();
    mac_kill(mac, 42);
    mac_read(mac, (MacStep){});
    TestDaemon *daemon = mac_replay(mac);
    Outcome outcome = run_in_zone("UTC", daemon, "summary --since 1h");
    EXPECT_STATUS(outcome, 0);
    const char *python = line_with(outcome.out, "train.py");
    EXPECT_CONTAINS(python, "42 python train.py Terminal 6 s 75.0% 170 J 5 s 150 J 20.0 J");
    EXPECT_CONTAINS(python, " 00:00");
    EXPECT_LACKS(line_with(outcome.out, "llama-server"), " 00:00");
    EXPECT_CONTAINS(outcome.out, "Only 11 s of the 1h asked for is held");
    EXPECT_CONTAINS(outcome.out, "simulated");
    EXPECT_CONTAINS(line_with(CTL(daemon, "summary", "--name", "llama").out, "All others"),
                    "6 s 75.0%");
    EXPECT_CONTAINS(CTL(daemon, "summary", "--csv").out, ",6,150,5,20,");
}

Test(past, where_the_battery_went) {
    Outcome outcome = RUN(GPUPROCCTL, "--replay", SOURCE_ROOT "/demo/training.jsonl", "summary",
                          "--since", "Unplugged", "--by", "app", "--sort", "energy_j");
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(line_with(outcome.out, "Battery"), "lost ");
    EXPECT_CONTAINS(line_with(outcome.out, "NAME"), "NAME PROCS ENERGY SHARE ");
    EXPECT_CONTAINS(line_with(outcome.out, "backupd"), " Wh ");
    EXPECT_CONTAINS(outcome.out, "The rest (display etc.)");
}

Test(past, clock_times_are_the_users_and_the_recordings) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    for (int minute = 0; minute < 30; minute++)
        mac_read(mac, (MacStep){.after_s = 60});
    TestDaemon *daemon = mac_replay(mac);
    const struct {
        const char *zone, *flags;
        double since_s, until_s;
    } cases[] = {
        {"UTC", "--since 00:10 --until 00:20", 600, 1200},
        {"JST-9", "--since 09:10 --until '2030-01-01 09:20'", 600, 1200},
        {"JST-9", "--since 2030-01-01T00:10Z --until ' 5 Minutes '", 600, 1500},
        {"UTC", "--since 00:10 --until 00:05", 600 - 86400, 300},
        {"UTC", "--since midnight --until 11pm", -86400, -3600},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *summary = parse_json(
            run_in_zone(cases[i].zone, daemon, scratch_format("summary --json %s", cases[i].flags))
                .out);
        EXPECT_NUMBER(summary, "since", MAC_EPOCH_S + cases[i].since_s);
        EXPECT_NUMBER(summary, "until", MAC_EPOCH_S + cases[i].until_s);
    }
    EXPECT_CONTAINS(run_in_zone("JST-9", daemon, "summary").out, "09:00:00 to 09:30:00");
}

Test(past, what_the_daemon_refuses_is_a_usage_error) {
    Outcome outcome = CTL(mac_replay(fixture_mac()), "history", "--metrics", "threads");
    EXPECT_STATUS(outcome, 2);
    EXPECT_CONTAINS(outcome.err, "threads");
}

Test(past, history_in_a_pipe_is_rows_with_gaps) {
    Mac *mac = fixture_mac();
    mac_read(mac, (MacStep){.asleep_s = 14});
    for (int i = 0; i < 5; i++)
        mac_read(mac, (MacStep){.gpu_j = 3});
    TestDaemon *daemon = mac_replay(mac);
    const char *rows = run_in_zone("UTC", daemon, "history --step 5s --metrics gpu_power_w").out;
    cr_expect_str_eq(line_with(rows, "time"), "time gpu_power_w");
    cr_expect_str_eq(line_with(rows, ":00:10"), "2030-01-01T00:00:10 20.000");
    cr_expect_str_eq(line_with(rows, ":00:20"), "2030-01-01T00:00:20 -");
    const char *csv = CTL(daemon, "history", "--step=5s", "--metrics=gpu_power_w", "--csv").out;
    EXPECT_CONTAINS(csv, "time,gpu_power_w\n1893456005,20\n1893456010,20\n1893456015,\n");
    EXPECT_CONTAINS(line_with(CTL(daemon, "events").out, "sleep"), "sleep for 14 s");
    EXPECT_CONTAINS(CTL(daemon, "events", "--csv").out, "\n1893456010,sleep,,,,,14,");
}

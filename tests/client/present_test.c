#include "tests/client/fixture.h"

TestSuite(present, .timeout = 300);

Test(present, a_snapshot_is_a_table_with_units) {
    TestDaemon *daemon = mac_replay(fixture_mac());
    Outcome outcome = RUN(GPUPROCCTL, "--socket", daemon->socket_path);
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(line_with(outcome.out, "busy"), "GPU 90.0% busy 20.0 W 800 MHz");
    EXPECT_CONTAINS(line_with(outcome.out, "train.py"),
                    "42 python train.py Terminal 60.0% 15.0 W 50.0% 2.00 W");
    EXPECT_CONTAINS(line_with(outcome.out, "llama-server"), "300 MiB 40.0 GiB");
    EXPECT_CONTAINS(outcome.out, "simulated");
    EXPECT_CONTAINS(line_with(outcome.out, "CPU power ("), "Unknown: ");
    EXPECT_LACKS(outcome.out, "\033");
    EXPECT_CONTAINS(line_with(CTL(daemon, "snapshot", "--detail").out, "P2"), "P2 800 MHz 90.0%");
    EXPECT_CONTAINS(CTL(daemon, "snapshot", "--limit", "1").out, "and 1 more");
}

Test(present, flags_are_the_methods_params_however_they_are_typed) {
    TestDaemon *daemon = mac_replay(fixture_mac());
    json_t *wanted = ask(daemon, "snapshot", "{'by':'app','sort':'cpu_percent','pid':[42,43]}");
    Outcome outcome = CTL(daemon, "--json", "--by", " App", "Snapshot", "--sort=CPU-percent", "-p",
                          "42\r\n", "--pid", "43, 42");
    cr_expect(
        json_equal(value_at(parse_json(outcome.out), "processes"), value_at(wanted, "processes")));
    cr_expect_eq(count_lines(outcome.out), 1);
}

Test(present, csv_has_a_header_and_bare_numbers) {
    Outcome outcome = CTL(mac_replay(fixture_mac()), "snapshot", "--csv", "--name", "TRAIN");
    EXPECT_CONTAINS(outcome.out, "pid,name,script,app,count,gpu_percent,gpu_power_w,");
    EXPECT_CONTAINS(outcome.out, "\n42,python,train.py,Terminal,,60,15,50,2,");
    cr_expect_eq(count_lines(outcome.out), 2);
    EXPECT_CONTAINS(outcome.err, "simulated");
}

Test(present, get_prints_bare_values_and_a_dash) {
    TestDaemon *daemon = mac_replay(fixture_mac());
    Outcome known = CTL(daemon, "get", "gpu_power_w", "GPU_FREQ_MHZ,gpu_percent");
    EXPECT_STATUS(known, 0);
    cr_expect_str_eq(known.out, "20 800 90\n");
    Outcome unknown = CTL(daemon, "get", "gpu_power_w", "cpu_power_w");
    EXPECT_STATUS(unknown, 1);
    cr_expect_str_eq(unknown.out, "20 -\n");
    EXPECT_CONTAINS(unknown.err, "unknown: cpu_power_w (");
    cr_expect_str_eq(CTL(daemon, "get", "gpu_power_w", "fan_rpm", "--json").out,
                     "{\"gpu_power_w\":20,\"fan_rpm\":null}\n");
    cr_expect_str_eq(CTL(daemon, "get", "gpu_percent", "--pid", "42,43").out, "80\n");
    cr_expect_str_eq(CTL(daemon, "get", "resident_bytes", "--name", "llama").out, "42949672960\n");
    cr_expect_str_eq(CTL(daemon, "get", "gpu_percent", "--name", "nobody").out, "-\n");
}

Test(present, get_averages_over_a_span) {
    Mac *mac = fixture_mac();
    for (int i = 0; i < 10; i++)
        mac_read(mac, (MacStep){.gpu_j = 2});
    TestDaemon *daemon = mac_replay(mac);
    cr_expect_str_eq(CTL(daemon, "get", "gpu_power_w", "--over", "20s").out, "11\n");
    cr_expect_str_eq(CTL(daemon, "get", "gpu_power_w", "--over", "5").out, "2\n");
    cr_expect_str_eq(
        CTL(daemon, "get", "gpu_percent,cpu_percent", "--over", "20s", "--pid", "42").out,
        "30 25\n");
    cr_expect_str_eq(CTL(daemon, "get", "gpu_percent", "--over", "5s", "--pid", "42").out, "0\n");
    cr_expect_str_eq(CTL(daemon, "get", "gpu_percent", "--over", "5s", "--pid", "9").out, "-\n");
    EXPECT_CONTAINS(CTL(daemon, "get", "gpu_power_w", "--over", "1h").err,
                    "only 20 s of the last 1h");
}

Test(present, a_namesake_that_was_only_glimpsed_does_not_make_the_sum_unknown) {
    Mac *mac = fixture_mac();
    mac_spawn(mac, 50, "python");
    mac_set(mac, "processes.50.start_time", "%.0f", MAC_EPOCH_S);
    mac_use_gpu(mac, mac_connect(mac, 50), 0.1);
    mac_read(mac, (MacStep){});
    mac_kill(mac, 50);
    mac_read(mac, (MacStep){});
    cr_expect_str_eq(
        CTL(mac_replay(mac), "get", "cpu_percent", "--over", "10s", "--name", "python").out,
        "40\n");
}

Test(present, unreadable_clients_do_not_pass_for_an_idle_gpu) {
    Mac *mac = fixture_mac();
    mac_read(mac, (MacStep){.gpu_j = 20, .failing = ARGS("clients")});
    EXPECT_CONTAINS(CTL(mac_replay(mac), "snapshot").out, "Who used the GPU is unknown: ");
}

Test(present, watch_prints_the_machine_or_its_processes) {
    TestDaemon *daemon = mac_replay(fixture_mac());
    const char *machine = line_with(CTL(daemon, "watch", "--count", "1").out, "train.py");
    EXPECT_CONTAINS(machine, " 90.0% 20.0 W 800 MHz ");
    Outcome process = CTL(daemon, "watch", "-c1", "--name", "llama");
    EXPECT_CONTAINS(line_with(process.out, "llama-server"), " 43 20.0% 5.00 W 0.0% 40.0 GiB");
    cr_expect_str_eq(CTL(daemon, "watch", "-c1", "--csv", "--metrics", "gpu_power_w,fan_rpm").out,
                     "time,gpu_power_w,fan_rpm\n1893456010,20,\n");
    EXPECT_COUNT(parse_json(CTL(daemon, "watch", "-c1", "--json").out), "processes", 2);
}

Test(present, process_clients_and_status) {
    TestDaemon *daemon = mac_replay(fixture_mac());
    Outcome process = CTL(daemon, "process", "42");
    cr_expect_str_eq(line_with(process.out, "GPU time"), "GPU time 6 s");
    cr_expect_str_eq(line_with(process.out, "CPU energy"), "CPU energy 20.0 J");
    EXPECT_NUMBER(parse_json(CTL(daemon, "process", "42", "--json").out), "gpu_ns", 6e9);
    Outcome missing = CTL(daemon, "process", "9");
    EXPECT_STATUS(missing, 1);

    EXPECT_CONTAINS(line_with(CTL(daemon, "clients").out, "llama-server"), " 2 s 2 s");
    EXPECT_CONTAINS(CTL(daemon, "clients", "--csv").out, ",6000000000,6000000000\n");

    Outcome status = CTL(daemon, "status");
    EXPECT_CONTAINS(line_with(status.out, "Daemon"), "source replay");
    EXPECT_CONTAINS(status.out, daemon->socket_path);
    EXPECT_CONTAINS(status.out, "played to its end");
}

Test(present, no_command_prints_a_names_control_characters) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    uint64_t client = mac_spawn(mac, 42, "=a\033[2Jb");
    mac_set(mac, "processes.42.script", "'\\u009b2J\\u202e'");
    mac_join_app(mac, 42, 7, "\033]0;x\007");
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 1});
    const char *socket_path = mac_replay(mac)->socket_path;
    static const char *const lines[] = {"snapshot",   "snapshot --csv", "watch -c1",
                                        "process 42", "clients",        "summary --by app",
                                        "summary",    "summary --csv",  "events"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Outcome outcome = run_shell(scratch_format("\"$0\" --socket %s %s", socket_path, lines[i]));
        EXPECT_STATUS(outcome, 0);
        EXPECT_CONTAINS(outcome.out, "?");
        EXPECT_LACKS(outcome.out, "\033");
        EXPECT_LACKS(outcome.out, "\xc2\x9b");
    }
}

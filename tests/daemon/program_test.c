/* gpuprocd as a program: its flags, its ticks on the real clock, its streams and its end. */
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "tests/daemon/fixtures.h"

TestSuite(program, .timeout = SUITE_TIMEOUT_S);

static const char DAEMON[] = GPUPROCD;

static TestDaemon *live_daemon(const char *interval) {
    return test_daemon_start(ARGS(DAEMON, "--interval", interval));
}

static json_t *next_result(Connection *connection) {
    return value_at(connection_reply(connection), "result");
}

Test(program, help_and_version_start_nothing) {
    Outcome help = RUN(DAEMON, "--help"), version = RUN(DAEMON, "--version");
    cr_expect(help.status == 0 && version.status == 0);
    for (Args flag = ARGS("--interval", "--scope", "--socket", "--replay", "--speed"); *flag;
         flag++)
        EXPECT_CONTAINS(help.out, *flag);
    EXPECT_CONTAINS(version.out, GPUPROC_VERSION);
}

Test(program, a_bad_flag_is_named) {
    const char *recording = mac_recording(mac_with_trainer(nullptr));
    const struct {
        Args flags;
        const char *cause;
    } cases[] = {
        {ARGS("--colour"), "colour"},
        {ARGS("stray"), "stray"},
        {ARGS("--interval"), "interval"},
        {ARGS("--interval", "soon"), "soon"},
        {ARGS("--interval", "0"), "interval"},
        {ARGS("--interval", "1ns"), "interval"},
        {ARGS("--interval", "-1s"), "interval"},
        {ARGS("--scope", "some"), "some"},
        {ARGS("--speed", "2"), "replay"},
        {ARGS("--replay", recording, "--speed", "0"), "speed"},
        {ARGS("--replay", recording, "--speed", "nan"), "speed"},
        {ARGS("--replay", recording, "--speed", "fast"), "speed"},
        {ARGS("--replay", scratch_path("missing.jsonl")), "missing.jsonl"},
        {ARGS("--replay", scratch_write("notes.txt", "hello\n")), "notes.txt"},
        {ARGS("--socket", scratch_path(scratch_format("%0100d", 0))), "too long"},
        {ARGS("--socket", scratch_write("precious", "data")), "not a socket"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = program_run((Launch){.argv = args_join(ARGS(DAEMON), cases[i].flags)});
        cr_expect(outcome.status == 1 || outcome.status == 2, "%s: %d", cases[i].cause,
                  outcome.status);
        EXPECT_CONTAINS(outcome.err, cases[i].cause);
    }
    cr_expect_str_eq(scratch_read(scratch_path("precious")), "data");
}

Test(program, a_signal_ends_it_cleanly_with_clients_waiting) {
    const int signals[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        TestDaemon *daemon = live_daemon("1m");
        Connection *subscriber = connection_open(daemon->socket_path);
        connection_ask(subscriber, "subscribe", nullptr);
        EXPECT_NUMBER(ask(daemon, "status", "{}"), "interval_s", 60);
        cr_expect_eq(program_stop(daemon->program, signals[i]).status, 0);
        cr_expect_neq(access(daemon->socket_path, F_OK), 0, "the socket is left");
    }
}

Test(program, a_second_one_leaves_the_first_alone) {
    TestDaemon *first = live_daemon("1s");
    Outcome second = RUN(DAEMON, "--socket", first->socket_path);
    cr_expect_eq(second.status, 1);
    EXPECT_CONTAINS(second.err, first->socket_path);
    EXPECT_NUMBER(ask(first, "status", "{}"), "daemon.pid", first->program->pid);
    test_daemon_stop(first);
}

Test(program, the_first_snapshot_waits_for_a_window_and_replies_keep_their_order) {
    TestDaemon *daemon = live_daemon("300ms");
    Connection *connection = connection_open(daemon->socket_path);
    connection_send(connection,
                    scratch_format("{\"id\":1,\"method\":\"snapshot\"}\n"
                                   "{\"id\":2,\"method\":\"process\",\"params\":{\"pid\":%d}}\n"
                                   "{\"id\":3,\"method\":\"status\"}\n",
                                   (int)getpid()));
    cr_expect_gt(number_at(connection_reply(connection), "result.window_s"), 0);
    json_t *process = next_result(connection);
    EXPECT_NUMBER(process, "ppid", getppid());
    cr_expect_gt(number_at(process, "memory_bytes"), 0);
    EXPECT_JSON(connection_reply(connection), "id", "3");
    EXPECT_TEXT(ask_refused(daemon, "process", "{'pid':2000000000}"), "code", "not_found");
    test_daemon_stop(daemon);
}

Test(program, a_subscription_gives_windows_that_join_up) {
    TestDaemon *daemon = live_daemon("100ms");
    Connection *connection = connection_open(daemon->socket_path);
    connection_send(connection,
                    "{\"id\":\"s\",\"method\":\"subscribe\",\"params\":{\"limit\":1}}\n");
    json_t *previous = next_result(connection);
    for (int joined = 0; joined < 5;) {
        json_t *reply = connection_reply(connection), *sample = value_at(reply, "result");
        EXPECT_TEXT(reply, "id", "s");
        double skipped = number_at(sample, "seq") - number_at(previous, "seq") - 1;
        cr_assert_geq(skipped, 0);
        joined += skipped == 0 && fabs(number_at(sample, "time") - number_at(previous, "time") -
                                       number_at(sample, "window_s")) < 0.005;
        previous = sample;
    }
    test_daemon_stop(daemon);
}

Test(program, every_spaces_a_subscription_out) {
    TestDaemon *daemon = live_daemon("100ms");
    Connection *by_ticks = connection_open(daemon->socket_path);
    Connection *by_time = connection_open(daemon->socket_path);
    connection_ask(by_ticks, "subscribe", "{'every':3,'limit':1}");
    connection_ask(by_time, "subscribe", "{'every':'500ms','limit':1}");
    double seq = number_at(next_result(by_ticks), "seq");
    cr_expect_geq(number_at(next_result(by_ticks), "seq"), seq + 3);
    double time_s = number_at(next_result(by_time), "time");
    cr_expect_gt(number_at(next_result(by_time), "time"), time_s + 0.35);
    test_daemon_stop(daemon);
}

Test(program, ticks_missed_while_it_was_stopped_are_counted_and_not_made_up) {
    TestDaemon *daemon = live_daemon("100ms");
    ask(daemon, "snapshot", "{'limit':1}");
    kill(daemon->program->pid, SIGSTOP);
    wait_sleep_s(1);
    kill(daemon->program->pid, SIGCONT);
    WAIT_UNTIL(number_at(ask(daemon, "status", "{}"), "daemon.missed_ticks") >= 5);
    json_t *status = ask(daemon, "status", "{}");
    cr_expect_leq(number_at(status, "seq") + number_at(status, "daemon.missed_ticks"),
                  number_at(status, "daemon.uptime_s") * 10 + 2);
    test_daemon_stop(daemon);
}

Test(program, a_bad_line_ends_a_replay_and_is_named) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_wait(mac, 3, (MacStep){});
    fputs("{\"awake_ns\":\"later\"}\n{}\n", mac->file);
    Outcome outcome = RUN(DAEMON, "--replay", mac_recording(mac), "--speed", "1000");
    cr_expect_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "line 6: awake_ns");
}

Test(program, a_replay_at_its_own_pace_does_not_wait_through_sleep) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){.after_s = 0.1, .asleep_s = 8 * 3600});
    mac_read(mac, (MacStep){.after_s = 3600});
    TestDaemon *daemon = test_daemon_start(ARGS(DAEMON, "--replay", mac_recording(mac)));
    EXPECT_NUMBER(ask(daemon, "snapshot", "{}"), "window_s", 0.1);
    EXPECT_JSON(ask(daemon, "status", "{}"), "replay.done", "false");
    test_daemon_stop(daemon);
}

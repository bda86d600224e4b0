#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/client/fixture.h"

TestSuite(record, .timeout = 300);

static TestDaemon *start_daemon() {
    return test_daemon_start(
        ARGS(GPUPROCD, "--socket", scratch_path("d.sock"), "--interval", "100ms"));
}

static Program *start_recording(const TestDaemon *daemon, const char *path) {
    return program_start(
        (Launch){.argv = ARGS(GPUPROCCTL, "--socket", daemon->socket_path, "record", "-o", path)});
}

static size_t lines_in(const char *path) {
    return access(path, F_OK) == 0 ? count_lines(scratch_read(path)) : 0;
}

/* Also asserts that it opens without a warning. */
static double seconds_in(const char *path) {
    Outcome outcome = RUN(GPUPROCCTL, "--replay", path, "summary", "--json");
    cr_assert_str_empty(outcome.err, "%s", outcome.err);
    return number_at(parse_json(outcome.out), "covered_s");
}

Test(record, a_private_file_of_the_length_asked_for) {
    const char *path = scratch_path("r.jsonl");
    Outcome outcome = CTL(start_daemon(), "record", "--output", path, "--duration", "500ms");
    EXPECT_STATUS(outcome, 0);
    cr_expect_geq(seconds_in(path), 0.3);
    struct stat file;
    cr_assert_eq(stat(path, &file), 0);
    cr_expect_eq(file.st_mode & 0777, 0600);
}

Test(record, nothing_is_overwritten_unasked_or_for_nothing) {
    const char *path = scratch_write("r.jsonl", "precious");
    Outcome no_daemon =
        RUN(GPUPROCCTL, "--socket", scratch_path("d.sock"), "record", "-o", path, "--force");
    EXPECT_STATUS(no_daemon, 3);
    TestDaemon *daemon = start_daemon();
    Outcome unasked = CTL(daemon, "record", "-o", path);
    EXPECT_STATUS(unasked, 1);
    EXPECT_CONTAINS(unasked.err, "--force");
    cr_expect_str_eq(scratch_read(path), "precious");
    Outcome forced = CTL(daemon, "record", "-o", path, "--force", "--duration", "100ms");
    EXPECT_STATUS(forced, 0);
    cr_expect_gt(seconds_in(path), 0);
}

Test(record, ctrl_c_leaves_a_file_that_opens) {
    const char *path = scratch_path("r.jsonl");
    Program *client = start_recording(start_daemon(), path);
    WAIT_UNTIL(lines_in(path) > 3);
    Outcome outcome = program_stop(client, SIGINT);
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(outcome.err, "saved");
    cr_expect_gt(seconds_in(path), 0);
}

Test(record, a_full_disk_leaves_a_file_that_opens) {
    Mac *mac = fixture_mac();
    for (int i = 0; i < 5000; i++)
        mac_read(mac, (MacStep){.gpu_j = 1});
    TestDaemon *daemon =
        test_daemon_start(ARGS(GPUPROCD, "--replay", mac_recording(mac), "--speed", "100"));
    Outcome outcome = run_shell(scratch_format(
        "ulimit -f 20 && \"$0\" --socket %s record -o r.jsonl", daemon->socket_path));
    EXPECT_STATUS(outcome, 1);
    EXPECT_CONTAINS(outcome.err, "cannot write r.jsonl");
    cr_expect_gt(seconds_in(scratch_path("r.jsonl")), 0);
}

Test(record, a_restart_goes_on_in_a_second_file) {
    const char *path = scratch_path("r.jsonl");
    const char *taken = scratch_write("r.jsonl.2", "precious");
    TestDaemon *daemon = start_daemon();
    Program *client = start_recording(daemon, path);
    WAIT_UNTIL(lines_in(path) > 3);
    test_daemon_stop(daemon);
    start_daemon();
    WAIT_UNTIL(lines_in(scratch_path("r.jsonl.3")) > 3);
    Outcome outcome = program_stop(client, SIGTERM);
    EXPECT_STATUS(outcome, 0);
    cr_expect_gt(seconds_in(path), 0);
    cr_expect_gt(seconds_in(scratch_path("r.jsonl.3")), 0);
    cr_expect_str_eq(scratch_read(taken), "precious");
}

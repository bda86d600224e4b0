#include <glob.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/client/fixture.h"

TestSuite(session, .timeout = 300);

/* With the private daemon's folder in the scratch folder. */
static Program *start(Args words) {
    return program_start(
        (Launch){.argv = args_join(ARGS(GPUPROCCTL), words),
                 .environment = ARGS(scratch_format("TMPDIR=%s", scratch_folder()))});
}

/* The first path in the scratch folder that matches, or nullptr. */
static const char *find(const char *pattern) {
    glob_t found;
    const char *path = glob(scratch_path(pattern), 0, nullptr, &found) == 0
                           ? scratch_format("%s", found.gl_pathv[0])
                           : nullptr;
    globfree(&found);
    return path;
}

Test(session, the_present_needs_no_daemon) {
    Outcome outcome =
        program_wait(start(ARGS("process", scratch_format("%d", getpid()), "--json")));
    EXPECT_STATUS(outcome, 0);
    EXPECT_NUMBER(parse_json(outcome.out), "ppid", getppid());
    EXPECT_CONTAINS(outcome.err, "private");
    cr_expect_eq(count_lines(outcome.err), 1, "%s", outcome.err);
    cr_expect_null(find("gpuproc-*"));
}

Test(session, the_past_and_a_named_socket_need_one) {
    Outcome past = program_wait(start(ARGS("summary")));
    EXPECT_STATUS(past, 3);
    EXPECT_CONTAINS(past.err, "gpuprocctl service install");
    Outcome average = program_wait(start(ARGS("get", "cpu_percent", "--over", "5s")));
    EXPECT_STATUS(average, 3);
    Outcome named = program_wait(start(ARGS("--socket", scratch_path("none"), "snapshot")));
    EXPECT_STATUS(named, 3);
    EXPECT_CONTAINS(named.err, scratch_path("none"));
}

Test(session, a_killed_client_leaves_no_daemon_and_no_folder) {
    Program *client = start(ARGS("watch", "--json", "--every", "100ms"));
    WAIT_UNTIL(count_lines(program_out(client)) > 0);
    struct stat folder;
    cr_assert_eq(stat(find("gpuproc-*"), &folder), 0);
    cr_expect_eq(folder.st_mode & 0777, 0700);
    Connection *connection = connection_open(find("gpuproc-*/d.sock"));
    pid_t pid =
        (pid_t)number_at(connection_request(connection, "status", nullptr), "result.daemon.pid");
    cr_expect_eq(getpgid(pid), pid);

    program_stop(client, SIGKILL);
    cr_expect_null(connection_line(connection));
    WAIT_UNTIL(!find("gpuproc-*"));
}

Test(session, a_replay_is_played_to_its_end_first) {
    const char *recording = mac_recording(fixture_mac());
    Outcome outcome = program_wait(start(ARGS("--replay", recording, "summary", "--json")));
    EXPECT_NUMBER(parse_json(outcome.out), "covered_s", 10);
    cr_expect_str_empty(outcome.err);
    cr_expect_null(find("gpuproc-*"));
    cr_expect_str_eq(
        run_shell(scratch_format("cat %s | \"$0\" get gpu_power_w --replay /dev/stdin", recording))
            .out,
        "20\n");
}

Test(session, watching_a_replay_ends_with_it) {
    Outcome outcome =
        program_wait(start(ARGS("watch", "--csv", "--metrics", "gpu_power_w", "--replay",
                                mac_recording(fixture_mac()), "--speed", "20")));
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(outcome.out, "1893456010,20\n");
}

Test(session, a_recordings_faults_are_passed_on_once) {
    const char *whole = scratch_read(mac_recording(fixture_mac()));
    const struct {
        const char *path;
        int status;
        const char *cause;
    } cases[] = {
        {scratch_path("absent.jsonl"), 1, "absent.jsonl"},
        {scratch_write("notes.txt", "hello\n"), 1, "notes.txt"},
        {scratch_write("broken.jsonl", scratch_format("%soops\n{}\n", whole)), 1, "13"},
        {scratch_write("torn.jsonl", scratch_format("%s{\"time\":18", whole)), 0, "torn.jsonl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = program_wait(start(ARGS("--replay", cases[i].path, "summary", "--json")));
        EXPECT_STATUS(outcome, cases[i].status);
        EXPECT_CONTAINS(outcome.err, cases[i].cause);
        cr_expect_eq(count_lines(outcome.err), 1, "%s", outcome.err);
        cr_expect_eq(*outcome.out == '\0', cases[i].status != 0);
    }
    Outcome speed = program_wait(start(ARGS("--replay", cases[3].path, "--speed", "x", "status")));
    EXPECT_STATUS(speed, 2);
    cr_expect_null(find("gpuproc-*"));
}

Test(session, watch_carries_on_across_a_restart) {
    Args argv = ARGS(GPUPROCD, "--socket", scratch_path("d.sock"), "--interval", "100ms");
    TestDaemon *daemon = test_daemon_start(argv);
    Program *client = start(ARGS("--socket", daemon->socket_path, "watch", "--json"));
    WAIT_UNTIL(count_lines(program_out(client)) > 0);
    test_daemon_stop(daemon);
    WAIT_UNTIL(strstr(program_err(client), "the daemon has gone"));
    size_t before = count_lines(program_out(client));
    test_daemon_start(argv);
    WAIT_UNTIL(count_lines(program_out(client)) > before);
    Outcome outcome = program_stop(client, SIGINT);
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(outcome.err, "the daemon is back");
}

Test(session, a_copy_finds_its_daemon_through_a_link) {
    Outcome outcome = run_shell(scratch_format(
        "mkdir 'a b' && cp \"$0\" " GPUPROCD " 'a b' && ln -s 'a b/gpuprocctl' link && "
        "./link --replay %s get gpu_power_w && rm 'a b/gpuprocd' && ./link snapshot",
        mac_recording(fixture_mac())));
    cr_expect_str_eq(outcome.out, "20\n");
    EXPECT_CONTAINS(outcome.err, "cannot find gpuprocd");
}

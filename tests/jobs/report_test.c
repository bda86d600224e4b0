/* What `run` reports of real processes, where it puts that, and what it does without its daemon. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/jobs/lab.h"

TestSuite(report, .timeout = 180);

/* Linux gives the time of reaped children in whole ticks. */
constexpr double ROUNDING_S = 0.04;

static json_t *report_of_script(const TestDaemon *daemon, const char *script) {
    Outcome outcome = CTL(daemon, "run", "--json", "--", "sh", "-c", script, ACTOR, GPUPROCCTL);
    REQUIRE(outcome.status == 0, "%s", outcome.err);
    return parse_json(outcome.err);
}

Test(report, short_lived_children_count) {
    json_t *report =
        report_of_script(live_daemon(), "for i in 1 2 3 4 5 6 7 8; do \"$0\" burn 0.03; done; :");
    cr_expect_geq(number_at(report, "totals.cpu_time_s"), 0.24 - ROUNDING_S);
}

Test(report, an_orphan_counts) {
    json_t *report =
        report_of_script(live_daemon(), "(\"$0\" burn 0.2 \"$1\" job mark burnt &) | cat");
    cr_expect_geq(number_at(report, "phases[0].cpu_time_s"), 0.2 - ROUNDING_S);
    EXPECT_TEXT(report, "phases[1].label", "burnt");
}

Test(report, a_peak_between_readings_counts) {
    json_t *report = report_of_script(live_daemon(), "\"$0\" grow 5e7; :");
    EXPECT_NEAR(report, "totals.resident_bytes_max", 1e8, 5e7);
}

Test(report, with_no_daemon_a_private_one_serves_the_command_and_its_marks) {
    const char *path = scratch_path("cost.json");
    Outcome outcome = RUN(GPUPROCCTL, "run", "--json", "-o", path, "--", "sh", "-c",
                          "\"$0\" job mark a && \"$0\" job mark a", GPUPROCCTL);
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    EXPECT_NUMBER(parse_json(scratch_read(path)), "phases[label=a].count", 2);
}

Test(report, a_run_inside_a_run_counts_in_both) {
    TestDaemon *daemon = live_daemon();
    json_t *outer = report_of_script(daemon, "\"$1\" run --job in -o /dev/null -- \"$0\" burn 0.2");
    double inner_s = number_at(ask(daemon, "job.get", "{'job':'in'}"), "totals.cpu_time_s");
    cr_expect_geq(inner_s, 0.1);
    cr_expect_geq(number_at(outer, "totals.cpu_time_s"), inner_s - ROUNDING_S);
}

Test(report, the_file_is_replaced_whole_while_the_command_runs) {
    const char *earlier = "{\"job\":\"earlier\"}";
    const char *path = scratch_write("cost.json", earlier);
    cr_assert(chmod(path, 0640) == 0 && link(path, scratch_path("held")) == 0 &&
              symlink(path, scratch_path("link")) == 0);
    Program *run = START_RUN(live_daemon(), "--json", "-o", scratch_path("link"), "--", "sh", "-c",
                             gate_script());
    WAIT_UNTIL(json_number_value(find_at(parse_json(scratch_read(path)), "wall_s")) > 0);
    EXPECT_JSON(parse_json(scratch_read(path)), "running", "true");
    EXPECT_NULL(parse_json(scratch_read(path)), "run.status");
    open_gate();
    Outcome outcome = program_wait(run);
    cr_expect(outcome.status == 0 && !outcome.err[0], "%s", outcome.err);
    EXPECT_NUMBER(parse_json(scratch_read(path)), "run.status", 0);
    cr_expect_str_eq(scratch_read(scratch_path("held")), earlier, "it was written in place");
    struct stat file;
    cr_expect(stat(path, &file) == 0 && (file.st_mode & 0777) == 0640);
    EXPECT_LACKS(RUN("ls", "-A", scratch_folder()).out, ".gpuproc-");
}

Test(report, stdout_can_take_it_after_the_commands_output) {
    Outcome outcome = CTL(live_daemon(), "run", "-o", "-", "--job", "j", "--", "echo", "first");
    EXPECT_CONTAINS(outcome.out, "first\nJob j: ");
    cr_expect_str_empty(outcome.err);
}

Test(report, a_file_that_cannot_be_written_is_refused_first_or_else_gives_way_to_stderr) {
    TestDaemon *daemon = live_daemon();
    const char *folder = scratch_path("out");
    const char *path = scratch_path("out/cost");
    Outcome early = CTL(daemon, "run", "-o", path, "--", "echo", "ran");
    cr_expect(early.status == 1 && !early.out[0]);
    EXPECT_CONTAINS(early.err, path);

    cr_assert_eq(mkdir(folder, 0700), 0);
    Outcome late = CTL(daemon, "run", "-o", path, "--", "mv", folder, scratch_path("moved"));
    cr_expect_eq(late.status, 0);
    EXPECT_CONTAINS(late.err, "cannot write");
    EXPECT_CONTAINS(late.err, "exit status 0");
}

static Outcome outlive_daemon(int signal_number, Args flags) {
    TestDaemon *daemon = live_daemon();
    const char *script =
        scratch_format("rm -f '%s'; %s; echo done", scratch_path("gate"), gate_script());
    Args arguments = args_join(flags, ARGS("--json", "--", "sh", "-c", script));
    Program *run = program_start((Launch){.argv = run_argv(daemon, arguments)});
    await_ready(run);
    kill(daemon->program->pid, signal_number);
    if (signal_number == SIGSTOP)
        WAIT_UNTIL(strchr(
            RUN("ps", "-o", "stat=", "-p", scratch_format("%d", daemon->program->pid)).out, 'T'));
    else
        program_wait(daemon->program);
    open_gate();
    Outcome outcome = program_wait(run);
    cr_expect_str_eq(outcome.out, "ready\ndone\n");
    return outcome;
}

Test(report, a_daemon_that_dies_fails_the_budgets_but_not_the_command) {
    Outcome outcome = outlive_daemon(SIGKILL, nullptr);
    cr_expect_eq(outcome.status, 0);
    EXPECT_TEXT(parse_json(outcome.err), "run.error", "the daemon went away");

    outcome = outlive_daemon(SIGTERM, ARGS("-b", "wall_s < 1h"));
    cr_expect_eq(outcome.status, 4);
    EXPECT_CONTAINS(text_at(parse_json(outcome.err), "budgets[0].reason"), "went away");
}

Test(report, a_daemon_that_hangs_is_given_up) {
    program_require("ps");
    Outcome outcome = outlive_daemon(SIGSTOP, nullptr);
    cr_expect_eq(outcome.status, 0);
    EXPECT_TEXT(parse_json(outcome.err), "run.error", "the daemon stopped answering");
}

Test(report, a_job_that_was_stopped_early_does_not_pass_for_the_whole_run) {
    json_t *report = report_of_script(live_daemon(), "\"$1\" job stop >/dev/null; :");
    EXPECT_CONTAINS(text_at(report, "run.error"), "stopped before");
}

Test(report, a_named_socket_with_no_daemon_runs_nothing) {
    Outcome outcome = RUN(GPUPROCCTL, "--socket", scratch_path("none"), "run", "echo", "ran");
    cr_expect(outcome.status == 3 && !outcome.out[0], "%s", outcome.err);
}

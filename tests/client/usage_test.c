#include <string.h>

#include "client/core/command.h"
#include "tests/client/fixture.h"

TestSuite(usage, .timeout = 300);

Test(usage, mistakes_are_named_before_any_daemon_is_sought) {
    static const char *const cases[][2] = {
        {"snapshop", "did you mean snapshot?"},
        {"summary --sinse 1h", "did you mean --since?"},
        {"summary --since yesterdy", "--since: \"yesterdy\" is not a duration or a time"},
        {"summary --since", "--since needs a value"},
        {"summary --by colour", "is not one of process, name, app"},
        {"summary --sort enrgy_j", "did you mean energy_j?"},
        {"summary --json --csv", "not both"},
        {"summary 1h", "does not expect \"1h\""},
        {"summary --since 2 hours", "did you mean --since '2 hours'?"},
        {"events --since 1d --until 2027-01-15 08:00", "did you mean --until '2027-01-15 08:00'?"},
        {"snapshot --limit -1", "--limit: \"-1\""},
        {"snapshot --pid 12,x", "\"x\" is not a pid"},
        {"snapshot --pid ''", "--pid: the value is empty"},
        {"snapshot --all=yes", "--all takes no value"},
        {"snapshot --speed 2", "--speed needs --replay"},
        {"get", "get needs METRIC"},
        {"get gpu_powr_w", "did you mean gpu_power_w?"},
        {"get threads", "needs --pid or --name"},
        {"get fan_rpm --pid 1", "takes no --pid"},
        {"get gpu_percent --over 0s", "is not a duration"},
        {"watch --metrics threads", "needs --pid"},
        {"process python", "\"python\" is not a pid"},
        {"record", "needs --output"},
        {"help histry", "did you mean history?"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Outcome outcome = run_shell(scratch_format("\"$0\" --socket none.sock %s", cases[i][0]));
        EXPECT_STATUS(outcome, 2);
        EXPECT_CONTAINS(outcome.err, cases[i][1]);
        cr_expect_str_empty(outcome.out);
    }
}

Test(usage, a_message_repeats_no_control_character) {
    Outcome outcome = RUN(GPUPROCCTL, "\033[2J");
    EXPECT_STATUS(outcome, 2);
    EXPECT_LACKS(outcome.err, "\033");
}

/* With --version a command line is checked in full, and nothing is run. */
static void check_examples(const Command *command) {
    for (const Example *example = command->examples; example && example->line; example++) {
        static const char program[] = "gpuprocctl ";
        if (strncmp(example->line, program, strlen(program)) != 0)
            continue;
        const char *words = example->line + strlen(program);
        int length = (int)strcspn(words, "|;&>");
        if (memchr(words, '\'', (size_t)length) || memchr(words, '(', (size_t)length))
            continue;
        Outcome outcome = run_shell(scratch_format("\"$0\" --version %.*s", length, words));
        cr_expect_str_eq(outcome.out, "gpuprocctl " GPUPROC_VERSION "\n", "%s: %s", example->line,
                         outcome.err);
    }
    for (const Command *const *sub = command->subcommands; sub && *sub; sub++)
        check_examples(*sub);
}

Test(usage, every_command_has_help_with_examples_that_parse) {
    Outcome overview = RUN(GPUPROCCTL, "--help");
    EXPECT_STATUS(overview, 0);
    cr_expect_leq(widest_line(overview.out), 80);
    for (const Command *const *command = commands; *command; command++) {
        EXPECT_CONTAINS(overview.out, scratch_format("\n  %s ", (*command)->name));
        Outcome help = RUN(GPUPROCCTL, (*command)->name, "--help");
        EXPECT_STATUS(help, 0);
        EXPECT_CONTAINS(help.out, "\nExamples\n  ");
        cr_expect_str_eq(RUN(GPUPROCCTL, "help", (*command)->name).out, help.out);
        EXPECT_LACKS(help.out, " \n");
        check_examples(*command);
    }
    EXPECT_CONTAINS(RUN(GPUPROCCTL, "help", "metric-names").out, "gpu_throttled_percent");
}

Test(usage, the_socket_comes_from_the_flag_then_the_environment) {
    cr_expect_str_eq(run_shell("GPUPROC_SOCKET=a \"$0\" socket-path").out, "a\n");
    cr_expect_str_eq(run_shell("GPUPROC_SOCKET=a \"$0\" --socket b socket-path").out, "b\n");
    EXPECT_CONTAINS(RUN(GPUPROCCTL, "socket-path").out, scratch_folder());
}

Test(usage, a_tilde_that_the_shell_left_means_home) {
    cr_expect_str_eq(run_shell("HOME=/h \"$0\" socket-path --socket=~/s").out, "/h/s\n");
    cr_expect_str_eq(run_shell("HOME=/h \"$0\" socket-path --socket=./~/s").out, "./~/s\n");
}

Test(usage, output_that_cannot_be_written_fails_the_command) {
    Outcome outcome = run_shell("\"$0\" socket-path 1</dev/null");
    EXPECT_STATUS(outcome, 1);
    EXPECT_CONTAINS(outcome.err, "cannot write the output");
}

Test(usage, the_metric_reference_has_not_drifted) {
    cr_expect(strcmp(RUN(BUILD_ROOT "/client/metrics-page").out,
                     scratch_read(SOURCE_ROOT "/docs/metrics.md")) == 0,
              "run: build/client/metrics-page > docs/metrics.md");
}

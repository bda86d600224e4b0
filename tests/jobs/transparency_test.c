/* A command must not be able to tell that `run` is there, and nor must its caller. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/jobs/lab.h"

TestSuite(transparency, .timeout = 180);

Test(transparency, input_output_arguments_and_status_pass_through) {
    Args command = ARGS("--job", "my job", "--", "sh", "-c",
                        "cat; echo \"$GPUPROC_JOB|$0|$1\"; echo own >&2; exit 7", "--json", "a b");
    Outcome outcome =
        program_run((Launch){.argv = run_argv(live_daemon(), command), .input = "one\r\ntwo "});
    cr_expect_eq(outcome.status, 7);
    cr_expect_str_eq(outcome.out, "one\r\ntwo my job|--json|a b\n");
    EXPECT_CONTAINS(outcome.err, "own\nJob my job: ");
}

Test(transparency, what_cannot_run_exits_as_in_a_shell) {
    TestDaemon *daemon = live_daemon();
    Outcome missing = CTL(daemon, "run", "--", scratch_path("missing"));
    cr_expect_eq(missing.status, 127);
    EXPECT_CONTAINS(missing.err, "cannot run");
    cr_expect_eq(CTL(daemon, "run", "--", scratch_write("text", "")).status, 126);
}

Test(transparency, descriptors_and_signal_settings_are_inherited_unchanged) {
    Args caller = ARGS("sh", "-c", "exec \"$@\" <&- 7</dev/null", "sh", ACTOR, "odd-signals");
    Args command = ARGS(ACTOR, "inheritance");
    Outcome direct = program_run((Launch){.argv = args_join(caller, command)});
    EXPECT_CONTAINS(direct.out, "holds 7");
    EXPECT_CONTAINS(direct.out, "ignores 1\n");
    Args runs[] = {run_argv(live_daemon(), ARGS("-o", scratch_path("cost"), "--")),
                   ARGS(GPUPROCCTL, "run", "--")};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        Outcome measured =
            program_run((Launch){.argv = args_join(caller, args_join(runs[i], command))});
        cr_expect_eq(measured.status, 0, "%s", measured.err);
        cr_expect_str_eq(measured.out, direct.out);
    }
}

Test(transparency, a_reader_sees_the_command_close_its_output) {
    const char *script = scratch_format("exec >&-; { %s; } >/dev/null", gate_script());
    Args pipeline = ARGS("sh", "-c", "\"$@\" | { cat; : >\"$0\"; }", scratch_path("gate"));
    Args run = run_argv(live_daemon(), ARGS("--", "sh", "-c", script));
    EXPECT_CONTAINS(program_run((Launch){.argv = args_join(pipeline, run)}).err, "exit status 0");
}

static void expect_output(const Program *program, const char *wanted) {
    WAIT_UNTIL(strlen(program_out(program)) >= strlen(wanted));
    cr_assert_str_eq(program_out(program), wanted);
}

Test(transparency, each_signal_arrives_once_and_a_fatal_one_ends_both) {
    Program *run = START_RUN(live_daemon(), "--json", "--", ACTOR, "signals");
    await_ready(run);
    kill(run->pid, SIGHUP);
    expect_output(run, "ready\nHUP\n");
    kill(-run->pid, SIGINT);
    expect_output(run, "ready\nHUP\nINT\n");
    kill(run->pid, SIGUSR1);
    expect_output(run, "ready\nHUP\nINT\nUSR\n");

    kill(run->pid, SIGTERM);
    siginfo_t end = {};
    cr_assert_eq(waitid(P_PID, (id_t)run->pid, &end, WEXITED | WNOWAIT), 0);
    cr_expect(end.si_code == CLD_KILLED && end.si_status == SIGTERM);
    json_t *report = parse_json(program_wait(run).err);
    EXPECT_NUMBER(report, "run.signal", SIGTERM);
    EXPECT_NULL(report, "run.error");
    cr_expect_neq(kill(-run->pid, 0), 0, "a process was left behind");
}

Test(transparency, a_command_that_is_paused_by_its_own_pid_goes_on) {
    const char *script = "(until ps -o stat= -p $$ | grep -q T; do sleep 0.02; done;"
                         " sleep 0.1; kill -CONT $$) & kill -STOP $$; exit 5";
    program_require("ps");
    Outcome outcome = CTL(live_daemon(), "run", "--json", "--", "sh", "-c", script);
    cr_expect_eq(outcome.status, 5);
    EXPECT_NULL(parse_json(outcome.err), "run.error");
}

typedef struct {
    int fd;
    char seen[16384];
    size_t count;
} Tty;

/* A shell with job control, on a terminal of its own. */
static void tty_open(Tty *tty, const char *script, Args command) {
    *tty = (Tty){.fd = posix_openpt(O_RDWR | O_NOCTTY)};
    cr_assert(tty->fd >= 0 && grantpt(tty->fd) == 0 && unlockpt(tty->fd) == 0);
    const char *name = ptsname(tty->fd);
    cr_assert(name);
    /* The sh of macOS has job control only when it is interactive. */
    Args argv = args_join(ARGS("/bin/sh", "-ic", script, "sh"), command);
    pid_t shell = fork();
    if (shell == 0) {
        setsid();
        int fd = open(name, O_RDWR);
        close(tty->fd);
        if (fd < 0 || ioctl(fd, TIOCSCTTY, 0) != 0)
            _exit(1);
        for (int standard = 0; standard <= STDERR_FILENO; standard++)
            dup2(fd, standard);
        unsetenv("ENV");
        signal(SIGINT, SIG_DFL);
        signal(SIGTSTP, SIG_DFL);
        execv(argv[0], (char *const *)argv);
        _exit(1);
    }
    scratch_own_group(shell);
    fcntl(tty->fd, F_SETFL, O_NONBLOCK);
}

static bool tty_shows(Tty *tty, const char *text) {
    ssize_t size = read(tty->fd, tty->seen + tty->count, sizeof tty->seen - 1 - tty->count);
    tty->count += size > 0 ? (size_t)size : 0;
    return strstr(tty->seen, text);
}

static void tty_type(const Tty *tty, const char *keys) {
    cr_assert_eq(write(tty->fd, keys, strlen(keys)), (ssize_t)strlen(keys));
}

Test(transparency, the_terminal_is_the_commands_with_ctrl_z_and_ctrl_c) {
    const char *command = "[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && echo ready;"
                          " while read -r line; do echo \"got $line.\"; done";
    Tty tty;
    tty_open(&tty,
             "set -m; trap : INT; \"$@\"; echo \"paused $?.\"; read -r line; fg; read -r line",
             run_argv(live_daemon(), ARGS("--", "sh", "-c", command)));
    WAIT_UNTIL(tty_shows(&tty, "ready"));
    tty_type(&tty, "one\n");
    WAIT_UNTIL(tty_shows(&tty, "got one."));
    tty_type(&tty, "\x1a");
    WAIT_UNTIL(tty_shows(&tty, scratch_format("paused %d.", 128 + SIGTSTP)));
    tty_type(&tty, "resume\ntwo\n");
    WAIT_UNTIL(tty_shows(&tty, "got two."));
    tty_type(&tty, "\x03");
    WAIT_UNTIL(tty_shows(&tty, "ended by signal 2"));
    EXPECT_LACKS(tty.seen, "only the start");
    close(tty.fd);
}

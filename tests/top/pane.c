#include "tests/top/pane.h"

#include <criterion/criterion.h>
#include <regex.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

/* macOS sets PENDIN whenever a terminal goes back to reading lines, so that bit is left out. */
static const char shell_script[] = "cd \"$1\" && shift\n"
                                   "modes() { stty -g | sed 's/lflag=20000*/lflag=/'; }\n"
                                   "ulimit -c 0\n"
                                   "echo the shell was here\n"
                                   "modes >before\n"
                                   "/bin/sh -c 'echo $$ >pid; exec env \"$@\"' sh \"$@\"\n"
                                   "while status=$?; do\n"
                                   "    modes >after\n"
                                   "    echo \"status=$status.\"\n"
                                   "    read -r line || exit\n"
                                   "    fg >/dev/null\n"
                                   "done\n";

static Outcome try_tmux(Pane pane, Args arguments) {
    Args tmux = ARGS("tmux", "-u", "-N", "-S", pane.socket_path);
    return program_run((Launch){.argv = args_join(tmux, arguments), .environment = ARGS("TMUX")});
}

const char *pane_tmux(Pane pane, Args arguments) {
    Outcome outcome = try_tmux(pane, arguments);
    REQUIRE(outcome.status == 0, "tmux %s: %s", arguments[0], outcome.err);
    return outcome.out;
}

Pane pane_open(const TestDaemon *daemon, PaneSetup setup) {
    program_require("tmux");
    Pane pane = {scratch_unique("tmux"), scratch_unique("pane")};
    mkdir(pane.folder, 0700);
    const char *locale = program_utf8_locale();
    /* In the foreground, so that it ends with the test. */
    program_start(
        (Launch){.argv = ARGS("tmux", "-u", "-f", "/dev/null", "-S", pane.socket_path, "-D"),
                 .environment = ARGS("TMUX", "ENV", "NO_COLOR", "TZ=UTC", locale)});
    WAIT_UNTIL(try_tmux(pane, ARGS("set-option", "-g", "status", "off")).status == 0);

    const char *program = GPUPROCCTL;
    /* The sh of macOS has job control only when it is interactive. */
    Args shell =
        ARGS("new-session", "-d", "-x", scratch_format("%d", setup.columns ? setup.columns : 80),
             "-y", scratch_format("%d", setup.lines ? setup.lines : 24), "/bin/sh", "-ic",
             shell_script, "sh", pane.folder, "TERM=screen-256color");
    Args top =
        args_join(ARGS(program, "top"), daemon ? ARGS("--socket", daemon->socket_path) : nullptr);
    pane_tmux(pane, args_join(args_join(shell, setup.environment), args_join(top, setup.flags)));
    return pane;
}

void pane_resize(Pane pane, int columns, int lines) {
    pane_tmux(pane, ARGS("resize-window", "-x", scratch_format("%d", columns), "-y",
                         scratch_format("%d", lines)));
}

static const char *read_note(Pane pane, const char *name) {
    return scratch_read(scratch_format("%s/%s", pane.folder, name));
}

void pane_signal(Pane pane, int signal_number) {
    pid_t pid = (pid_t)strtol(read_note(pane, "pid"), nullptr, 10);
    REQUIRE(pid > 1 && kill(pid, signal_number) == 0, "top is not running");
}

const char *pane_await(Pane pane, const char *pattern, bool wanted, const char *file, int line) {
    regex_t regex;
    REQUIRE(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) == 0, "bad pattern %s",
            pattern);
    const char *screen = "";
    for (double start_s = wait_clock_s();; wait_sleep_s(0.01)) {
        const char *before = screen;
        screen = pane_tmux(pane, ARGS("capture-pane", "-p"));
        if ((regexec(&regex, screen, 0, nullptr, 0) == 0) == wanted && strcmp(screen, before) == 0)
            break;
        if (wait_clock_s() - start_s > WAIT_LIMIT_S)
            scratch_fail(file, line, "%s /%s/:\n%s", wanted ? "no" : "still", pattern, screen);
    }
    regfree(&regex);
    return screen;
}

const char *pane_styled(Pane pane) {
    return pane_tmux(pane, ARGS("capture-pane", "-p", "-e"));
}

void pane_expect_restored(Pane pane, int status) {
    const char *screen = SEE(pane, scratch_format("status=%d\\.", status));
    EXPECT_CONTAINS(screen, "the shell was here");
    EXPECT_LACKS(screen, "q quit");
    cr_expect_str_eq(read_note(pane, "after"), read_note(pane, "before"));
    cr_expect_str_eq(pane_tmux(pane, ARGS("display-message", "-p",
                                          "#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}")),
                     "010\n");
}

void pane_quit(Pane pane) {
    PRESS(pane, "q");
    pane_expect_restored(pane, 0);
}

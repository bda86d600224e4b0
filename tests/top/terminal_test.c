/* top among terminals, signals and daemons that come and go. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/top/pane.h"

TestSuite(terminal, .timeout = 300);

static Mac *mac_with(Args names) {
    Mac *mac = mac_create();
    uint64_t clients[16];
    int count = 0;
    for (; names[count]; count++)
        clients[count] = mac_spawn(mac, 100 + count, names[count]);
    mac_baseline(mac);
    for (int second = 0; second < 60; second++) {
        for (int i = 0; i < count; i++)
            mac_use_gpu(mac, clients[i], 0.125);
        mac_read(mac, (MacStep){.gpu_j = 8, .gpu_busy = 0.5});
    }
    return mac;
}

static Pane open_plain(PaneSetup setup) {
    Pane pane = pane_open(mac_replay(mac_with(ARGS("python", "模型"))), setup);
    SEE(pane, "python");
    return pane;
}

static void expect_restored_after(int signal_number, int status) {
    Pane pane = open_plain((PaneSetup){});
    pane_signal(pane, signal_number);
    pane_expect_restored(pane, status);
}

Test(terminal, is_restored_after_ctrl_c) {
    Pane pane = open_plain((PaneSetup){});
    PRESS(pane, "C-c");
    pane_expect_restored(pane, 0);
}

Test(terminal, is_restored_after_sigterm) {
    expect_restored_after(SIGTERM, 128 + SIGTERM);
}

Test(terminal, is_restored_after_sighup) {
    expect_restored_after(SIGHUP, 128 + SIGHUP);
}

Test(terminal, is_restored_after_sigquit) {
    expect_restored_after(SIGQUIT, 128 + SIGQUIT);
}

Test(terminal, is_restored_while_stopped) {
    Pane pane = open_plain((PaneSetup){});
    PRESS(pane, "C-z");
    pane_expect_restored(pane, 128 + SIGTSTP);
    PRESS(pane, "Enter");
    SEE(pane, "python");
    PRESS(pane, "Left", "Left");
    SEE(pane, "1 s ago");
    pane_quit(pane);
}

Test(terminal, takes_arrows_in_either_keypad_mode) {
    Pane pane = open_plain((PaneSetup){});
    pane_tmux(pane, ARGS("send-keys", "-l", "\033[D\033OD"));
    SEE(pane, "1 s ago");
    pane_quit(pane);
}

Test(terminal, follows_its_size) {
    Pane pane = open_plain((PaneSetup){.environment = ARGS("COLUMNS=80", "LINES=24")});
    pane_resize(pane, 140, 40);
    SEE(pane, "^ 2m by 1 s");
    SEE(pane, "CPU W");
    pane_resize(pane, 60, 10);
    SEE(pane, "Needs 80x24, has 60x10");
    pane_resize(pane, 80, 24);
    SEE(pane, "^ {20}(█){60}$");
    pane_resize(pane, 2, 1);
    MISS(pane, "GPU");
    pane_resize(pane, 80, 24);
    SEE(pane, "python");
    pane_quit(pane);
}

Test(terminal, colours_leave_the_background_alone) {
    Pane pane = open_plain((PaneSetup){});
    const char *styled = pane_styled(pane);
    EXPECT_CONTAINS(styled, "38;5;");
    EXPECT_LACKS(styled, "48;5;");
    EXPECT_LACKS(styled, "[40m");
    pane_quit(pane);
}

Test(terminal, obeys_no_color) {
    Pane pane = open_plain((PaneSetup){.environment = ARGS("NO_COLOR=1")});
    PRESS(pane, "Left", "Left");
    SEE(pane, "^ {20}(█){58}│█$");
    const char *styled = pane_styled(pane);
    for (int colour = 30; colour <= 38; colour++)
        EXPECT_LACKS(styled, scratch_format("[%d", colour));
    pane_quit(pane);
}

Test(terminal, is_ascii_without_utf8) {
    Pane pane = open_plain((PaneSetup){.environment = ARGS("LC_ALL=C")});
    SEE(pane, "^ {20}#{60}$");
    SEE(pane, " 101 \\?\\? +12.5%");
    const char *const keys[][2] = {{"Left", " ago"}, {"a", "SHARE"}, {"?", "Zoom in"}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        PRESS(pane, keys[i][0]);
        const char *screen = SEE(pane, keys[i][1]);
        for (const char *at = screen; *at; at++)
            REQUIRE(!(*at & 0x80), "%s", screen);
    }
    PRESS(pane, "Enter");
    pane_quit(pane);
}

Test(terminal, names_stay_text_and_in_their_column) {
    Args names = ARGS("plain", "模型模型", "模型模型模型模型模型模型模型模型", "cafe\xcc\x81",
                      "\033[2J\033]2;owned\a", "a\r\nb\t%s%n",
                      "\xc2\x9b"
                      "31m");
    Pane pane = pane_open(mac_replay(mac_with(names)), (PaneSetup){});
    SEE(pane, "^ {5}100 plain {17}12.5% ");
    SEE(pane, "^ {5}101 模型模型 {14}12.5% ");
    SEE(pane, "^ {5}102 模型模型模型模型模型… 12.5% ");
    SEE(pane, "^ {5}103 cafe\xcc\x81 {18}12.5% ");
    SEE(pane, "^ {5}104 \\?\\[2J\\?]2;owned\\? +12.5% ");
    SEE(pane, "^ {5}105 a\\?\\?b\\?%s%n +12.5% ");
    SEE(pane, "^ {5}106 \\?31m +12.5% ");
    EXPECT_LACKS(pane_tmux(pane, ARGS("display-message", "-p", "#{pane_title}")), "owned");
    pane_quit(pane);
}

Test(terminal, survives_any_keys_at_any_size) {
    static const char *const keys[] = {
        "Left", "Right", "H",        "L",      "Home",  "End", "Space", "+",      "-",
        "Up",   "Down",  "PageDown", "PageUp", "Enter", "s",   "S",     "/",      "a",
        "i",    "?",     "Escape",   "BSpace", "模",    "C-l", "C-u",   "M-Left", "F5",
    };
    const char *demo = SOURCE_ROOT "/demo/training.jsonl";
    Pane pane = pane_open(nullptr, (PaneSetup){.flags = ARGS("--replay", demo)});
    SEE(pane, "train.py");
    Dice dice = {11};
    for (int round = 0; round < 12; round++) {
        const char *presses[42] = {"send-keys", "--"};
        for (size_t i = 2; i + 1 < COUNT_OF(presses); i++)
            presses[i] = keys[dice_below(&dice, COUNT_OF(keys))];
        pane_resize(pane, 80 + (int)dice_below(&dice, 160), 24 + (int)dice_below(&dice, 50));
        /* Whatever mode that leaves it in, this ends in a filter that tells the rounds apart. */
        pane_tmux(pane, presses);
        PRESS(pane, "Escape", "Escape", "/", "C-u", scratch_format("round%d", round));
        SEE(pane, scratch_format("Filter: round%d ", round));
        PRESS(pane, "C-u", "Enter");
    }
    pane_quit(pane);
}

Test(terminal, an_unknown_terminal_is_taken_for_xterm) {
    pane_quit(open_plain((PaneSetup){.environment = ARGS("TERM=newer-than-terminfo")}));
}

Test(terminal, a_dumb_terminal_and_a_pipe_are_refused) {
    TestDaemon *daemon = mac_replay(mac_with(ARGS("python")));
    Outcome piped = CTL(daemon, "top");
    cr_expect_eq(piped.status, 2);
    EXPECT_CONTAINS(piped.err, "needs a terminal");
    EXPECT_CONTAINS(CTL(daemon, "top", "--sort", "energy_j").err, "needs --by app");
    Pane pane = pane_open(daemon, (PaneSetup){.environment = ARGS("TERM=dumb")});
    pane_expect_restored(pane, 1);
    SEE(pane, "TERM is dumb");
}

Test(terminal, carries_on_across_a_restart) {
    TestDaemon *first = mac_replay(mac_with(ARGS("before")));
    Pane pane = pane_open(first, (PaneSetup){});
    SEE(pane, "before");
    PRESS(pane, "Left");
    program_stop(first->program, SIGKILL);
    const char *screen = SEE(pane, "The daemon has gone");
    EXPECT_LACKS(screen, "before");
    EXPECT_LACKS(screen, "50.0%");

    const char *program = GPUPROCD;
    TestDaemon *second =
        test_daemon_start(ARGS(program, "--socket", first->socket_path, "--replay",
                               mac_recording(mac_with(ARGS("after"))), "--speed", "max"));
    screen = SEE(pane, " 100 after +12.5%");
    EXPECT_CONTAINS(screen, "daemon restarted");
    EXPECT_LACKS(screen, "before");
    test_daemon_stop(second);
    SEE(pane, "The daemon has gone");
    pane_quit(pane);
}

Test(terminal, shows_this_machine_until_the_daemon_falls_silent) {
    const char *program = GPUPROCD;
    TestDaemon *daemon = test_daemon_start(ARGS(program, "--interval", "250ms", "--scope", "all"));
    const char *pid = scratch_format("%d", (int)daemon->program->pid);
    Pane pane = pane_open(daemon, (PaneSetup){.flags = ARGS("--pid", pid)});
    const char *screen = SEE(pane, scratch_format(" %s gpuprocd ", pid));
    EXPECT_CONTAINS(screen, "live");
    EXPECT_LACKS(screen, "SIMULATED");
    kill(daemon->program->pid, SIGSTOP);
    EXPECT_LACKS(SEE(pane, "stopped sending samples"), "gpuprocd");
    kill(daemon->program->pid, SIGCONT);
    SEE(pane, " gpuprocd ");
    pane_quit(pane);
}

/* `gpuprocctl top` in a real terminal: a tmux of this test's own. */
#pragma once

#include "tests/support/support.h"

typedef struct {
    const char *socket_path;
    const char *folder; /* where its shell keeps notes */
} Pane;

typedef struct {
    int columns, lines; /* 80x24 if left out */
    Args environment;   /* "NAME=value". The default is UTC, UTF-8 and 256 colours */
    Args flags;
} PaneSetup;

/* Skips the test without tmux. */
Pane pane_open(const TestDaemon *daemon, PaneSetup setup);

#define PRESS(pane, ...) pane_tmux(pane, ARGS("send-keys", "--", __VA_ARGS__))
const char *pane_tmux(Pane pane, Args arguments);
void pane_resize(Pane pane, int columns, int lines);
void pane_signal(Pane pane, int signal_number);

/* Waits until the whole screen is drawn, and matches the extended regular expression or does not.
 * Returns the screen. */
#define SEE(pane, pattern) pane_await(pane, pattern, true, __FILE__, __LINE__)
#define MISS(pane, pattern) pane_await(pane, pattern, false, __FILE__, __LINE__)
const char *pane_await(Pane pane, const char *pattern, bool wanted, const char *file, int line);
/* The screen with its escape sequences. */
const char *pane_styled(Pane pane);

/* Waits for the shell to get `status`, and asserts that the terminal is as it was. If top was only
 * stopped, Enter brings it back. */
void pane_expect_restored(Pane pane, int status);
void pane_quit(Pane pane);

/* Makes `run` transparent to signals: the command gets each one once, and this program stops and
 * dies as the command does.
 *
 * A signal for the whole process group, such as Ctrl-C, reaches the command by itself, while one
 * for this pid alone must be passed on. Neither system tells the two apart, so a witness process in
 * the group notes which signals it got too. */
#pragma once

#include "client/jobs/child.h"

typedef struct {
    const Child *child;
    int wake_fd; /* readable when relay_attend has something to do */
    pid_t witness;
    int witness_fd;
    bool stop_asked;
} Relay;

/* Call relay_finish whatever this returns. */
bool relay_start(Relay *relay, const Child *child, Problem *problem);
/* Returns whether the command has ended. */
bool relay_attend(Relay *relay);
/* Signals act on this program again. */
void relay_finish(Relay *relay);

/* Ends this program by the signal, so that a shell stops its loop after Ctrl-C. */
void relay_die(int signal_number);

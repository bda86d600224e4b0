/* The whole daemon, apart from `main`, so that tests can run it on a simulated Mac. */
#pragma once

#include <uv.h>

#include "common/problem.h"

typedef struct Daemon Daemon;

/* Starts on `loop`, which runs out after SIGTERM or daemon_stop. nullptr if there is nothing to run
 * (--help, a bad flag), with the cause printed and `*exit_status` set. */
Daemon *daemon_start(uv_loop_t *loop, int argc, char **argv, bool simulated, int *exit_status);
void daemon_stop(Daemon *daemon);
/* After the loop has run out. Returns the exit status. */
int daemon_destroy(Daemon *daemon);

/* Looks at the source's clock now, without waiting for a timer. For clocks that tests move. */
void daemon_check_clock(Daemon *daemon);
/* How many of the source's threads are reading. */
int daemon_reads_under_way(const Daemon *daemon);

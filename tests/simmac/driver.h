/* A gpuprocd on a simulated Mac, for tests. The rules of tests/support/support.h apply.
 *
 *     SimDaemon *sim = sim_start(sim_machine(nullptr), nullptr);
 *     sim_tick(sim, 3);
 *     sim_do(sim, "{'block':'IOReportCreateSamples:pmgr'}");
 *     json_t *snapshot = ask(sim->daemon, "snapshot", "{}"); */
#pragma once

#include <stdio.h>

#include "tests/support/test_daemon.h"

typedef struct {
    TestDaemon *daemon;
    FILE *commands, *replies;
} SimDaemon;

/* A laptop on mains whose counters grow steadily with the clock, from an uptime of 1000 s:
 *
 *     pid 700 python3 train.py, app 70 "Terminal" (pid 690): GPU 50%, 9 W; CPU 100%, 2 W
 *     pid 400 WindowServer, another user's, app 40:          GPU 10%, 1 W
 *     GPU 60% active at 1000 MHz, 10 W, 55 C; CPU 4 W, 65 C; the whole machine 20 W; battery 80%
 *
 * Its accelerator has the id 4294968000, and its two clients 4294970001 and 4294970002.
 * `start` is nullptr or a command, as for sim_do, that takes effect before the daemon starts. */
json_t *sim_machine(const char *start);

/* Returns once the baseline has been read. `flags` may be nullptr. */
SimDaemon *sim_start(const json_t *machine, Args flags);

/* Sends a command of docs/simulator.md, written with ' for ", and returns its reply once the daemon
 * has caught up or is blocked. Fails the test if the command is refused. */
[[gnu::format(printf, 2, 3)]]
json_t *sim_do(SimDaemon *sim, const char *format, ...);
json_t *sim_send(SimDaemon *sim, const json_t *command);
/* Moves the clock by a second, so many times. */
json_t *sim_tick(SimDaemon *sim, int seconds);
/* How often the call has been made; if it is narrowed, since it was first named. */
double sim_uses(SimDaemon *sim, const char *call);

/* Deadlines, pauses and Ctrl-C. */
#pragma once

#include <stdint.h>

constexpr int64_t NO_DEADLINE = INT64_MAX;

/* On a clock that cannot be set. A deadline is this plus a wait. */
int64_t waiting_now_ms();
/* Ends early at any signal. */
void waiting_pause(int duration_ms);

/* From now on SIGINT, SIGTERM and SIGHUP end each wait, and not the program. One that is being
 * ignored, as under nohup, stays so. */
void waiting_catch_interrupts();
/* The signal that came, or 0. */
int waiting_interrupted();

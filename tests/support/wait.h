/* Waiting on a condition, for long enough that a loaded machine passes. */
#pragma once

constexpr int WAIT_LIMIT_S = 60;

#define WAIT_UNTIL(condition) WAIT_UNTIL_WITHIN(WAIT_LIMIT_S, condition)
#define WAIT_UNTIL_WITHIN(limit_s, condition) \
    for (double wait_start_s = wait_clock_s(); !(condition);) \
    wait_pause(wait_start_s, (limit_s), #condition, __FILE__, __LINE__)

double wait_clock_s();
void wait_sleep_s(double seconds);
/* Sleeps briefly, or fails the test if `limit_s` has passed. */
void wait_pause(double start_s, double limit_s, const char *what, const char *file, int line);

#include "tests/support/wait.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <math.h>
#include <time.h>

double wait_clock_s() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void wait_sleep_s(double seconds) {
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void wait_pause(double start_s, double limit_s, const char *what, const char *file, int line) {
    double waited_s = wait_clock_s() - start_s;
    if (waited_s > limit_s)
        cr_assert_fail("%s:%d: waited %g s for: %s", file, line, limit_s, what);
    wait_sleep_s(fmin(0.001 + waited_s / 10, 0.05));
}

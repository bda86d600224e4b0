/* The clocks. Reading one is no kernel call, and cannot fail. */
#include <mach/mach_time.h>
#include <sys/time.h>
#include <time.h>

#include "common/units.h"
#include "tests/simmac/mac/machine.h"

kern_return_t mach_timebase_info(mach_timebase_info_t info) {
    *info = (mach_timebase_info_data_t){.numer = 125, .denom = 3};
    return KERN_SUCCESS;
}

uint64_t mach_absolute_time() {
    KERNEL_LOCKED;
    return ticks_from_ns(simulated_mac.awake_ns);
}

uint64_t mach_continuous_time() {
    KERNEL_LOCKED;
    return ticks_from_ns(simulated_mac.awake_ns) + ticks_from_ns(simulated_mac.asleep_ns);
}

static uint64_t wall_us() {
    KERNEL_LOCKED;
    return (uint64_t)machine_wall_ns() / 1000;
}

uint64_t clock_gettime_nsec_np(clockid_t clock_id) {
    switch ((int)clock_id) {
    case CLOCK_REALTIME:
        return wall_us() * 1000;
    case CLOCK_UPTIME_RAW:
        return ns_from_ticks(mach_absolute_time());
    case CLOCK_MONOTONIC_RAW:
        return ns_from_ticks(mach_continuous_time());
    case CLOCK_MONOTONIC:
        return ns_from_ticks(mach_continuous_time()) / 1000 * 1000;
    default:
        misuse("clock %d is not simulated", (int)clock_id);
    }
}

int clock_gettime(clockid_t clock_id, struct timespec *now) {
    uint64_t ns = clock_gettime_nsec_np(clock_id);
    *now = (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
    return 0;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    uint64_t us = wall_us();
    *now = (struct timeval){(time_t)(us / 1000000), (suseconds_t)(us % 1000000)};
    return 0;
}

/* Nobody else need move the clock, so the sleeper does, and does not wait. */
int nanosleep(const struct timespec *span, struct timespec *left) {
    KERNEL_LOCKED;
    simulated_mac.awake_ns += (uint64_t)span->tv_sec * NS_PER_S + (uint64_t)span->tv_nsec;
    return 0;
}

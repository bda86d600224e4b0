#pragma once

#include <stdint.h>

constexpr uint64_t NS_PER_MS = 1'000'000;
constexpr uint64_t NS_PER_S = 1'000'000'000;

/* Past the year 5000, so a later Unix time is one in milliseconds. */
constexpr double LATEST_TIME_S = 1e11;

/* Nanoseconds to seconds, and nanojoules to joules. */
static inline double from_nano(uint64_t nano) {
    return (double)nano / 1e9;
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

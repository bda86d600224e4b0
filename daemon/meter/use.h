/* The amounts that the history and jobs keep for each process. */
#pragma once

#include <stdint.h>

typedef enum {
    USE_CPU_NS,
    USE_CPU_NJ,
    USE_GPU_NS,
    USE_GPU_NJ,
    USE_ANE_NJ, /* of apps only */
    USE_COUNT,
} Use;

/* A bit for each Use. */
typedef unsigned UseSet;

#define USE_SET_CPU (use_set_of(USE_CPU_NS) | use_set_of(USE_CPU_NJ))

static inline UseSet use_set_of(int use) {
    return 1U << use;
}

static inline bool use_set_has(UseSet set, int use) {
    return set & use_set_of(use);
}

static inline bool uses_any(const uint64_t uses[USE_COUNT]) {
    uint64_t any = 0;
    for (int use = 0; use < USE_COUNT; use++)
        any |= uses[use];
    return any != 0;
}

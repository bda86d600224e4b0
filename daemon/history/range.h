/* Adds up a range of the history. */
#pragma once

#include "daemon/history/history.h"

/* The leaves that end after one moment and by another. Both are nullptr if there is none. */
typedef struct {
    const Bucket *first, *last;
} Range;

Range range_select(const History *history, int64_t since_elapsed_ns, int64_t until_elapsed_ns);
uint64_t range_awake_ns(Range range);

/* One process, or one app's remainder, over a range. */
typedef struct {
    uint64_t uses[USE_COUNT];
    uint32_t gpu_peak;
    int32_t sizes[SIZE_COUNT]; /* as in an Entry */
    bool present, gauged, active;
} Account;

typedef struct {
    SystemUse system;
    Account *accounts; /* in the roster's order; the caller frees it */
    uint64_t other[USE_COUNT];
} RangeSum;

void range_sum(const History *history, Range range, RangeSum *sum);
void range_sum_system(const History *history, Range range, SystemUse *system);

/* The battery's charge as the range began and as it ended. False if either is unknown. */
bool range_battery(const History *history, Range range, double *from_percent, double *to_percent);

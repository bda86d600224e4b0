/* When to look again for something that was not found. The first retry is at the next read. After
 * that the wait is as long as the failure has lasted, so what a Mac lacks costs next to nothing. */
#pragma once

#include "common/units.h"

constexpr uint64_t RETRY_LONGEST_FOR_LOST_NS = 60 * NS_PER_S;
constexpr uint64_t RETRY_LONGEST_FOR_ABSENT_NS = 3600 * NS_PER_S;

/* A zeroed one is due. */
typedef struct {
    bool has_worked;
    bool failing;
    uint64_t failing_since_ns;
    uint64_t due_ns;
} Retry;

static inline bool retry_due(const Retry *retry, uint64_t now_ns) {
    return now_ns >= retry->due_ns;
}

/* Notes how an attempt went, and returns `succeeded`. */
static inline bool retry_note(Retry *retry, bool succeeded, uint64_t now_ns) {
    if (succeeded) {
        *retry = (Retry){.has_worked = true};
        return true;
    }
    if (!retry->failing)
        retry->failing_since_ns = now_ns;
    retry->failing = true;
    uint64_t most_ns = retry->has_worked ? RETRY_LONGEST_FOR_LOST_NS : RETRY_LONGEST_FOR_ABSENT_NS;
    retry->due_ns = now_ns + min_u64(now_ns - retry->failing_since_ns, most_ns);
    return false;
}

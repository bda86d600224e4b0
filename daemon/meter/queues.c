#include "daemon/meter/queues.h"

#include "common/units.h"
#include "daemon/source/reading.h"

/* Time is credited when a command buffer completes, so a queue can gain more than the span. */
constexpr uint64_t LONGEST_BUFFER_NS = 30 * NS_PER_S;

/* Growth is least where the old queues that find a partner held the most: a heaviest common
 * subsequence, in which a queue pairs with any that is no smaller. */
static uint64_t most_paired_ns(const uint64_t *before_ns, size_t before_count,
                               const uint64_t *now_ns, size_t now_count) {
    uint64_t *best = alloc_zeroed(now_count + 1, sizeof *best);
    for (size_t i = 0; i < before_count; i++) {
        uint64_t without_either = 0;
        for (size_t j = 0; j < now_count; j++) {
            uint64_t paired = now_ns[j] >= before_ns[i] ? without_either + before_ns[i] : 0;
            without_either = best[j + 1];
            best[j + 1] = max_u64(paired, max_u64(best[j], best[j + 1]));
        }
    }
    uint64_t most = best[now_count];
    free(best);
    return most;
}

uint64_t queues_growth_ns(const uint64_t *before_ns, size_t before_count, const uint64_t *now_ns,
                          size_t now_count, uint64_t span_ns) {
    uint64_t sum_ns = 0;
    for (size_t i = 0; i < now_count; i++)
        sum_ns += now_ns[i];

    size_t kept = 0;
    uint64_t paired_ns = 0;
    while (kept < before_count && kept < now_count && now_ns[kept] >= before_ns[kept])
        paired_ns += before_ns[kept++];
    if (kept == before_count && kept == now_count)
        return sum_ns - paired_ns;
    if (kept < before_count)
        paired_ns = most_paired_ns(before_ns, before_count, now_ns, now_count);

    uint64_t growth_ns = sum_ns - paired_ns;
    return growth_ns > now_count * span_ns + LONGEST_BUFFER_NS ? UNREAD : growth_ns;
}

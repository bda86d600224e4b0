/* How often the dear sources are read. */
#include <math.h>

#include "common/units.h"
#include "daemon/sampler/cadence.h"
#include "tests/daemon/fixtures.h"

TestSuite(cadence, .timeout = SUITE_TIMEOUT_S);

typedef struct {
    int count;
    double longest_gap_s;
} Reads;

/* Over ten minutes of ticks that come up to 5 ms late. */
static Reads reads_of(unsigned want, uint64_t interval_ms, bool watched) {
    Cadence cadence = {};
    Dice dice = {interval_ms};
    Reads reads = {};
    uint64_t last_ms = 0;
    for (uint64_t ms = 0; ms < 600000; ms += interval_ms) {
        Clocks now = {.elapsed_ns = (ms + dice_below(&dice, 5)) * NS_PER_MS};
        if (cadence_tick(&cadence, &now, interval_ms * NS_PER_MS, watched) & want) {
            reads.count++;
            reads.longest_gap_s = fmax(reads.longest_gap_s, (double)(ms - last_ms) / 1000);
            last_ms = ms;
        }
    }
    return reads;
}

Test(cadence, unwatched_sensors_are_read_seldom_but_at_least_every_ten_seconds) {
    const uint64_t intervals_ms[] = {100, 1000, 3000, 4000, 6000, 7000, 10000};
    for (size_t i = 0; i < COUNT_OF(intervals_ms); i++) {
        Reads reads = reads_of(WANT_SENSORS, intervals_ms[i], false);
        cr_expect(reads.longest_gap_s <= 10 && reads.count <= 121,
                  "every %d ms: %d reads, up to %g s apart", (int)intervals_ms[i], reads.count,
                  reads.longest_gap_s);
    }
}

Test(cadence, watched_sensors_are_read_each_second_and_all_apps_each_minute) {
    cr_expect_eq(reads_of(WANT_SENSORS, 1000, true).count, 600);
    cr_expect_eq(reads_of(WANT_ALL_APPS, 1000, true).count, 10);
    cr_expect_eq(reads_of(WANT_USAGE, 100, false).count, 6000);
}

Test(cadence, everything_is_read_after_sleep) {
    Cadence cadence = {};
    Clocks now = {};
    for (int tick = 0; tick < 4; tick++, now.elapsed_ns += NS_PER_S)
        cadence_tick(&cadence, &now, NS_PER_S, false);
    now.elapsed_ns += 3600 * NS_PER_S;
    cr_expect_eq(cadence_tick(&cadence, &now, NS_PER_S, false), WANT_FAST | WANT_SLOW);
}

#include "daemon/sampler/cadence.h"

#include "common/units.h"

constexpr uint64_t WATCHED_SENSORS_NS = NS_PER_S;
constexpr uint64_t UNWATCHED_SENSORS_NS = 10 * NS_PER_S;
constexpr uint64_t ALL_APPS_NS = 60 * NS_PER_S;

/* On the clock that counts sleep, so that nothing from before a sleep stands after it. */
static bool take_turn(uint64_t *last_ns, uint64_t now_ns, uint64_t period_ns, uint64_t interval_ns,
                      bool forced) {
    /* Due if the next tick would be too late, by more than the ticks' jitter. */
    uint64_t jitter_ns = min_u64(interval_ns / 2, 250 * NS_PER_MS);
    if (!forced && now_ns - *last_ns + interval_ns < period_ns + jitter_ns)
        return false;
    *last_ns = now_ns;
    return true;
}

unsigned cadence_tick(Cadence *cadence, const Clocks *now, uint64_t interval_ns, bool watched) {
    unsigned wants = WANT_FAST;
    /* A rate takes two reads, and the first sample should have one. */
    if (take_turn(&cadence->sensors_elapsed_ns, now->elapsed_ns,
                  watched ? WATCHED_SENSORS_NS : UNWATCHED_SENSORS_NS, interval_ns,
                  cadence->ticks < 2))
        wants |= WANT_SENSORS;
    if (take_turn(&cadence->all_apps_elapsed_ns, now->elapsed_ns, ALL_APPS_NS, interval_ns,
                  cadence->ticks == 0))
        wants |= WANT_ALL_APPS;
    cadence->ticks++;
    return wants;
}

#include "daemon/meter/rail.h"

#include <math.h>

#include "common/units.h"

constexpr uint64_t SILENCE_NS = 15 * NS_PER_S;
/* A batch can come in two parts, and the second alone would be a spike. */
constexpr uint64_t SHORTEST_SPAN_NS = 50 * NS_PER_MS;
/* The driver is asked a little after the reading's clocks are taken. */
constexpr uint64_t STAMP_LEAD_NS = NS_PER_S;

static uint64_t trusted_stamp_ns(RailMeter *rail, RailReading read, uint64_t read_ns, bool live) {
    if (read.at_ns == 0 || read.at_ns == UNREAD || read.at_ns > read_ns + STAMP_LEAD_NS)
        return UNREAD;
    if (!rail->has_baseline || read.at_ns > rail->seen.at_ns || rail->seen.at_ns == UNREAD)
        rail->moves_without_stamp = 0;
    else if (read.nj != rail->seen.nj)
        rail->moves_without_stamp++;
    /* Once may be the rest of a batch; twice is a stamp that is stuck. */
    return rail->moves_without_stamp >= (live ? 1 : 2) ? UNREAD : read.at_ns;
}

static void take_baseline(RailMeter *rail, uint64_t nj, uint64_t stamp_ns, uint64_t read_ns,
                          uint64_t booked_ns) {
    rail->has_baseline = true;
    rail->nj = nj;
    rail->stamp_ns = stamp_ns;
    rail->read_ns = read_ns;
    rail->booked_ns = booked_ns;
}

/* A first move after a standstill began before the baseline, and only a stamp that stood still too
 * can tell when. */
static bool thaws(const RailMeter *rail, uint64_t nj, bool stamped) {
    return !rail->ever_published && rail->stood_still && nj != rail->nj &&
           (!stamped || rail->stamp_ran_on);
}

Amount rail_read(RailMeter *rail, RailReading read, uint64_t read_ns, uint64_t now_ns,
                 RailHabits habits, bool *restarted) {
    uint64_t stamp_ns = trusted_stamp_ns(rail, read, read_ns, habits.live);
    rail->seen = read;
    /* Booking a live rail at the reading keeps its energy in step with the GPU time beside it. */
    bool current = habits.live && (stamp_ns == UNREAD || stamp_ns + SHORTEST_SPAN_NS > read_ns);
    uint64_t until_ns = min_u64(current || stamp_ns == UNREAD ? read_ns : stamp_ns, now_ns);
    /* Both ends of a span must be on one footing: the driver's stamps, or else our reads. */
    bool stamped = stamp_ns != UNREAD && rail->stamp_ns != UNREAD;

    bool span_unknown = thaws(rail, read.nj, stamped);
    *restarted = !rail->has_baseline || read.nj < rail->nj || span_unknown;
    if (*restarted) {
        rail->ever_published |= span_unknown;
        rail->has_power = false;
        rail->window_nj = rail->window_span_ns = 0;
        take_baseline(rail, read.nj, stamp_ns, read_ns, max_u64(until_ns, rail->booked_ns));
        return (Amount){};
    }

    uint64_t start_ns = stamped ? rail->stamp_ns : rail->read_ns;
    uint64_t end_ns = stamped ? stamp_ns : read_ns;
    bool frozen = read.nj == rail->nj && !habits.may_idle;
    bool too_short = end_ns < start_ns + (current ? 1 : SHORTEST_SPAN_NS);
    rail->stood_still |= frozen && read_ns > rail->read_ns;
    rail->stamp_ran_on |= frozen && stamped && !too_short;
    if (frozen || too_short) /* the next publication carries it */
        return (Amount){};

    /* After a stamp that proved wrong, the energy is known to be younger than the last read. */
    uint64_t from_ns = rail->ever_published || stamped ? rail->booked_ns : rail->read_ns;
    Amount energy = {read.nj - rail->nj, from_ns, max_u64(until_ns, from_ns)};
    rail->window_nj += energy.value;
    rail->window_span_ns += end_ns - start_ns;
    rail->ever_published = true;
    take_baseline(rail, read.nj, stamp_ns, read_ns, energy.until_ns);
    return energy;
}

double rail_close_window(RailMeter *rail, uint64_t now_ns, const char **reason) {
    if (rail->window_span_ns > 0) {
        rail->power_w = (double)rail->window_nj / (double)rail->window_span_ns;
        rail->has_power = true;
        rail->window_nj = rail->window_span_ns = 0;
    }
    if (now_ns - rail->booked_ns >= SILENCE_NS)
        *reason = "the driver has not published this rail for 15 s";
    else if (!rail->has_power)
        *reason = "the driver has not published this rail since it was first read";
    else
        return rail->power_w;
    return NAN;
}

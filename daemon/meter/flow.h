/* What a counter gained, and when. All times here are on the awake clock. */
#pragma once

#include <stdint.h>

/* Nanoseconds, nanojoules or events, spread evenly over a span. A zeroed one was not measured. */
typedef struct {
    uint64_t value;
    uint64_t from_ns, until_ns;
} Amount;

static inline bool amount_is_measured(Amount amount) {
    return amount.until_ns != 0;
}

/* `share` is from 0 to 1, and 1 gives all of a value that a double cannot hold. */
uint64_t share_of(uint64_t value, double share);
void amount_merge(Amount *sum, Amount more);
/* The part that falls before `at_ns`. Parts cut with this add up to the whole exactly. */
uint64_t amount_before(Amount amount, uint64_t at_ns);
uint64_t amount_overlap_ns(Amount amount, uint64_t from_ns, uint64_t until_ns);

/* The moments that one reading's amounts are booked against. */
typedef struct {
    uint64_t first_ns;  /* the first reading */
    uint64_t window_ns; /* the last tick */
    uint64_t now_ns;
} Timeline;

typedef struct {
    uint64_t total; /* since it was first measured */
    Amount step;    /* what the newest reading brought; jobs add these up */
    Amount window;  /* what belongs to the window */
    Amount late;    /* what came in the window but belongs to earlier ones */
} Flow;

/* Since the last tick, wherever it belongs. */
static inline uint64_t flow_gained(const Flow *flow) {
    return flow->window.value + flow->late.value;
}

static inline bool flow_is_measured(const Flow *flow) {
    return amount_is_measured(flow->window) || amount_is_measured(flow->late);
}

/* How much of a span those gains cover. */
uint64_t flow_measured_ns(const Flow *flow, uint64_t from_ns, uint64_t until_ns);
void flow_add(Flow *flow, Amount amount, const Timeline *timeline);
/* Makes room for the next reading, and if `window_closed` for the next window. */
void flow_advance(Flow *flow, bool window_closed);
/* Per second, or NAN unless the whole window was measured. */
double flow_rate(const Flow *flow, const Timeline *timeline);

typedef struct {
    bool has_baseline;
    uint64_t value;
    uint64_t read_ns;
} Counter;

/* The gain since the last good read. A first read and a reset measure nothing; an UNREAD value
 * leaves the baseline for the next one. */
Amount counter_advance(Counter *counter, uint64_t value, uint64_t read_ns);

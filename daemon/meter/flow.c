#include "daemon/meter/flow.h"

#include <math.h>

#include "common/units.h"
#include "daemon/source/reading.h"

uint64_t share_of(uint64_t value, double share) {
    return share < 1 ? min_u64(value, (uint64_t)((double)value * share)) : value;
}

void amount_merge(Amount *sum, Amount more) {
    if (!amount_is_measured(more))
        return;
    sum->from_ns = amount_is_measured(*sum) ? min_u64(sum->from_ns, more.from_ns) : more.from_ns;
    sum->until_ns = max_u64(sum->until_ns, more.until_ns);
    sum->value += more.value;
}

uint64_t amount_before(Amount amount, uint64_t at_ns) {
    if (at_ns <= amount.from_ns)
        return 0;
    if (at_ns >= amount.until_ns)
        return amount.value;
    double share = (double)(at_ns - amount.from_ns) / (double)(amount.until_ns - amount.from_ns);
    return share_of(amount.value, share);
}

uint64_t amount_overlap_ns(Amount amount, uint64_t from_ns, uint64_t until_ns) {
    from_ns = max_u64(from_ns, amount.from_ns);
    until_ns = min_u64(until_ns, amount.until_ns);
    return until_ns > from_ns ? until_ns - from_ns : 0;
}

uint64_t flow_measured_ns(const Flow *flow, uint64_t from_ns, uint64_t until_ns) {
    return amount_overlap_ns(flow->window, from_ns, until_ns) +
           amount_overlap_ns(flow->late, from_ns, until_ns);
}

void flow_add(Flow *flow, Amount amount, const Timeline *timeline) {
    if (!amount_is_measured(amount) || amount.until_ns <= timeline->first_ns)
        return;
    if (amount.from_ns < timeline->first_ns) {
        amount.value -= amount_before(amount, timeline->first_ns);
        amount.from_ns = timeline->first_ns;
    }
    flow->total += amount.value;
    amount_merge(&flow->step, amount);

    uint64_t edge_ns = timeline->window_ns;
    if (amount.from_ns < edge_ns) {
        Amount late = {amount_before(amount, edge_ns), amount.from_ns,
                       min_u64(amount.until_ns, edge_ns)};
        amount_merge(&flow->late, late);
        if (amount.until_ns <= edge_ns)
            return;
        amount.value -= late.value;
        amount.from_ns = edge_ns;
    }
    amount_merge(&flow->window, amount);
}

void flow_advance(Flow *flow, bool window_closed) {
    flow->step = (Amount){};
    if (window_closed)
        flow->window = flow->late = (Amount){};
}

double flow_rate(const Flow *flow, const Timeline *timeline) {
    if (flow->window.from_ns > timeline->window_ns || flow->window.until_ns < timeline->now_ns)
        return NAN;
    return (double)flow->window.value / from_nano(timeline->now_ns - timeline->window_ns);
}

Amount counter_advance(Counter *counter, uint64_t value, uint64_t read_ns) {
    if (value == UNREAD)
        return (Amount){};
    Amount gain = {};
    if (counter->has_baseline && value >= counter->value)
        gain = (Amount){value - counter->value, counter->read_ns, read_ns};
    *counter = (Counter){true, value, read_ns};
    return gain;
}

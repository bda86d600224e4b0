#include "daemon/methods/steps.h"

constexpr int USUAL_STEPS = 300;

static uint64_t round_step_ns(Range range) {
    static const uint64_t steps_ms[] = {100,   200,   500,    1000,   2000,   5000,      10000,
                                        30000, 60000, 120000, 300000, 900000, 1'800'000, 3'600'000};
    uint64_t length_ns =
        range.first ? range.last->end_elapsed_ns - range.first->start_elapsed_ns : 0;
    size_t i = 0;
    while (i + 1 < COUNT_OF(steps_ms) && length_ns / (steps_ms[i] * NS_PER_MS) > USUAL_STEPS)
        i++;
    return steps_ms[i] * NS_PER_MS;
}

static Steps across_span(Steps steps, const Span *span) {
    uint64_t length_ns = (uint64_t)(span->until_ns - span->since_ns);
    steps.count = (length_ns - min_u64(length_ns, EDGE_SLACK_NS)) / steps.step_ns + 1;
    steps.first_end_ns = span->since_ns + (int64_t)steps.step_ns;
    steps.slack_ns = EDGE_SLACK_NS;
    return steps;
}

static Steps back_from(Steps steps, uint64_t last_end_ns, uint64_t slack_ns) {
    uint64_t earlier = (last_end_ns + slack_ns - steps.range.first->end_elapsed_ns) / steps.step_ns;
    steps.count = earlier + 1;
    steps.first_end_ns = (int64_t)last_end_ns - (int64_t)(earlier * steps.step_ns);
    steps.slack_ns = (int64_t)slack_ns;
    return steps;
}

Steps steps_plan(const Engine *engine, const Span *span, uint64_t step_ns, bool own_edges) {
    Range range = span_range(span, engine);
    uint64_t resolution_ns = span_resolution_ns(range, engine);
    bool rolled_up = range.first && range.first->tier != TIER_SAMPLES;
    step_ns = max_u64(step_ns ? step_ns : round_step_ns(range), resolution_ns);
    if (rolled_up)
        step_ns = (step_ns + resolution_ns - 1) / resolution_ns * resolution_ns;

    Steps steps = {.history = &engine->history, .range = range, .step_ns = step_ns};
    if (!range.first)
        return steps;
    /* Not if the span is far wider than what is held, as with a `since` of 0. */
    if (own_edges && across_span(steps, span).count <= MOST_STEPS)
        return across_span(steps, span);
    /* Short steps end on samples, or the ticks' jitter would leave one empty and give the next two.
     * Long ones end on the wall clock's round times, as the minutes and quarter hours do. */
    uint64_t last_ns = range.last->end_elapsed_ns;
    if (!rolled_up)
        return back_from(steps, last_ns, engine->feed->interval_ns / 2);
    uint64_t cell_ns = step_ns <= tier_resolution_ns(TIER_QUARTERS) ? step_ns : resolution_ns;
    return back_from(steps, tiers_cell_end_ns(&engine->history.tiers, last_ns, cell_ns),
                     GRID_SLACK_NS - 1);
}

int64_t steps_end_ns(const Steps *steps, size_t index) {
    return steps->first_end_ns + (int64_t)(index * steps->step_ns);
}

Range steps_range(const Steps *steps, size_t index) {
    int64_t end_ns = steps_end_ns(steps, index);
    int64_t until_ns = end_ns + steps->slack_ns;
    int64_t since_ns = until_ns - (int64_t)steps->step_ns;
    int64_t first_ns = (int64_t)steps->range.first->end_elapsed_ns - 1;
    int64_t last_ns = (int64_t)steps->range.last->end_elapsed_ns;
    Range step = range_select(steps->history, since_ns > first_ns ? since_ns : first_ns,
                              until_ns < last_ns ? until_ns : last_ns);
    if (step.first)
        return step;
    /* A step inside one long window is no gap: it shows that window. */
    const Bucket *next = tiers_first_leaf_ending_after(&steps->history->tiers,
                                                       (uint64_t)(until_ns > 0 ? until_ns : 0));
    bool inside = next && (int64_t)next->start_elapsed_ns < end_ns - steps->slack_ns &&
                  next->end_elapsed_ns - next->start_elapsed_ns < bucket_awake_ns(next) + NS_PER_S;
    return inside ? (Range){next, next} : step;
}

/* Cuts a span into the equal steps of a chart. Moments are on the elapsed clock. */
#pragma once

#include "daemon/methods/span.h"

constexpr int MOST_STEPS = 12000;

typedef struct {
    const History *history;
    Range range;
    size_t count; /* may be past MOST_STEPS */
    uint64_t step_ns;
    int64_t first_end_ns;
    int64_t slack_ns; /* a window that ends this long after a step still belongs to it */
} Steps;

/* A `step_ns` of 0 picks a round one. With `own_edges` they begin exactly where the span does. */
Steps steps_plan(const Engine *engine, const Span *span, uint64_t step_ns, bool own_edges);
int64_t steps_end_ns(const Steps *steps, size_t index);
/* Empty in a gap. */
Range steps_range(const Steps *steps, size_t index);

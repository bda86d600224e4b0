/* The part of the past that a request asks about: `since`, `until` and `job`. */
#pragma once

#include "daemon/history/range.h"
#include "daemon/methods/rows.h"

extern const Param since_param, until_param, job_filter_param;

/* Times in replies are rounded, and must still select the window that they came from. */
constexpr int EDGE_SLACK_NS = 500000;

typedef struct {
    int64_t since_ns, until_ns; /* elapsed; NO_TIME where it was left open */
    const Job *job;             /* or nullptr */
} Span;

/* As a method's `run`. */
typedef bool SpanAnswer(const Engine *engine, const Span *span, Call *call, const json_t *params,
                        Problem *problem);

/* Reads the span from `params` and has the call answered. For a job that has just stopped, that is
 * once the history has its last window. */
bool span_run(SpanAnswer *answer, Engine *engine, Call *call, const json_t *params,
              Problem *problem);
Span span_of_job(const Engine *engine, const Job *job);

bool span_holds(const Span *span, int64_t elapsed_ns);
/* Whether it passes the filter and, if the span is a job's, belongs to that. */
bool span_chooses(const Span *span, const Filter *filter, const Identity *identity);
Range span_range(const Span *span, const Engine *engine);
uint64_t span_resolution_ns(Range range, const Engine *engine);

/* The Prometheus text format, for `metrics` and `serve`. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* Of the names with a memory gauge. The daemon bounds the counters. */
constexpr int MOST_GAUGED_NAMES = 64;

/* Takes `params`, which may be nullptr. Returns the result as a new reference, or nullptr. */
typedef json_t *ExpositionAsk(void *context, const char *method, json_t *params);

/* Prints nothing, and returns false, if a call fails. */
bool exposition_print(FILE *out, ExpositionAsk *ask, void *context, bool with_counters);

/* Totals since the daemon started, for scrapers: they never fall. Start from a zeroed one. */
#pragma once

#include "daemon/meter/meter.h"

constexpr int MOST_COUNTER_SERIES = 256;

/* All processes, past and present, with one name and script. */
typedef struct {
    char name[NAME_BYTES];
    char script[SCRIPT_BYTES];
    uint64_t uses[USE_COUNT];
    UseSet known_uses;
    uint64_t active_ns; /* when it last grew, on the awake clock */
} CounterSeries;

typedef struct {
    ARRAY(CounterSeries) series;
    CounterSeries other; /* those that found no room */
    uint64_t awake_ns;
    uint64_t totals[TOTAL_FLOW_COUNT];
    bool known_totals[TOTAL_FLOW_COUNT];
} Counters;

/* For each closed window. */
void counters_add(Counters *counters, const Meter *meter);
void counters_finish(Counters *counters);

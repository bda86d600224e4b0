/* Counters of time spent in states, and what their shares mean. */
#pragma once

#include "daemon/source/reading.h"

typedef struct {
    StateCounters baseline;
    uint64_t read_ns;
    /* Between the last two reads. `ticks` is 0 where that is unknown. */
    uint64_t gained[MAX_STATES];
    uint64_t ticks;
    uint64_t from_ns;
} Residency;

/* Returns false, and changes nothing, for a read that was already counted. */
bool residency_read(Residency *residency, const StateCounters *states, uint64_t read_ns);

/* Each of these is NAN where it is unknown. */
double residency_state_percent(const Residency *residency, size_t state);
double residency_active_percent(const Residency *residency);
double residency_throttled_percent(const Residency *residency);
/* The mean of states that are named by a percentage. */
double residency_mean_label(const Residency *residency);

/* A GPU's state Pn runs at the table's entry n; a CPU's nth active state does. */
typedef enum { CLOCK_BY_NAME, CLOCK_BY_ORDER } ClockMapping;

double residency_state_mhz(const Residency *residency, size_t state, const ClockTable *clocks,
                           ClockMapping mapping);
/* Over the active time. NAN if there was none, or a state that ran has no known clock. */
double residency_mean_mhz(const Residency *residency, const ClockTable *clocks,
                          ClockMapping mapping);

/* What the power manager publishes through IOReport: the CPU, Neural Engine and memory rails, and
 * the CPU clusters' time in each state. */
#pragma once

#include "daemon/source/darwin/rail_sum.h"

typedef struct {
    Subscription subscription;
    /* The first M1 keeps two rails in another driver, which is sampled only where it is needed. */
    Subscription coprocessor;
    RailSum rails[RAIL_COUNT];
    unsigned modelled_rails;        /* a bit for each that the first subscription has ever listed */
    ARRAY(ClusterReading) clusters; /* as they were when their clocks were looked up */
    Retry clocks_retry;
} CpuReport;

/* On a zeroed one. */
void cpu_report_init(CpuReport *report);
void cpu_report_finish(CpuReport *report);
void cpu_report_read(CpuReport *report, Reading *reading);

/* What the GPU's driver publishes through IOReport: energy, and time in each state. */
#pragma once

#include "daemon/source/darwin/rail_sum.h"

typedef struct {
    Subscription subscription;
    RailSum rail;
    uint64_t running_ticks; /* at the last read of an empty rail, or UNREAD */
    bool ran_without_energy;
} GpuReport;

/* On a zeroed one. */
void gpu_report_init(GpuReport *report);
void gpu_report_finish(GpuReport *report);
void gpu_report_read(GpuReport *report, Reading *reading);

/* The accelerator's PerformanceStatistics. */
#pragma once

#include "daemon/source/darwin/accelerator.h"
#include "daemon/source/reading.h"

/* A zeroed one is ready. */
typedef struct {
    unsigned generation_read; /* of the accelerator */
} Statistics;

/* Each read may end the window of the driver's percentages, so call this once a tick. */
void statistics_read(Statistics *statistics, const Accelerator *accelerator, Reading *reading);

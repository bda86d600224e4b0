/* What this Mac is: its chip, cores, clocks and memory. */
#pragma once

#include "daemon/source/darwin/accelerator.h"
#include "daemon/source/reading.h"

/* A zeroed one is ready. */
typedef struct {
    Machine known;
    bool complete;
    unsigned generation; /* of the accelerator */
    Retry retry;
} MachineFacts;

/* Sets the reading's `machine` when anything in it is new. */
void machine_read(MachineFacts *facts, const Accelerator *accelerator, Reading *reading);

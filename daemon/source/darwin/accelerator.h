/* The GPU driver's entry in the I/O Registry. */
#pragma once

#include "daemon/source/darwin/cf.h"
#include "daemon/source/darwin/retry.h"

/* A zeroed one has not looked yet. */
typedef struct {
    io_service_t service; /* or 0, and then `absence` says why */
    const char *absence;
    bool is_apple;       /* an Apple Silicon GPU, not an Intel Mac's or a virtual one */
    unsigned generation; /* rises whenever `service` becomes another */
    Retry retry;
} Accelerator;

/* Finds the accelerator, or the one that has replaced it. */
void accelerator_refresh(Accelerator *accelerator, uint64_t now_ns);
void accelerator_finish(Accelerator *accelerator);

/* The accelerator's clients, with the GPU time of each command queue. */
#pragma once

#include "daemon/source/darwin/accelerator.h"
#include "daemon/source/reading.h"

/* While its handle is held a client comes back under the same port name, so that what cannot change
 * is read once. */
typedef struct {
    uint64_t handle;
    bool listed; /* by the latest walk */
    ClientReading identity;
} HeldClient;

/* A zeroed one is ready. */
typedef struct {
    ARRAY(HeldClient) held; /* sorted by handle */
    bool usage_seen;
    Retry usage_retry;
} Clients;

void clients_read(Clients *clients, const Accelerator *accelerator, Reading *reading);
void clients_finish(Clients *clients);

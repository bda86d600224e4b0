/* Shares the GPU rail's energy among processes. GPU time earns a claim, which is paid when the
 * energy of the same span has been published. */
#pragma once

#include "daemon/meter/apps.h"

typedef struct {
    Amount unpaid_nj;    /* energy that waits for the GPU time to share it by */
    double ownerless;    /* the claims of processes that were dropped meanwhile */
    uint64_t claimed_ns; /* the GPU time behind all claims */
} Claims;

/* For the GPU time of the newest reading. */
void claims_earn(Claims *claims, ProcessTable *processes, const AppTable *apps, uint64_t now_ns);
/* For a GPU that never idled. The time that nobody has claimed is taken for that of the long
 * command buffers that are running, and is deducted when they end. */
void claims_advance(Claims *claims, ProcessTable *processes, const AppTable *apps, uint64_t now_ns);
/* Adds `unpaid_nj` to the claimants' flows, and returns it. */
Amount claims_pay(Claims *claims, ProcessTable *processes, const Timeline *timeline);
/* For when their energy will never be known. */
void claims_cancel(Claims *claims, ProcessTable *processes);
/* A process that has gone is kept until it is paid. In a storm, this lets the small ones go. */
void claims_limit_waiting(Claims *claims, ProcessTable *processes);

/* Gives the processes the GPU energy that a leaf has no owner for yet. Working from the leaf, not
 * from the meter's shares, keeps rows and totals in agreement in every range, however late the
 * energy or the GPU time came. */
#pragma once

#include "daemon/history/tiers.h"

typedef struct {
    double owed; /* quanta of its share by the meter that no leaf has given it yet */
    double weight;
} Sharer;

typedef struct {
    double owned_part;    /* of the energy that the meter shared out in this window */
    uint64_t quanta_left; /* so that energy that had no owner earlier is not taken too */
    Slice held;
    ARRAY(Sharer) sharers; /* one for each of the meter's processes */
} Sharing;

/* Once for each closed window. */
void sharing_start(Sharing *sharing, const Meter *meter);
/* For each leaf, newest first. `booking` has one entry for each of the meter's processes. */
void sharing_give(Sharing *sharing, const Meter *meter, const Bucket *leaf, Slice *booking);
void sharing_finish(Sharing *sharing);

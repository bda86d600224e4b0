/* One energy counter. Its driver may publish in batches, freeze for minutes, or stamp badly. */
#pragma once

#include "daemon/meter/flow.h"
#include "daemon/source/reading.h"

typedef struct {
    bool has_baseline;
    /* The last publication that was counted: */
    uint64_t nj;
    uint64_t stamp_ns; /* or UNREAD, where it could not be trusted */
    uint64_t read_ns;
    uint64_t booked_ns; /* where its amount ended */

    RailReading seen; /* the last read */
    unsigned moves_without_stamp;
    bool ever_published;
    bool stood_still;  /* at some read, and not for being idle */
    bool stamp_ran_on; /* while it did */

    uint64_t window_nj, window_span_ns; /* of the publications since the last tick */
    double power_w;                     /* the latest rate, if `has_power` */
    bool has_power;
} RailMeter;

typedef struct {
    /* Brought up to date by every read, as the GPU's is. */
    bool live;
    /* A counter that stands still means no energy used, not a frozen driver. */
    bool may_idle;
} RailHabits;

/* Returns the energy published since the last call. Sets `*restarted` on taking a baseline. */
Amount rail_read(RailMeter *rail, RailReading read, uint64_t read_ns, uint64_t now_ns,
                 RailHabits habits, bool *restarted);
/* Once a tick. NAN, with a reason, if it is unknown. */
double rail_close_window(RailMeter *rail, uint64_t now_ns, const char **reason);

/* The only code that subtracts. Every reading becomes amounts, each with its own span, and every
 * tick closes a window over them. What a call leaves here is good until the next one. */
#pragma once

#include "daemon/meter/claims.h"
#include "daemon/meter/clients.h"
#include "daemon/meter/rail.h"
#include "daemon/meter/residency.h"
#include "daemon/meter/sample.h"

/* Of the whole machine. A span tells for how long the total is known. */
typedef enum {
    TOTAL_GPU_NJ, /* these four are in the order of Rail */
    TOTAL_CPU_NJ,
    TOTAL_ANE_NJ,
    TOTAL_DRAM_NJ,
    TOTAL_SYSTEM_NJ,
    TOTAL_GPU_NS, /* of all clients */
    TOTAL_CPU_NS, /* of the tracked processes */
    TOTAL_APPS,   /* no value: the span for which every app was read */
    TOTAL_COUNT,
    /* For jobs: */
    TOTAL_SHARED_NJ = TOTAL_COUNT, /* GPU energy that has been shared out, to an owner or to none */
    TOTAL_CLOCKED_NS,              /* time powered at a known clock */
    TOTAL_KILOCYCLES,              /* of the GPU in that time */
    TOTAL_THROTTLED_NS,
    TOTAL_FLOW_COUNT,
} Total;

extern const SystemMetric rail_metrics[RAIL_COUNT];

typedef struct {
    char name[LABEL_BYTES];
    Residency residency;
} ClusterMeter;

typedef struct {
    bool started;
    bool window_closed; /* by the newest reading */
    Clocks clocks;      /* of the newest reading */
    Clocks window_start;
    uint64_t first_elapsed_ns;
    Timeline timeline;
    uint64_t step_from_ns; /* the reading before it */

    ProcessTable processes;
    ClientTable clients;
    AppTable apps;
    bool processes_fresh, clients_fresh; /* in the newest reading */
    RailMeter rails[RAIL_COUNT];
    Flow totals[TOTAL_FLOW_COUNT];

    Claims claims;
    uint64_t amid_buffer_since_ns; /* or UINT64_MAX if no long command buffer is running */
    uint64_t rail_beside_apps_nj;  /* the GPU rail's gain while the apps' counters were read too */

    Residency step_states, step_throttle; /* from reading to reading */
    Residency states, throttle, limit;    /* from tick to tick */
    ARRAY(ClusterMeter) clusters;
    struct {
        bool has_baseline;
        uint32_t busy, idle;
        uint64_t read_ns;
    } cpu_ticks;

    Sample sample;
} Meter;

/* Start from a zeroed one. Returns whether the reading closed a window, and so made a sample.
 * If a job may start, mark or stop on it, no energy waits past it for a long command buffer. */
bool meter_add(Meter *meter, const Reading *reading, bool is_edge);
void meter_finish(Meter *meter);

/* Why a part has no data. */
const char *meter_part_reason(const Reading *reading, int part);

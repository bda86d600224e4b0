/* What the sampler asks of a source. */
#pragma once

#include "daemon/source/reading.h"

/* The fast thread: */
constexpr int WANT_USAGE = 1 << 0;     /* clients, processes and `inspected` */
constexpr int WANT_GPU_POWER = 1 << 1; /* the GPU's rail and states, and `apps` */
constexpr int WANT_GAUGES =
    1 << 2; /* at ticks only: PerformanceStatistics, CPU ticks, memory, pressure */
/* The slow thread: */
constexpr int WANT_SENSORS = 1 << 3; /* the SMC, the other rails, CPU clusters, the battery */
constexpr int WANT_ALL_APPS = 1 << 4;
constexpr int WANT_FAST = WANT_USAGE | WANT_GPU_POWER | WANT_GAUGES;
constexpr int WANT_SLOW = WANT_SENSORS | WANT_ALL_APPS;

constexpr int MAX_FOLLOWS = 64;
constexpr int MAX_FOLLOW_PIDS = 32;

/* The processes of one job. */
typedef struct {
    uint64_t id;                   /* never reused; 0 marks a free slot */
    int32_t pids[MAX_FOLLOW_PIDS]; /* those that hold these pids when the follow is first seen */
    size_t pid_count;
    char
        name[NAME_BYTES]; /* and, unless empty, any whose name or script holds this, now or later */
    bool children;        /* and their descendants */
    char job[NAME_BYTES]; /* with `children`, also newborn orphans that have this GPUPROC_JOB */
} Follow;

typedef struct {
    unsigned wants;
    bool all_processes;
    Follow follows[MAX_FOLLOWS];
    ARRAY(int32_t) inspect_pids; /* to read once, without tracking them */
} SourceRequest;

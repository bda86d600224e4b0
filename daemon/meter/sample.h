/* One closed window, as rates and gauges: what a snapshot shows. NAN is unknown. */
#pragma once

#include "daemon/source/reading.h"

typedef struct {
    int32_t pid;
    bool active, ended;
    char name[NAME_BYTES];
    char script[SCRIPT_BYTES];
    char app[NAME_BYTES];
    double values[PROCESS_METRIC_COUNT];
} SampleProcess;

/* A GPU state, or a CPU cluster. */
typedef struct {
    char name[LABEL_BYTES];
    double percent;
    double freq_mhz;
} SampleShare;

typedef ARRAY(SampleShare) SampleShares;

typedef struct {
    uint64_t seq; /* counts from 1 */
    Clocks clocks;
    uint64_t window_ns;
    uint64_t slept_ns; /* since the last sample */

    double system[SYSTEM_METRIC_COUNT];
    /* Where each value's span begins: before the window, after a failed read. */
    uint64_t system_from_ns[SYSTEM_METRIC_COUNT];
    SampleShares gpu_states, cpu_clusters;
    ARRAY(SampleProcess) processes;

    /* Empty where nothing is unknown. */
    char system_reasons[SYSTEM_METRIC_COUNT][REASON_BYTES];
    char gpu_states_reason[REASON_BYTES], cpu_clusters_reason[REASON_BYTES];
    char process_reasons[PROCESS_METRIC_COUNT][REASON_BYTES];
} Sample;

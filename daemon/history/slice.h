/* What happened in one stretch of time, and how stretches add up. */
#pragma once

#include "daemon/meter/meter.h"

/* Amounts are stored as whole quanta, which add up exactly and take few bytes. */
constexpr int TIME_QUANTUM_NS = 10000;
constexpr int ENERGY_QUANTUM_NJ = 100000;
constexpr int SIZE_QUANTUM_BYTES = 4096;
constexpr int PEAK_QUANTA_PER_PERCENT = 1000;

static inline uint64_t use_quantum(int use) {
    return use == USE_CPU_NS || use == USE_GPU_NS ? TIME_QUANTUM_NS : ENERGY_QUANTUM_NJ;
}

/* Seconds or joules. */
static inline double use_from_quanta(int use, uint64_t quanta) {
    return (double)quanta * (double)use_quantum(use) / 1e9;
}

constexpr int ENTRY_QUIET = 1;    /* nothing happened: it only restates the sizes */
constexpr int ENTRY_UNGAUGED = 2; /* it says nothing about sizes */
constexpr int ENTRY_APP = 4;      /* an app's remainder */
constexpr int ENTRY_FLAG_BITS = 3;

constexpr int SERIAL_OTHER = 0;

/* One process in one slice. */
typedef struct {
    uint64_t serial;
    uint64_t uses[USE_COUNT];
    uint64_t gpu_peak; /* of its windows; 0 in a slice that is one window */
    /* Peaks, as differences from the roster's base sizes, so that an unchanged one takes no room.
     */
    int64_t sizes[SIZE_COUNT];
    unsigned flags;
} Entry;

typedef ARRAY(Entry) Entries;

typedef struct {
    double sum;      /* of value times weight */
    double weight_s; /* 0 if it was never known */
    double min, max;
} Stat;

/* The totals that are not sums of entries come first. */
constexpr int STORED_TOTAL_COUNT = TOTAL_SYSTEM_NJ + 1;

typedef struct {
    Stat stats[SYSTEM_METRIC_COUNT];
    uint64_t energies[STORED_TOTAL_COUNT];
    uint64_t measured_ns[TOTAL_COUNT];
} SystemUse;

typedef struct {
    SystemUse system;
    Entries entries; /* by serial */
} Slice;

void stat_add(Stat *stat, double value, double weight_s);
double stat_mean(const Stat *stat);
void system_use_merge(SystemUse *into, const SystemUse *more);
/* Its GPU time over `awake_ns`, in the quanta of a peak. */
uint64_t entry_gpu_rate(const Entry *entry, uint64_t awake_ns);
/* Uses `spare` as room to work in. */
void slice_merge(Slice *into, const Slice *more, Entries *spare);

/* How much it matters, in joules or their like. */
double uses_weight(const uint64_t quanta[USE_COUNT]);
/* Adds all but the largest processes and apps to SERIAL_OTHER. With `keep_sizes`, an entry that
 * states sizes stays, for them alone. */
void slice_fold(Slice *slice, size_t most_processes, size_t most_apps, bool keep_sizes);

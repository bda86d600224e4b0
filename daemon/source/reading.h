/* Raw counters and gauges at one moment: what a source makes and the meter takes. No rates. */
#pragma once

#include <stdint.h>

#include "common/alloc.h"
#include "common/array.h"
#include "common/metrics.h"

/* All text in a reading is valid UTF-8: fill it with text_copy. */
constexpr int NAME_BYTES = 64;
constexpr int SCRIPT_BYTES = 96;
constexpr int LABEL_BYTES = 24;
constexpr int REASON_BYTES = 128;
constexpr int MAX_STATES = 64;

constexpr uint64_t UNREAD = UINT64_MAX; /* in place of a counter that could not be read */

typedef struct {
    double time_s;       /* wall clock, which can be set */
    uint64_t awake_ns;   /* stops in sleep */
    uint64_t elapsed_ns; /* goes on in sleep */
} Clocks;

typedef enum { RAIL_GPU, RAIL_CPU, RAIL_ANE, RAIL_DRAM, RAIL_COUNT } Rail;

/* The parts of a reading, each of which is read, and fails, alone. */
enum {
    PART_CLIENTS,
    PART_PROCESSES,
    PART_APPS,     /* those of the tracked processes */
    PART_ALL_APPS, /* every app on the machine */
    PART_GPU_STATES,
    PART_GPU_THROTTLE_STATES,
    PART_GPU_LIMIT_STATES,
    PART_CPU_TICKS,
    PART_CPU_CLUSTERS,
    PART_RAIL,                           /* + Rail */
    PART_GAUGE = PART_RAIL + RAIL_COUNT, /* + SystemMetric */
    PART_COUNT = PART_GAUGE + SYSTEM_METRIC_COUNT,
};

typedef enum { PART_SKIPPED, PART_READ, PART_FAILED } PartState;

typedef struct {
    PartState state;
    uint64_t read_ns; /* on the awake clock; before the reading's own when carried forward */
    char reason[REASON_BYTES];
} Part;

/* One connection to the GPU driver. */
typedef struct {
    uint64_t id;
    int32_t pid;
    char name[LABEL_BYTES];
    char api[LABEL_BYTES]; /* "Metal", "GL/CL", both joined by "+", or empty */
    bool queues_read;      /* unreadable is not empty */
    size_t first_queue;    /* in Reading.queues_ns */
    size_t queue_count;
} ClientReading;

typedef struct {
    int32_t pid;
    int32_t ppid;            /* -1 if unknown */
    uint64_t id;             /* differs between processes that share a pid */
    uint64_t parent_id;      /* 0 if unknown */
    uint64_t app_id;         /* 0 if unknown */
    double start_time_s;     /* NAN if unknown */
    uint64_t start_awake_ns; /* or UNREAD */
    bool zombie;             /* has exited; its counters are final */
    uint64_t follows;        /* bit n: belongs to the Follow in slot n; not recorded */
    char name[NAME_BYTES];   /* empty if unknown */
    char script[SCRIPT_BYTES];
    uint64_t counters[LIFETIME_METRIC_COUNT]; /* or UNREAD */
} ProcessReading;

/* A coalition: an app and all that it started. Counters may be UNREAD. */
typedef struct {
    uint64_t id;
    char name[NAME_BYTES];  /* empty if unknown */
    uint64_t gpu_energy_nj; /* in `apps` only; lags about 1 s */
    uint64_t cpu_ns;        /* this and the next two in `all_apps` only */
    uint64_t cpu_energy_nj;
    uint64_t ane_energy_nj;
} AppReading;

typedef struct {
    char name[LABEL_BYTES];
    uint64_t ticks;
} StateCounter;

/* Time spent in each state, in the driver's order. */
typedef struct {
    size_t count;
    StateCounter items[MAX_STATES];
} StateCounters;

typedef struct {
    size_t count; /* 0 if unknown */
    double mhz[MAX_STATES];
} ClockTable;

typedef struct {
    char name[LABEL_BYTES];
    StateCounters states;
    ClockTable clocks; /* the nth active state runs at the nth entry */
} ClusterReading;

typedef struct {
    uint64_t nj;
    uint64_t at_ns; /* the driver's publish time on the awake clock, or UNREAD */
} RailReading;

typedef ARRAY(ProcessReading) ProcessReadings;
typedef ARRAY(AppReading) AppReadings;

typedef struct {
    char model[NAME_BYTES];          /* empty if unknown */
    int gpu_cores;                   /* this and the next two are 0 if unknown */
    uint64_t memory_bytes;           /* installed */
    uint64_t gpu_memory_limit_bytes; /* also 0 where none is set */
    ClockTable gpu_clocks;           /* state Pn runs at entry n - 1 */
} Machine;

/* Lists are in any order. A part's data means something only while its state is PART_READ. */
typedef struct {
    Clocks clocks;
    bool tick; /* false between ticks */
    Part parts[PART_COUNT];

    ARRAY(ClientReading) clients;
    ARRAY(uint64_t) queues_ns;
    ProcessReadings processes; /* one that is left out has ended */
    AppReadings apps;
    AppReadings all_apps;
    StateCounters gpu_states;          /* OFF, P1, P2... */
    StateCounters gpu_throttle_states; /* NO_CLTM, or a limiter */
    StateCounters gpu_limit_states;    /* named by a percentage */
    uint32_t cpu_busy_ticks;           /* of all cores; both wrap */
    uint32_t cpu_idle_ticks;
    ARRAY(ClusterReading) cpu_clusters;
    RailReading rails[RAIL_COUNT];
    double gauges[SYSTEM_METRIC_COUNT];

    /* Not parts: */
    bool machine_read; /* `machine` is new or has changed */
    Machine machine;
    ProcessReadings inspected; /* those of SourceRequest.inspect_pids that exist */
} Reading;

/* A zeroed Reading is empty. */
void reading_finish(Reading *reading);
/* Marks every part skipped and empties the lists, keeping their storage. */
void reading_clear(Reading *reading);
/* Only empties them, for a second read into the same reading. */
void reading_empty_lists(Reading *reading);

void reading_mark_read(Reading *reading, int part);
/* The reason is shown to users: say what is missing, in lower case, without a full stop. */
[[gnu::format(printf, 3, 4)]]
void reading_fail(Reading *reading, int part, const char *format, ...);
void reading_set_gauge(Reading *reading, SystemMetric metric, double value);
void reading_set_rail(Reading *reading, Rail rail, uint64_t nj, uint64_t at_ns);

static inline bool reading_has(const Reading *reading, int part) {
    return reading->parts[part].state == PART_READ;
}

/* Moves every part that `fresh` did not skip into `current`, where the others are carried forward.
 * `fresh` is left cleared. The clocks of `current` are the caller's to set. */
void reading_take(Reading *current, Reading *fresh);

/* Its key in a recording: "clients", "gpu_states"...; a rail's or a gauge's key within its section.
 */
const char *reading_part_name(int part);

/* With everything but the pid unknown. */
void process_reading_init(ProcessReading *process, int32_t pid);

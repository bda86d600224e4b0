/* The meter's table of processes: who is who from one reading to the next, and what each used. */
#pragma once

#include "daemon/meter/flow.h"
#include "daemon/meter/use.h"
#include "daemon/source/reading.h"

/* A process's flows are its uses, then these, which are of the present only. */
enum {
    FLOW_CHILD_CPU_NS = USE_COUNT,
    FLOW_INSTRUCTIONS,
    FLOW_CYCLES,
    FLOW_IDLE_WAKEUPS,
    FLOW_INTERRUPT_WAKEUPS,
    FLOW_PAGEINS,
    FLOW_DISK_READ,
    FLOW_DISK_WRITE,
    FLOW_COUNT,
};

typedef enum { SIZE_FOOTPRINT, SIZE_RESIDENT, SIZE_GPU, SIZE_COUNT } Size;

extern const LifetimeMetric size_metrics[SIZE_COUNT];

constexpr int64_t NO_TIME = INT64_MIN; /* on the elapsed clock, where a start can lie before zero */

typedef struct {
    uint64_t serial;        /* never reused; counts from 1 */
    ProcessReading reading; /* the last good one */
    char app[NAME_BYTES];
    int64_t start_elapsed_ns; /* or NO_TIME */
    int64_t end_elapsed_ns;   /* NO_TIME while it runs */

    bool identified;     /* false while it is known only as the owner of a GPU client */
    bool listed;         /* `reading` is from the newest reading */
    bool gone;           /* no longer even a zombie */
    bool just_gone;      /* since the newest reading */
    bool gpu_blind;      /* one of its clients could not be measured in the newest reading */
    bool gpu_unreadable; /* not even for a baseline */
    unsigned windows_gone;
    unsigned clients;         /* in the last good walk */
    unsigned client_records;  /* that point to it */
    uint64_t counted_from_ns; /* for one born while the meter ran, else 0 */
    uint64_t seen_elapsed_ns; /* when it entered the table */

    Counter counters[FLOW_COUNT];
    Flow flows[FLOW_COUNT];
    uint64_t peak_bytes[SIZE_COUNT]; /* in the window, or UNREAD */
    uint64_t gpu_before_ns;          /* what its clients held at their baselines */
    double gpu_claim;                /* weighted GPU time whose energy has not been shared yet */
    uint64_t gpu_advanced_ns;        /* claimed for a command buffer that is still running */
    uint64_t buffer_end_ns;          /* when it was last credited more than a trickle */
    uint64_t buffer_due_ns;          /* until when its next long command buffer is expected */
} Process;

/* A long command buffer is one that outlasts the time between two readings. */
static inline bool process_runs_long_buffers(const Process *process, uint64_t at_ns) {
    return at_ns < process->buffer_due_ns && process->end_elapsed_ns == NO_TIME;
}

typedef struct {
    uint64_t pid;
    Process *process;
} PidHolder;

typedef struct {
    ARRAY(Process *) all;     /* by serial */
    ARRAY(PidHolder) holders; /* by pid: the newest process to have each */
    uint64_t last_serial;
    bool ever_read;
    Clocks read_at; /* the last good read */
} ProcessTable;

void process_table_finish(ProcessTable *table);
void process_table_advance(ProcessTable *table, bool window_closed);
/* For a reading whose processes are fresh. `window_start` is when the open window began. */
void process_table_read(ProcessTable *table, const Reading *reading, const Timeline *timeline,
                        const Clocks *window_start);
/* The process that a client seen for the first time belongs to; a new one if none fits. */
Process *process_table_owner(ProcessTable *table, const ClientReading *client,
                             const Reading *reading);
Process *process_table_holder(const ProcessTable *table, int32_t pid);
void process_end(Process *process, const Clocks *clocks);
/* Frees those that have gone, once no client points to them and they are owed no energy. */
void process_table_drop_done(ProcessTable *table);

/* Those that were measured since the last tick. */
UseSet process_measured_uses(const Process *process);
/* Why a counter or gauge of this process is UNREAD. */
const char *process_unread_reason(const ProcessReading *reading, const Metric *metric);
/* User and system time added, or UNREAD. */
uint64_t process_cpu_ns(const ProcessReading *reading);

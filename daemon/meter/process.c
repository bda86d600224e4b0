#include "daemon/meter/process.h"

#include <math.h>
#include <string.h>

#include "common/units.h"

/* A process can start after a reading's clocks were taken and still be in it. */
constexpr double READING_SLACK_S = 1.0;

const LifetimeMetric size_metrics[SIZE_COUNT] = {
    [SIZE_FOOTPRINT] = LIFETIME_MEMORY,
    [SIZE_RESIDENT] = LIFETIME_RESIDENT,
    [SIZE_GPU] = LIFETIME_GPU_MEMORY,
};

static const struct {
    int flow;
    LifetimeMetric counter;
} counted[] = {
    {USE_CPU_NS, LIFETIME_CPU},
    {USE_CPU_NJ, LIFETIME_CPU_ENERGY},
    {FLOW_CHILD_CPU_NS, LIFETIME_CHILD_CPU},
    {FLOW_INSTRUCTIONS, LIFETIME_INSTRUCTIONS},
    {FLOW_CYCLES, LIFETIME_CYCLES},
    {FLOW_IDLE_WAKEUPS, LIFETIME_IDLE_WAKEUPS},
    {FLOW_INTERRUPT_WAKEUPS, LIFETIME_INTERRUPT_WAKEUPS},
    {FLOW_PAGEINS, LIFETIME_PAGEINS},
    {FLOW_DISK_READ, LIFETIME_DISK_READ},
    {FLOW_DISK_WRITE, LIFETIME_DISK_WRITE},
};

uint64_t process_cpu_ns(const ProcessReading *reading) {
    uint64_t user_ns = reading->counters[LIFETIME_CPU_USER];
    uint64_t system_ns = reading->counters[LIFETIME_CPU_SYSTEM];
    return user_ns == UNREAD || system_ns == UNREAD ? UNREAD : user_ns + system_ns;
}

UseSet process_measured_uses(const Process *process) {
    UseSet measured = 0;
    for (int use = 0; use < USE_COUNT; use++)
        if (flow_is_measured(&process->flows[use]))
            measured |= use_set_of(use);
    return measured;
}

const char *process_unread_reason(const ProcessReading *reading, const Metric *metric) {
    if (process_cpu_ns(reading) == UNREAD)
        return "the process is another user's, or could not be read";
    return metric->kind == KIND_RATE ? "it was first read in this window, or this system does not "
                                       "count that"
                                     : "this system does not report that for the process";
}

Process *process_table_holder(const ProcessTable *table, int32_t pid) {
    size_t at = ARRAY_LOWER_BOUND(&table->holders, (uint32_t)pid);
    bool found = at < table->holders.count && table->holders.items[at].pid == (uint32_t)pid;
    return found ? table->holders.items[at].process : nullptr;
}

static void hold_pid(ProcessTable *table, Process *process) {
    uint32_t pid = (uint32_t)process->reading.pid;
    size_t at = ARRAY_LOWER_BOUND(&table->holders, pid);
    if (at == table->holders.count || table->holders.items[at].pid != pid)
        ARRAY_INSERT(&table->holders, at)->pid = pid;
    table->holders.items[at].process = process;
}

static void forget_peaks(Process *process) {
    for (int size = 0; size < SIZE_COUNT; size++)
        process->peak_bytes[size] = UNREAD;
}

static Process *add_process(ProcessTable *table, int32_t pid, const Clocks *clocks) {
    Process *process = alloc_zeroed(1, sizeof *process);
    process->serial = ++table->last_serial;
    process->start_elapsed_ns = process->end_elapsed_ns = NO_TIME;
    process->seen_elapsed_ns = clocks->elapsed_ns;
    process_reading_init(&process->reading, pid);
    forget_peaks(process);
    *ARRAY_PUSH(&table->all) = process;
    hold_pid(table, process);
    return process;
}

void process_end(Process *process, const Clocks *clocks) {
    process->just_gone = !process->gone;
    process->gone = true;
    if (process->end_elapsed_ns == NO_TIME)
        process->end_elapsed_ns = (int64_t)clocks->elapsed_ns;
}

static int64_t start_elapsed_ns(const ProcessReading *read, const Clocks *clocks) {
    double age_s = clocks->time_s - read->start_time_s;
    /* A start in the future is from before the clock was set back. */
    if (!(age_s > -READING_SLACK_S && age_s < 4e9))
        return NO_TIME;
    return (int64_t)clocks->elapsed_ns - (int64_t)(fmax(age_s, 0) * 1e9);
}

static bool started_after(const ProcessReading *read, const Clocks *then, const Clocks *now) {
    if (read->start_awake_ns != UNREAD)
        return read->start_awake_ns > then->awake_ns;
    /* The wall clock may have been set in between, and the start stamped on either side of that. */
    double after_then_s = read->start_time_s - then->time_s;
    double before_now_s = now->time_s - read->start_time_s;
    double span_s = from_nano(now->elapsed_ns - then->elapsed_ns);
    return (after_then_s > 0 && after_then_s <= span_s) ||
           (before_now_s > -READING_SLACK_S && before_now_s < span_s - 1e-3);
}

/* Gives a process born since `then` the baseline that it was born with. */
static void count_from_birth(Process *process, const Clocks *then, const Clocks *now,
                             const Timeline *timeline) {
    uint64_t birth_ns = process->reading.start_awake_ns;
    if (birth_ns == UNREAD && process->start_elapsed_ns != NO_TIME) {
        uint64_t age_ns = (uint64_t)((int64_t)now->elapsed_ns - process->start_elapsed_ns);
        birth_ns = now->awake_ns - min_u64(age_ns, now->awake_ns);
    }
    process->counted_from_ns = max_u64(then->awake_ns, min_u64(birth_ns, timeline->window_ns));
    for (size_t i = 0; i < COUNT_OF(counted); i++)
        process->counters[counted[i].flow] = (Counter){true, 0, process->counted_from_ns};
}

static Process *find_by_id(ProcessTable *table, const ProcessReading *read) {
    for (size_t i = 0; i < table->all.count; i++) {
        Process *process = table->all.items[i];
        if (process->identified && process->reading.pid == read->pid &&
            process->reading.id == read->id) {
            hold_pid(table, process);
            return process;
        }
    }
    return nullptr;
}

static Process *match(ProcessTable *table, const ProcessReading *read, const Clocks *clocks) {
    Process *holder = process_table_holder(table, read->pid);
    if (holder && holder->identified && holder->reading.id == read->id)
        return holder;
    if (holder && !holder->identified) {
        Process *known = find_by_id(table, read);
        if (known)
            return known;
        /* It opened that client unless it started afterwards. */
        if (!holder->gone && start_elapsed_ns(read, clocks) <= (int64_t)holder->seen_elapsed_ns)
            return holder;
        process_end(holder, clocks);
    }
    return add_process(table, read->pid, clocks);
}

static void take_reading(Process *process, const ProcessReading *read, const Clocks *clocks) {
    /* Only once: a start that was in the future is still wrong when the clock has caught up. */
    if (isnan(process->reading.start_time_s))
        process->start_elapsed_ns = start_elapsed_ns(read, clocks);
    ProcessReading before = process->reading;
    process->reading = *read;
    if (!read->name[0])
        memcpy(process->reading.name, before.name, NAME_BYTES);
    if (!read->script[0] && (!read->name[0] || read->zombie))
        memcpy(process->reading.script, before.script, SCRIPT_BYTES);
    if (isnan(read->start_time_s))
        process->reading.start_time_s = before.start_time_s;
    process->reading.counters[LIFETIME_CPU] = process_cpu_ns(read);
    process->identified = process->listed = true;
    process->gone = false;
    process->windows_gone = 0;
    if (!read->zombie)
        process->end_elapsed_ns = NO_TIME;
    else if (process->end_elapsed_ns == NO_TIME)
        process->end_elapsed_ns = (int64_t)clocks->elapsed_ns;
}

static void measure(Process *process, const Timeline *timeline) {
    const uint64_t *values = process->reading.counters;
    for (size_t i = 0; i < COUNT_OF(counted); i++) {
        int flow = counted[i].flow;
        Amount gain =
            counter_advance(&process->counters[flow], values[counted[i].counter], timeline->now_ns);
        flow_add(&process->flows[flow], gain, timeline);
    }
    for (int size = 0; size < SIZE_COUNT; size++) {
        uint64_t bytes = values[size_metrics[size]];
        uint64_t *peak = &process->peak_bytes[size];
        if (bytes != UNREAD && (*peak == UNREAD || bytes > *peak))
            *peak = bytes;
    }
}

void process_table_read(ProcessTable *table, const Reading *reading, const Timeline *timeline,
                        const Clocks *window_start) {
    const Clocks *now = &reading->clocks;
    const Clocks *then = table->ever_read && table->read_at.awake_ns < window_start->awake_ns
                             ? &table->read_at
                             : window_start;
    for (size_t i = 0; i < reading->processes.count; i++) {
        const ProcessReading *read = &reading->processes.items[i];
        Process *process = match(table, read, now);
        bool is_new = !process->identified;
        take_reading(process, read, now);
        if (is_new && timeline->now_ns > timeline->first_ns && started_after(read, then, now))
            count_from_birth(process, then, now, timeline);
        measure(process, timeline);
    }
    for (size_t i = 0; i < table->all.count; i++) {
        Process *process = table->all.items[i];
        if (process->identified && !process->listed)
            process_end(process, now);
    }
    table->ever_read = true;
    table->read_at = *now;
}

/* The driver keeps the first 16 bytes of a name. */
static bool has_name_of(const Process *process, const ClientReading *client) {
    return strncmp(process->reading.name, client->name, strlen(client->name)) == 0;
}

/* Unless its holder was just read, the pid may have changed hands. Only the name can tell, and that
 * all the clients that it had are gone. */
static bool may_own(const Process *holder, const ClientReading *client) {
    if (holder->listed)
        return true;
    bool lost_its_clients = holder->client_records > 0 && holder->clients == 0;
    return has_name_of(holder, client) && (holder->gone ? holder->just_gone : !lost_its_clients);
}

Process *process_table_owner(ProcessTable *table, const ClientReading *client,
                             const Reading *reading) {
    Process *holder = process_table_holder(table, client->pid);
    if (!holder || !may_own(holder, client))
        holder = add_process(table, client->pid, &reading->clocks);
    if (!holder->reading.name[0])
        memcpy(holder->reading.name, client->name, sizeof client->name);
    return holder;
}

void process_table_advance(ProcessTable *table, bool window_closed) {
    for (size_t i = 0; i < table->all.count; i++) {
        Process *process = table->all.items[i];
        process->listed = process->just_gone = false;
        for (int flow = 0; flow < FLOW_COUNT; flow++)
            flow_advance(&process->flows[flow], window_closed);
        if (window_closed) {
            forget_peaks(process);
            process->windows_gone += process->gone;
        }
    }
}

static bool is_done(const Process *process) {
    return process->gone && process->client_records == 0 && process->gpu_claim == 0;
}

void process_table_drop_done(ProcessTable *table) {
    size_t kept = 0;
    for (size_t i = 0; i < table->holders.count; i++)
        if (!is_done(table->holders.items[i].process))
            table->holders.items[kept++] = table->holders.items[i];
    table->holders.count = kept;

    kept = 0;
    for (size_t i = 0; i < table->all.count; i++) {
        if (is_done(table->all.items[i]))
            free(table->all.items[i]);
        else
            table->all.items[kept++] = table->all.items[i];
    }
    table->all.count = kept;
}

void process_table_finish(ProcessTable *table) {
    for (size_t i = 0; i < table->all.count; i++)
        free(table->all.items[i]);
    ARRAY_FREE(&table->all);
    ARRAY_FREE(&table->holders);
}

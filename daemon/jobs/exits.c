#include "daemon/jobs/exits.h"

#include <math.h>

#include "common/units.h"
#include "daemon/jobs/job.h"

/* Linux gives the children's user and system time in whole 10 ms, so this much may come later. */
constexpr uint64_t ROUNDING_NS = 20 * NS_PER_MS;

constexpr int MOST_GENERATIONS = 256;

static ExitWatch *watch_of(Job *job, const Process *process) {
    ExitWatches *watches = &job->watches;
    size_t at = ARRAY_LOWER_BOUND(watches, process->serial);
    if (at == watches->count || watches->items[at].serial != process->serial)
        ARRAY_INSERT(watches, at)->serial = process->serial;
    return &watches->items[at];
}

/* Takes as much as both hold from each, and returns that. */
static uint64_t cancel(uint64_t *one_ns, uint64_t *other_ns) {
    uint64_t both_ns = min_u64(*one_ns, *other_ns);
    *one_ns -= both_ns;
    *other_ns -= both_ns;
    return both_ns;
}

/* The member that will gain this one's time, past ancestors that went with it; or nullptr. */
static const Process *find_heir(const Job *job, const Meter *meter, const Process *process) {
    for (int i = 0; i < MOST_GENERATIONS && process && process->just_gone; i++) {
        process = process_table_holder(&meter->processes, process->reading.ppid);
        if (process && !job_follows(job, process))
            return nullptr;
    }
    return process && !process->gone ? process : nullptr;
}

static void bequeath(Job *job, const Meter *meter, const Process *process) {
    const Process *heir = find_heir(job, meter, process);
    if (!heir)
        return;
    const ExitWatch *own = watch_of(job, process);
    uint64_t read_ns = process->counters[USE_CPU_NS].value +
                       process->counters[FLOW_CHILD_CPU_NS].value + own->overdue_ns;
    watch_of(job, heir)->expected_ns += read_ns;
}

/* A parent and its child are not read at one instant, so the gain can show a reading before or
 * after the child's absence. Later than that it never comes: someone else reaped it. */
static void settle(Job *job, ExitWatch *watch, uint64_t gained_ns) {
    cancel(&gained_ns, &watch->overdue_ns);
    cancel(&gained_ns, &watch->expected_ns);
    uint64_t twice_ns = cancel(&watch->surplus_ns, &watch->expected_ns);
    job->whole.unmetered_cpu_ns += gained_ns - twice_ns;
    job->phases.items[job->phase].ledger.unmetered_cpu_ns += gained_ns;
    job->phases.items[watch->surplus_phase].ledger.unmetered_cpu_ns -= twice_ns;
    watch->surplus_ns = gained_ns;
    watch->surplus_phase = job->phase;
    watch->overdue_ns = min_u64(watch->overdue_ns, ROUNDING_NS) + watch->expected_ns;
    watch->expected_ns = 0;
}

/* A client can be caught closing once. Out of sight for longer, its last rate is no guide. */
static void note_lost_clients(Job *job, const ExitWatch *watch) {
    job->lost_gpu_time |= watch->blind_readings > 1;
}

static void follow_gpu(Job *job, const Meter *meter, const Process *process, ExitWatch *watch) {
    uint64_t now_ns = meter->clocks.awake_ns;
    uint64_t step_ns = now_ns - meter->step_from_ns;
    uint64_t used_ns = process->flows[USE_GPU_NS].step.value;
    if (used_ns > 0 && !watch->used_gpu)
        job->young_since_ns = now_ns;
    watch->used_gpu |= used_ns > 0;
    if (watch->ended || step_ns == 0)
        return;

    watch->ended = process->end_elapsed_ns != NO_TIME;
    watch->gpu_tail_ns += (uint64_t)(watch->gpu_share * (double)step_ns);
    if (!meter->clients_fresh || process->gpu_blind) {
        watch->blind_readings++;
        watch->blind_ns += step_ns;
    } else {
        if (process->clients > 0)
            watch->gpu_tail_ns = 0;
        else if (watch->had_client || watch->ended)
            note_lost_clients(job, watch);
        watch->gpu_share = fmin((double)used_ns / (double)(watch->blind_ns + step_ns), 1);
        watch->blind_readings = watch->blind_ns = 0;
    }
    watch->had_client = process->clients > 0;

    /* Only now, since a client that is missing from one walk may be back in the next. */
    if (watch->ended) {
        note_lost_clients(job, watch);
        job->whole.unread_gpu_ns += watch->gpu_tail_ns;
        job->phases.items[job->phase].ledger.unread_gpu_ns += watch->gpu_tail_ns;
    }
}

void exits_add(Job *job, const Meter *meter) {
    const ProcessTable *table = &meter->processes;
    for (size_t i = 0; i < table->all.count && job->follow.children; i++)
        if (table->all.items[i]->just_gone && job_follows(job, table->all.items[i]))
            bequeath(job, meter, table->all.items[i]);

    for (size_t i = 0; i < table->all.count; i++) {
        const Process *process = table->all.items[i];
        if (!job_follows(job, process) || (process->gone && !process->just_gone))
            continue;
        ExitWatch *watch = watch_of(job, process);
        follow_gpu(job, meter, process, watch);
        Amount gain = process->flows[FLOW_CHILD_CPU_NS].step;
        if (job->follow.children && amount_is_measured(gain))
            settle(job, watch, gain.value);
        if (process->gone)
            ARRAY_REMOVE(&job->watches, (size_t)(watch - job->watches.items), 1);
    }
}

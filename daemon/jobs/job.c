#include "daemon/jobs/job.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/units.h"

enum { MOST_MEMBERS = 128, MOST_OTHERS = 16, MOST_SERIALS = 4096 };

const Total job_use_totals[USE_COUNT] = {
    [USE_CPU_NS] = TOTAL_CPU_NS,    [USE_CPU_NJ] = TOTAL_CPU_NS, [USE_GPU_NS] = TOTAL_GPU_NS,
    [USE_GPU_NJ] = TOTAL_SHARED_NJ, [USE_ANE_NJ] = TOTAL_APPS,
};

void job_destroy(Job *job) {
    ARRAY_FREE(&job->phases);
    ARRAY_FREE(&job->members.listed);
    ARRAY_FREE(&job->others.listed);
    ARRAY_FREE(&job->serials);
    free(job);
}

static bool belongs(const Job *job, const Process *process) {
    return process && (process->reading.follows >> job->slot & 1);
}

bool job_has_member(const Job *job, uint64_t serial) {
    size_t at = ARRAY_LOWER_BOUND(&job->serials, serial);
    return at < job->serials.count && job->serials.items[at] == serial;
}

static uint64_t known_or_zero(uint64_t value) {
    return value == UNREAD ? 0 : value;
}

static void note_sizes(Member *member, const Process *process, bool is_new, const Job *job) {
    const uint64_t *counters = process->reading.counters;
    for (int size = 0; size < SIZE_COUNT; size++)
        member->peak_bytes[size] =
            max_u64(member->peak_bytes[size], known_or_zero(counters[size_metrics[size]]));

    /* The kernel's own peak catches a spike between two readings, if it rose during the job. */
    uint64_t lifetime_peak = known_or_zero(counters[LIFETIME_PEAK_MEMORY]);
    bool born_in_job = process->seen_elapsed_ns > job->start.elapsed_ns && process->counted_from_ns;
    if (is_new && !born_in_job)
        member->earlier_peak_bytes = lifetime_peak ? lifetime_peak : UNREAD;
    if (lifetime_peak > member->earlier_peak_bytes &&
        lifetime_peak > member->peak_bytes[SIZE_FOOTPRINT])
        member->peak_bytes[SIZE_FOOTPRINT] = lifetime_peak;
}

/* Enters a member, and adds its sizes to those of the step. */
static Member *enter_member(Job *job, const Process *process, Ledger *step, uint64_t *spike_bytes) {
    if (job->serials.count < MOST_SERIALS && !job_has_member(job, process->serial)) {
        size_t at = ARRAY_LOWER_BOUND(&job->serials, process->serial);
        *ARRAY_INSERT(&job->serials, at) = process->serial;
    }
    bool is_new;
    Member *member = members_enter(&job->members, process, &is_new);
    if (!process->listed)
        return member;
    uint64_t before_bytes = member->peak_bytes[SIZE_FOOTPRINT];
    note_sizes(member, process, is_new, job);
    if (member->peak_bytes[SIZE_FOOTPRINT] > before_bytes)
        *spike_bytes = max_u64(*spike_bytes, member->peak_bytes[SIZE_FOOTPRINT]);
    for (int size = 0; size < SIZE_COUNT; size++)
        step->peak_bytes[size] += known_or_zero(process->reading.counters[size_metrics[size]]);
    return member;
}

static void book(Job *job, Ledger *step, uint64_t spike_bytes) {
    step->peak_bytes[SIZE_FOOTPRINT] = max_u64(step->peak_bytes[SIZE_FOOTPRINT], spike_bytes);
    ledger_merge(&job->whole, step);
    ledger_merge(&job->phases.items[job->phase].ledger, step);
}

bool job_begin(Job *job, const Meter *meter) {
    job->start = job->end = meter->clocks;
    job->members.most = MOST_MEMBERS;
    job->others.most = MOST_OTHERS;
    ARRAY_PUSH(&job->phases)->count = 1;

    Ledger step = {0};
    uint64_t spike_bytes = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        const Process *process = meter->processes.all.items[i];
        if (process->listed && belongs(job, process))
            enter_member(job, process, &step, &spike_bytes);
    }
    book(job, &step, spike_bytes);
    return job->serials.count > 0;
}

/* A step reaches back before the job only after a failed read, or from a rail that is late. */
static uint64_t since_start(const Job *job, Amount step) {
    return step.value - amount_before(step, job->start.awake_ns);
}

static uint64_t use_in_job(const Job *job, const Meter *meter, const Process *process, int use) {
    Amount step = meter->totals[job_use_totals[use]].step;
    step.value = process->flows[use].step.value;
    return amount_is_measured(step) ? since_start(job, step) : step.value;
}

static void add_uses(Member *member, const Job *job, const Meter *meter, const Process *process,
                     uint64_t sums[USE_COUNT]) {
    unsigned measured = 0;
    for (int use = 0; use < USE_COUNT; use++) {
        uint64_t value = use_in_job(job, meter, process, use);
        member->uses[use] += value;
        sums[use] += value;
        measured |= amount_is_measured(process->flows[use].step) ? 1U << use : 0;
    }
    member->known_uses |= measured;

    unsigned read = process->listed ? 1U << USE_CPU_NS | 1U << USE_CPU_NJ : 0;
    if (meter->clients_fresh && !process->gone)
        read |= 1U << USE_GPU_NS;
    if (process->gpu_blind)
        measured &= ~(1U << USE_GPU_NS);
    member->lacking_uses = (member->lacking_uses & ~read) | (read & ~measured);
}

/* A parent's counter gains all that a child used when it reaps it. What was read from the child
 * itself is set against that, which leaves the time that only the parent can tell of. */
static int64_t unmetered_cpu_ns(const Job *job, const Meter *meter, const Process *process) {
    int64_t gained_ns = (int64_t)process->flows[FLOW_CHILD_CPU_NS].step.value;
    const Process *parent = process_table_holder(&meter->processes, process->reading.ppid);
    if (!process->just_gone || !belongs(job, parent) ||
        !parent->counters[FLOW_CHILD_CPU_NS].has_baseline)
        return gained_ns;
    return gained_ns - (int64_t)(process->counters[USE_CPU_NS].value +
                                 process->counters[FLOW_CHILD_CPU_NS].value);
}

static bool used_anything(const Process *process) {
    bool any = false;
    for (int use = 0; use < USE_COUNT; use++)
        any |= process->flows[use].step.value > 0;
    return any;
}

static void add_other(Job *job, const Meter *meter, const Process *process) {
    size_t at = ARRAY_LOWER_BOUND(&job->others.listed, process->serial);
    bool listed =
        at < job->others.listed.count && job->others.listed.items[at].serial == process->serial;
    if (!used_anything(process) && !(listed && process->just_gone))
        return;
    bool is_new;
    uint64_t sums[USE_COUNT] = {0};
    add_uses(members_enter(&job->others, process, &is_new), job, meter, process, sums);
}

bool job_add(Job *job, const Meter *meter) {
    Ledger step = {.awake_ns = meter->clocks.awake_ns - job->end.awake_ns,
                   .elapsed_ns = meter->clocks.elapsed_ns - job->end.elapsed_ns};
    job->end = meter->clocks;
    for (int total = 0; total < TOTAL_FLOW_COUNT; total++) {
        Amount amount = meter->totals[total].step;
        step.machine[total] = since_start(job, amount);
        step.measured_ns[total] = amount_overlap_ns(amount, job->start.awake_ns, UINT64_MAX);
    }

    bool whole_window = meter->window_closed && meter->timeline.window_ns >= job->start.awake_ns;
    bool anyone_left = job->follow.name[0] != '\0';
    uint64_t spike_bytes = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        const Process *process = meter->processes.all.items[i];
        /* The mark on one that had gone by then is that of an earlier job in the same slot. */
        bool is_member = belongs(job, process) && (!process->gone || process->just_gone ||
                                                   job_has_member(job, process->serial));
        if (!is_member) {
            add_other(job, meter, process);
            continue;
        }
        anyone_left |= !process->gone || (process->gpu_claim > 0 && process->windows_gone < 2);
        double window_percent = whole_window
                                    ? 100 * (double)process->flows[USE_GPU_NS].window.value /
                                          (double)meter->sample.window_ns
                                    : 0;
        step.gpu_peak_percent += window_percent;
        if (process->gone && !process->just_gone && !used_anything(process) && window_percent == 0)
            continue;
        Member *member = enter_member(job, process, &step, &spike_bytes);
        member->gpu_peak_percent = fmax(member->gpu_peak_percent, window_percent);
        add_uses(member, job, meter, process, step.uses);
        if (job->follow.children)
            step.unmetered_cpu_ns += unmetered_cpu_ns(job, meter, process);
    }
    book(job, &step, spike_bytes);
    return anyone_left;
}

bool job_mark(Job *job, const char *label) {
    size_t at = 0;
    while (at < job->phases.count && strcmp(job->phases.items[at].label, label) != 0)
        at++;
    if (at > MOST_PHASE_LABELS)
        return false;
    if (at == job->phases.count)
        snprintf(ARRAY_PUSH(&job->phases)->label, NAME_BYTES, "%s", label);
    job->phases.items[at].count++;
    job->phase = at;
    return true;
}

#include "daemon/jobs/job.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/units.h"

constexpr int MOST_MEMBERS = 128;
constexpr int MOST_OTHERS = 16;
constexpr int MOST_SERIAL_RUNS = 4096;

const Total job_use_totals[USE_COUNT] = {
    [USE_CPU_NS] = TOTAL_CPU_NS,    [USE_CPU_NJ] = TOTAL_CPU_NS, [USE_GPU_NS] = TOTAL_GPU_NS,
    [USE_GPU_NJ] = TOTAL_SHARED_NJ, [USE_ANE_NJ] = TOTAL_APPS,
};

void job_destroy(Job *job) {
    ARRAY_FREE(&job->phases);
    ARRAY_FREE(&job->members.listed);
    ARRAY_FREE(&job->others.listed);
    ARRAY_FREE(&job->watches);
    ARRAY_FREE(&job->serials);
    free(job);
}

/* The mark on one that had gone by the start is that of an earlier job in the same slot. */
bool job_follows(const Job *job, const Process *process) {
    return (process->reading.follows >> job->slot & 1) &&
           (!process->gone || process->just_gone ||
            process->end_elapsed_ns > (int64_t)job->start.elapsed_ns);
}

bool job_has_member(const Job *job, uint64_t serial) {
    size_t at = ARRAY_LOWER_BOUND(&job->serials, serial);
    return (at < job->serials.count && job->serials.items[at].first <= serial) ||
           members_list(&job->members, serial);
}

static void note_serial(Job *job, uint64_t serial) {
    size_t at = ARRAY_LOWER_BOUND(&job->serials, serial);
    if (at < job->serials.count && job->serials.items[at].first <= serial)
        return;
    if (at > 0 && job->serials.items[at - 1].last + 1 == serial)
        job->serials.items[at - 1].last = serial;
    else if (job->serials.count < MOST_SERIAL_RUNS)
        *ARRAY_INSERT(&job->serials, at) = (SerialRun){serial, serial};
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
    note_serial(job, process->serial);
    bool is_new;
    Member *member = members_enter(&job->members, process, &is_new);
    if (!process->listed)
        return member;
    uint64_t before_bytes = member->peak_bytes[SIZE_FOOTPRINT];
    note_sizes(member, process, is_new, job);
    if (member->peak_bytes[SIZE_FOOTPRINT] > before_bytes)
        *spike_bytes = max_u64(*spike_bytes, member->peak_bytes[SIZE_FOOTPRINT]);
    for (int size = 0; size < SIZE_COUNT && !process->reading.zombie; size++) {
        uint64_t bytes = process->reading.counters[size_metrics[size]];
        step->peak_bytes[size] += known_or_zero(bytes);
        step->known_sizes |= bytes != UNREAD ? 1U << size : 0;
        member->known_sizes |= bytes != UNREAD ? 1U << size : 0;
    }
    return member;
}

static void book(Job *job, Ledger *step, uint64_t spike_bytes, uint64_t window_ns) {
    step->peak_bytes[SIZE_FOOTPRINT] = max_u64(step->peak_bytes[SIZE_FOOTPRINT], spike_bytes);
    ledger_merge(&job->whole, step);
    /* A window that straddles a mark is the peak of neither phase. */
    if (job->mark_ns > window_ns)
        step->gpu_peak_percent = 0;
    ledger_merge(&job->phases.items[job->phase].ledger, step);
}

/* What the next good read brings of these is partly from before the job. */
static unsigned unread_at_start(const Meter *meter, const Process *process) {
    unsigned uses = 0;
    if (!meter->clients_fresh || process->gpu_unreadable)
        uses |= 1U << USE_GPU_NS | 1U << USE_GPU_NJ;
    if (process_cpu_ns(&process->reading) == UNREAD)
        uses |= 1U << USE_CPU_NS | 1U << USE_CPU_NJ;
    return uses;
}

bool job_begin(Job *job, const Meter *meter) {
    job->start = job->end = meter->clocks;
    job->mark_ns = job->young_since_ns = meter->clocks.awake_ns;
    job->members.most = MOST_MEMBERS;
    job->others.most = MOST_OTHERS;
    ARRAY_PUSH(&job->phases)->count = 1;

    Ledger step = {};
    uint64_t spike_bytes = 0;
    for (size_t i = 0; i < meter->processes.all.count; i++) {
        const Process *process = meter->processes.all.items[i];
        if (!process->listed || !job_follows(job, process))
            continue;
        enter_member(job, process, &step, &spike_bytes);
        job->blurred_uses |= unread_at_start(meter, process);
    }
    book(job, &step, spike_bytes, meter->timeline.window_ns);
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
    if (meter->clients_fresh)
        read |= 1U << USE_GPU_NS;
    if (process->gpu_blind)
        measured &= ~(1U << USE_GPU_NS);
    member->lacking_uses = (member->lacking_uses & ~read) | (read & ~measured);
    /* No later read can make up for it now, so exits_add judges the loss. */
    if (process->end_elapsed_ns != NO_TIME)
        member->lacking_uses &= ~(1U << USE_GPU_NS);
}

static bool used_anything(const Process *process) {
    bool any = false;
    for (int use = 0; use < USE_COUNT; use++)
        any |= process->flows[use].step.value > 0;
    return any;
}

static void add_other(Job *job, const Meter *meter, const Process *process) {
    if (!used_anything(process) &&
        !(process->just_gone && members_list(&job->others, process->serial)))
        return;
    bool is_new;
    uint64_t sums[USE_COUNT] = {};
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
        if (!job_follows(job, process)) {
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
    }
    exits_add(job, meter);
    book(job, &step, spike_bytes, meter->timeline.window_ns);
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
    job->mark_ns = job->end.awake_ns;
    return true;
}

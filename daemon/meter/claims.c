#include "daemon/meter/claims.h"

#include "common/units.h"

constexpr int MOST_WAITING = 256;

void claims_earn(Claims *claims, ProcessTable *processes, const AppTable *apps, uint64_t now_ns) {
    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        uint64_t gpu_ns = process->flows[USE_GPU_NS].step.value;
        if (gpu_ns > 0 && process->buffer_end_ns == now_ns) {
            gpu_ns -= min_u64(gpu_ns, process->gpu_advanced_ns);
            process->gpu_advanced_ns = 0;
        }
        if (!process_runs_long_buffers(process, now_ns))
            process->gpu_advanced_ns = 0;
        claims->claimed_ns += gpu_ns;
        if (gpu_ns > 0)
            process->gpu_claim += (double)gpu_ns * app_table_cost(apps, process, now_ns);
    }
}

void claims_advance(Claims *claims, ProcessTable *processes, const AppTable *apps,
                    uint64_t now_ns) {
    uint64_t span_ns = claims->unpaid_nj.until_ns - claims->unpaid_nj.from_ns;
    size_t runners = 0;
    for (size_t i = 0; i < processes->all.count; i++)
        runners += process_runs_long_buffers(processes->all.items[i], now_ns);
    if (runners == 0 || claims->claimed_ns >= span_ns)
        return;
    uint64_t each_ns = (span_ns - claims->claimed_ns) / runners;
    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        if (!process_runs_long_buffers(process, now_ns))
            continue;
        process->gpu_advanced_ns += each_ns;
        process->gpu_claim += (double)each_ns * app_table_cost(apps, process, now_ns);
    }
    claims->claimed_ns = span_ns;
}

static double sum_claims(const Claims *claims, const ProcessTable *processes) {
    double sum = 0;
    for (size_t i = 0; i < processes->all.count; i++)
        sum += processes->all.items[i]->gpu_claim;
    return sum + claims->ownerless;
}

/* Shares are cut from a running sum, so that they add up to the energy exactly. */
Amount claims_pay(Claims *claims, ProcessTable *processes, const Timeline *timeline) {
    Amount energy = claims->unpaid_nj;
    double all = sum_claims(claims, processes);
    double claimed = 0;
    uint64_t paid_nj = 0;
    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        if (process->gpu_claim == 0)
            continue;
        claimed += process->gpu_claim;
        uint64_t due_nj = share_of(energy.value, claimed / all);
        flow_add(&process->flows[USE_GPU_NJ],
                 (Amount){due_nj - paid_nj, energy.from_ns, energy.until_ns}, timeline);
        paid_nj = due_nj;
    }
    claims_cancel(claims, processes);
    return energy;
}

void claims_cancel(Claims *claims, ProcessTable *processes) {
    for (size_t i = 0; i < processes->all.count; i++)
        processes->all.items[i]->gpu_claim = 0;
    *claims = (Claims){};
}

void claims_limit_waiting(Claims *claims, ProcessTable *processes) {
    size_t waiting = 0;
    for (size_t i = 0; i < processes->all.count; i++)
        waiting += processes->all.items[i]->gone && processes->all.items[i]->gpu_claim > 0;
    if (waiting <= MOST_WAITING)
        return;
    double least = sum_claims(claims, processes) / MOST_WAITING;
    for (size_t i = 0; i < processes->all.count; i++) {
        Process *process = processes->all.items[i];
        if (process->gone && process->gpu_claim < least) {
            claims->ownerless += process->gpu_claim;
            process->gpu_claim = 0;
        }
    }
}

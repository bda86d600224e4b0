#include "daemon/source/darwin/cpu_report.h"

#include <string.h>

#include "common/text.h"
#include "daemon/source/darwin/clock_tables.h"

enum { ENERGY_QUERY, CLUSTERS_QUERY };
constexpr int CLUSTERS_LACKING = 1 << RAIL_COUNT;

static int energy_role(const char *name) {
    int rail = rail_of_channel(name);
    return rail == RAIL_GPU ? ROLE_NONE : rail;
}

/* Beside ECPU and PCPU there are ECPM, PCPM and PCPM_IDLE, which are not clusters. */
static int cluster_role(const char *name) {
    return strstr(name, "CPU") && !strstr(name, "CPM") && !strstr(name, "IDLE") ? 0 : ROLE_NONE;
}

static const ChannelQuery queries[] = {
    [ENERGY_QUERY] = {"Energy Model", nullptr, energy_role},
    [CLUSTERS_QUERY] = {"CPU Stats", "CPU Complex Performance States", cluster_role},
};
static const ChannelQuery coprocessor_query = {"PMP", "Energy Counters", energy_role};

void cpu_report_init(CpuReport *report) {
    report->subscription = (Subscription){.queries = queries, .query_count = COUNT_OF(queries)};
    report->coprocessor = (Subscription){.queries = &coprocessor_query, .query_count = 1};
}

void cpu_report_finish(CpuReport *report) {
    subscription_finish(&report->subscription);
    subscription_finish(&report->coprocessor);
    ARRAY_FREE(&report->clusters);
}

/* Some chips list these channels and never fill them. Memory always draws power, so its total
 * tells. One zero may be a counter that starts with the subscription, and is only a baseline. */
static bool coprocessor_is_unfilled(const Subscription *coprocessor, bool sampled_before) {
    for (size_t i = 0; i < coprocessor->channels.count && sampled_before; i++) {
        const Channel *channel = &coprocessor->channels.items[i];
        uint64_t value = 0;
        if (channel->role == RAIL_DRAM && channel_value(coprocessor, channel, &value))
            return value == 0;
    }
    return false;
}

/* Takes and returns a bit for each rail: those wanted, and those still not read. */
static unsigned read_coprocessor_rails(CpuReport *report, unsigned wanted, Reading *reading) {
    Subscription *coprocessor = &report->coprocessor;
    bool sampled_before = coprocessor->sample != nullptr;
    subscription_sample(coprocessor, reading->clocks.awake_ns);
    bool unfilled = coprocessor_is_unfilled(coprocessor, sampled_before);
    for (Rail rail = RAIL_ANE; rail <= RAIL_DRAM && !unfilled; rail++)
        if (wanted & 1U << rail && rail_is_listed(coprocessor, 0, rail) &&
            rail_sum_read(&report->rails[rail], coprocessor, 0, rail, reading))
            wanted &= ~(1U << rail);
    subscription_note_lacking(coprocessor, wanted, reading->clocks.awake_ns);
    return wanted;
}

/* Returns a bit for each rail that was not read. */
static unsigned read_rails(CpuReport *report, Reading *reading) {
    unsigned lacking = 0;
    for (Rail rail = RAIL_CPU; rail <= RAIL_DRAM; rail++) {
        if (rail_is_listed(&report->subscription, ENERGY_QUERY, rail))
            report->modelled_rails |= 1U << rail;
        if (!rail_sum_read(&report->rails[rail], &report->subscription, ENERGY_QUERY, rail,
                           reading))
            lacking |= 1U << rail;
    }
    /* Not for a listing that has just failed: a change of counter costs a baseline. */
    unsigned elsewhere = (1U << RAIL_ANE | 1U << RAIL_DRAM) & ~report->modelled_rails;
    if (elsewhere)
        lacking = (lacking & ~elsewhere) | read_coprocessor_rails(report, elsewhere, reading);
    return lacking;
}

static bool recall_clocks(const CpuReport *report, ClusterReading *cluster) {
    for (size_t i = 0; i < report->clusters.count; i++) {
        const ClusterReading *known = &report->clusters.items[i];
        if (strcmp(known->name, cluster->name) == 0 &&
            known->states.count == cluster->states.count) {
            cluster->clocks = known->clocks;
            return true;
        }
    }
    return false;
}

static void add_clocks(CpuReport *report, Reading *reading) {
    bool complete = true;
    for (size_t i = 0; i < reading->cpu_clusters.count; i++)
        complete &= recall_clocks(report, &reading->cpu_clusters.items[i]);
    if (complete || !retry_due(&report->clocks_retry, reading->clocks.awake_ns))
        return;

    PowerManager manager;
    power_manager_init(&manager);
    complete = true;
    for (size_t i = 0; i < reading->cpu_clusters.count; i++) {
        ClusterReading *cluster = &reading->cpu_clusters.items[i];
        if (cluster->clocks.count)
            continue;
        if (clock_table_of_cluster(&manager, cluster))
            *ARRAY_PUSH(&report->clusters) = *cluster;
        else
            complete = false;
    }
    power_manager_finish(&manager);
    retry_note(&report->clocks_retry, complete, reading->clocks.awake_ns);
}

static bool read_clusters(CpuReport *report, Reading *reading) {
    const Subscription *subscription = &report->subscription;
    bool valid = true;
    for (size_t i = 0; i < subscription->channels.count; i++) {
        const Channel *channel = &subscription->channels.items[i];
        if (channel->query != CLUSTERS_QUERY)
            continue;
        ClusterReading *cluster = ARRAY_PUSH(&reading->cpu_clusters);
        text_copy(cluster->name, sizeof cluster->name, channel->name, sizeof channel->name);
        valid &= channel_states(subscription, channel, &cluster->states);
    }
    if (!valid || reading->cpu_clusters.count == 0) {
        reading->cpu_clusters.count = 0;
        subscription_fail(subscription, CLUSTERS_QUERY, "channels for the CPU's clusters", reading,
                          PART_CPU_CLUSTERS);
        return false;
    }
    add_clocks(report, reading);
    reading_mark_read(reading, PART_CPU_CLUSTERS);
    return true;
}

void cpu_report_read(CpuReport *report, Reading *reading) {
    subscription_sample(&report->subscription, reading->clocks.awake_ns);
    unsigned lacking = read_rails(report, reading);
    if (!read_clusters(report, reading))
        lacking |= CLUSTERS_LACKING;
    subscription_note_lacking(&report->subscription, lacking, reading->clocks.awake_ns);
}

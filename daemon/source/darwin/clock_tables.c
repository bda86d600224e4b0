#include "daemon/source/darwin/clock_tables.h"

#include <stdio.h>
#include <string.h>

#include "daemon/source/darwin/private.h"

/* The numbers of `voltage-states` tables on chips that do not say which is whose. */
constexpr int EFFICIENCY_TABLE = 1;
constexpr int FASTEST_TABLE = 5;
constexpr int MIDDLE_TABLE = 22;
constexpr int MAX_CANDIDATES = 16;

constexpr double LOWEST_CLOCK_MHZ = 100.0;
constexpr double HIGHEST_CLOCK_MHZ = 10000.0;

void power_manager_init(PowerManager *manager) {
    manager->count = 0;
    io_iterator_t devices = io_services_of_class("AppleARMIODevice");
    for (io_service_t device;
         manager->count < COUNT_OF(manager->nodes) && (device = io_next(devices));) {
        char *name = manager->nodes[manager->count].name;
        if (IORegistryEntryGetName(device, name) == KERN_SUCCESS && strncmp(name, "pmgr", 4) == 0)
            manager->nodes[manager->count++].properties = io_copy_properties(device);
        io_release(device);
    }
    io_release(devices);
}

void power_manager_finish(PowerManager *manager) {
    for (size_t i = 0; i < manager->count; i++)
        cf_release(manager->nodes[i].properties);
}

static CFTypeRef power_manager_property(const PowerManager *manager, const char *key) {
    CFTypeRef found = nullptr;
    for (size_t i = 0; i < manager->count && !found; i++)
        found = cf_member_named(manager->nodes[i].properties, key);
    return found;
}

/* The order is that of the states, and repeats and dips are real. The unit, Hz or kHz, follows no
 * order of chips, but only one of the two makes a possible clock. */
static bool decode_table(CFTypeRef data, size_t most_steps, ClockTable *table) {
    *table = (ClockTable){};
    ClockStep step;
    for (size_t i = 0; i < most_steps && cf_data_entry(data, i, &step, sizeof step); i++) {
        if (step.frequency == 0) { /* OFF comes first, and padding last */
            if (i == 0)
                continue;
            break;
        }
        double mhz = step.frequency / (step.frequency >= LOWEST_CLOCK_MHZ * 1e6 ? 1e6 : 1e3);
        if (mhz < LOWEST_CLOCK_MHZ || mhz > HIGHEST_CLOCK_MHZ || table->count == MAX_STATES) {
            *table = (ClockTable){};
            break;
        }
        table->mhz[table->count++] = mhz;
    }
    return table->count > 0;
}

CFDictionaryRef gpu_node_copy_properties() {
    static const io_string_t path = GPU_NODE_PATH;
    io_registry_entry_t node = IORegistryEntryFromPath(kIOMainPortDefault, path);
    CFDictionaryRef properties = io_copy_properties(node);
    io_release(node);
    return properties;
}

static bool decode_gpu_node(ClockTable *table) {
    CFDictionaryRef properties = gpu_node_copy_properties();
    uint32_t steps = 0;
    cf_data_entry(cf_member(properties, CFSTR("perf-state-count")), 0, &steps, sizeof steps);
    bool found = decode_table(cf_member(properties, CFSTR("perf-states")), steps, table);
    cf_release(properties);
    return found;
}

bool clock_table_of_gpu(ClockTable *table) {
    PowerManager manager;
    power_manager_init(&manager);
    bool found = decode_table(power_manager_property(&manager, "voltage-states9"), SIZE_MAX, table);
    power_manager_finish(&manager);
    return found || decode_gpu_node(table);
}

/* Without "-sram", a CPU's table holds periods. */
static size_t decode_cpu_table(const PowerManager *manager, int number, ClockTable *table) {
    char key[NAME_BYTES];
    snprintf(key, sizeof key, "voltage-states%d-sram", number);
    decode_table(power_manager_property(manager, key), SIZE_MAX, table);
    return table->count;
}

static size_t count_running_states(const StateCounters *states) {
    size_t count = 0;
    for (size_t i = 0; i < states->count; i++) {
        const char *name = states->items[i].name;
        count += strcmp(name, "DOWN") != 0 && strcmp(name, "IDLE") != 0 && strcmp(name, "OFF") != 0;
    }
    return count;
}

/* The table that the device tree gives to a domain of this name, or -1. */
static int declared_table(const PowerManager *manager, const char *name) {
    CFTypeRef domains = power_manager_property(manager, "perf-domains");
    PerfDomain domain;
    for (size_t i = 0; cf_data_entry(domains, i, &domain, sizeof domain); i++)
        if (strncmp(domain.name, name, sizeof domain.name) == 0)
            return domain.table;
    return -1;
}

/* Among the slower clusters' tables of exactly this length, the one at `ordinal`, or the last. */
static int listed_table(const PowerManager *manager, size_t steps, long ordinal) {
    CFTypeRef clusters = power_manager_property(manager, "acc-clusters");
    int candidates[MAX_CANDIDATES] = {MIDDLE_TABLE, MIDDLE_TABLE + 1};
    size_t count = 0;
    AccCluster cluster;
    while (count < MAX_CANDIDATES && cf_data_entry(clusters, count, &cluster, sizeof cluster))
        candidates[count++] = cluster.table;

    int chosen = -1;
    ClockTable table;
    for (size_t i = 0; i < (count ? count : 2) && ordinal >= 0; i++) {
        if (candidates[i] != FASTEST_TABLE && candidates[i] != EFFICIENCY_TABLE &&
            decode_cpu_table(manager, candidates[i], &table) == steps) {
            chosen = candidates[i];
            ordinal--;
        }
    }
    return chosen;
}

/* Names are like ECPU, PCPU1, MCPU0 and DIE_1_PCPU. */
static int inferred_table(const PowerManager *manager, const char *name, size_t steps) {
    const char *cpu = strstr(name, "CPU");
    if (!cpu || cpu == name)
        return -1;
    ClockTable table;
    if (cpu[-1] == 'P')
        return FASTEST_TABLE;
    if (cpu[-1] == 'E' && decode_cpu_table(manager, EFFICIENCY_TABLE, &table))
        return EFFICIENCY_TABLE;
    int listed = listed_table(manager, steps, strtol(cpu + 3, nullptr, 10));
    /* A middle tier with no table of its own shares the fastest cores' clock. */
    if (listed < 0 && cpu[-1] == 'M' && decode_cpu_table(manager, FASTEST_TABLE, &table) == steps)
        return FASTEST_TABLE;
    return listed;
}

bool clock_table_of_cluster(const PowerManager *manager, ClusterReading *cluster) {
    size_t steps = count_running_states(&cluster->states);
    ClockTable *table = &cluster->clocks;
    if (decode_cpu_table(manager, declared_table(manager, cluster->name), table) < steps &&
        decode_cpu_table(manager, inferred_table(manager, cluster->name, steps), table) < steps)
        table->count = 0;
    return table->count > 0;
}

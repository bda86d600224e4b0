/* Users keep their recordings, so every release must read version-1.jsonl. Never edit that file. */
#include <math.h>

#include "daemon/recording/recording.h"
#include "tests/support/support.h"

static RecordingReader *reader;
static RecordingHeader header;
static Reading reading;

static void read_on(int readings) {
    Problem problem = {""};
    if (!reader)
        reader = recording_open(SOURCE_ROOT "/tests/source/version-1.jsonl", &header, &problem);
    cr_assert_not_null(reader, "%s", problem.text);
    while (readings--)
        cr_assert_eq(recording_read(reader, &reading, &problem), RECORDING_READING, "%s",
                     problem.text);
}

static void finish() {
    recording_close(reader);
    reading_finish(&reading);
}

TestSuite(version_1, .fini = finish, .timeout = 120);

Test(version_1, header) {
    read_on(0);
    cr_expect(header.interval_ns == 500000000 && header.simulated && !header.all_processes);
    EXPECT_JSON(scratch_keep_json(recording_machine_json(&header.machine)), "",
                "{'model':'Apple M2','gpu_cores':10,'gpu_freq_mhz':[444,612.5],"
                "'memory_bytes':17179869184,'gpu_memory_limit_bytes':12884901888}");
}

Test(version_1, clients_and_processes) {
    read_on(1);
    cr_assert(reading.clients.count == 2 && reading.processes.count == 2);
    const ClientReading *clients = reading.clients.items;
    cr_expect(clients[0].id == 4294970001 && clients[0].pid == 42 && clients[0].queue_count == 2);
    cr_expect_str_eq(clients[0].api, "Metal");
    cr_expect(reading.queues_ns.items[0] == 3000000000 && !clients[1].queues_read);

    const ProcessReading *python = &reading.processes.items[0];
    cr_expect(python->pid == 42 && python->id == 9001 && python->ppid == 40);
    cr_expect(python->parent_id == 9000 && python->app_id == 17 && !python->zombie);
    cr_expect(python->start_time_s == 1893455990.5 && python->start_awake_ns == 1500000000);
    cr_expect_str_eq(python->name, "python3.12");
    cr_expect_str_eq(python->script, "train.py");
    static const LifetimeMetric counters[] = {
        LIFETIME_CPU_USER,     LIFETIME_CPU_SYSTEM,   LIFETIME_CHILD_CPU,
        LIFETIME_RUNNABLE,     LIFETIME_BILLED,       LIFETIME_SERVICED,
        LIFETIME_INSTRUCTIONS, LIFETIME_CYCLES,       LIFETIME_MEMORY,
        LIFETIME_RESIDENT,     LIFETIME_GPU_MEMORY,   LIFETIME_WIRED,
        LIFETIME_PEAK_MEMORY,  LIFETIME_NEURAL,       LIFETIME_PAGEINS,
        LIFETIME_DISK_READ,    LIFETIME_DISK_WRITE,   LIFETIME_LOGICAL_WRITE,
        LIFETIME_CPU_ENERGY,   LIFETIME_IDLE_WAKEUPS, LIFETIME_INTERRUPT_WAKEUPS,
        LIFETIME_THREADS};
    const ProcessReading *server = &reading.processes.items[1];
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        cr_expect_eq(python->counters[counters[i]], 101 + i);
        cr_expect_eq(server->counters[counters[i]], UNREAD);
    }
    cr_expect(isnan(server->start_time_s));
}

Test(version_1, the_system) {
    read_on(1);
    cr_expect(reading.clocks.time_s == 1893456000.125 && reading.tick);
    cr_expect(reading.clocks.awake_ns == 7000000000 && reading.clocks.elapsed_ns == 9000000000);
    cr_assert(reading.apps.count == 1 && reading.all_apps.count == 1);
    cr_expect(reading.apps.items[0].id == 17 && reading.apps.items[0].gpu_energy_nj == 52000000);
    const AppReading *app = reading.all_apps.items;
    cr_expect(app->cpu_ns == 1 && app->cpu_energy_nj == 2 && app->ane_energy_nj == 3);
    cr_expect(reading.gpu_states.count == 3 && reading.gpu_states.items[1].ticks == 300);
    cr_expect_str_eq(reading.gpu_throttle_states.items[0].name, "NO_CLTM");
    cr_expect_str_eq(reading.gpu_limit_states.items[0].name, "100%");
    cr_expect(reading.cpu_busy_ticks == UINT32_MAX && reading.cpu_idle_ticks == 20);
    cr_assert_eq(reading.cpu_clusters.count, 1);
    const ClusterReading *cluster = reading.cpu_clusters.items;
    cr_expect(cluster->states.items[1].ticks == 6 && cluster->clocks.mhz[0] == 600);
    cr_expect_eq(reading.rails[RAIL_GPU].nj, 81000000);
    cr_expect_eq(reading.rails[RAIL_CPU].nj, 9007199254740993);
    cr_expect_eq(reading.rails[RAIL_CPU].at_ns, 6100000000);
    cr_expect_eq(reading.rails[RAIL_DRAM].nj, UINT64_MAX - 1);
    cr_expect_str_eq(reading.parts[PART_RAIL + RAIL_ANE].reason, "no such rail");
    cr_expect(reading.gauges[SYSTEM_GPU_TEMP] == 61.5 && reading.gauges[SYSTEM_BATTERY] == 80);
    cr_expect_str_eq(reading.parts[PART_GAUGE + SYSTEM_FAN].reason, "the machine has no fan");
}

Test(version_1, patches) {
    const Part *temperature = &reading.parts[PART_GAUGE + SYSTEM_GPU_TEMP];
    read_on(2);
    cr_expect(!reading.tick && temperature->read_ns == 7000000000);
    cr_expect(reading.queues_ns.count == 1 && reading.queues_ns.items[0] == 3200000000);
    cr_expect(reading.processes.items[0].zombie);
    cr_expect_eq(reading.processes.items[0].counters[LIFETIME_THREADS], UNREAD);
    cr_expect_eq(reading.processes.items[0].counters[LIFETIME_CPU_USER], 101);
    read_on(1);
    cr_expect(reading.tick && temperature->read_ns == 7500000000);
    cr_expect_eq(reading.parts[PART_ALL_APPS].read_ns, 7000000000);
    cr_expect_eq(reading.parts[PART_CLIENTS].state, PART_FAILED);
    cr_expect_str_eq(reading.parts[PART_CLIENTS].reason, "the walk failed");
    cr_expect(reading.processes.count == 1 && reading.gpu_states.items[2].ticks == 12000000);
}

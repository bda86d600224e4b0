/* The method `counters`: totals since the start, which never fall. */
#include "tests/daemon/fixtures.h"

TestSuite(counters, .timeout = SUITE_TIMEOUT_S);

static void run_once(Mac *mac, const char *name) {
    mac_use_gpu(mac, mac_spawn(mac, 7, name), 0.5);
    mac_use_cpu(mac, 7, 0.25, 1);
    mac_read(mac, (MacStep){.gpu_j = 4});
    mac_kill(mac, 7);
}

Test(counters, outlive_their_processes_and_the_week) {
    Mac *mac = mac_with_trainer(nullptr);
    run_once(mac, "job");
    mac_read(mac, (MacStep){.asleep_s = 86400 * 9});
    run_once(mac, "job");
    json_t *counters = answer_of(mac, "counters", "{}");
    EXPECT_NUMBER(counters, "awake_s", 3);
    EXPECT_NUMBER(counters, "totals.gpu_energy_j", 8);
    EXPECT_NULL(counters, "totals.cpu_energy_j");
    json_t *row = value_at(counters, "processes[name=job]");
    EXPECT_NUMBER(row, "gpu_time_s", 1);
    EXPECT_NUMBER(row, "gpu_energy_j", 8);
    EXPECT_NUMBER(row, "cpu_time_s", 0.5);
    EXPECT_NUMBER(row, "cpu_energy_j", 2);
}

Test(counters, names_past_the_limit_count_under_other_until_a_row_has_idled_for_an_hour) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    for (int i = 0; i < 300; i++)
        run_once(mac, scratch_format("job-%d", i));
    json_t *counters = answer_of(mac, "counters", "{}");
    EXPECT_COUNT(counters, "processes", 256);
    EXPECT_NUMBER(counters, "other.gpu_time_s", 44 * 0.5);

    mac_wait(mac, 2, (MacStep){.after_s = 1900});
    run_once(mac, "newcomer");
    counters = answer_of(mac, "counters", "{}");
    EXPECT_COUNT(counters, "processes", 256);
    EXPECT_NUMBER(counters, "processes[name=newcomer].gpu_time_s", 0.5);
    EXPECT_NUMBER(counters, "totals.gpu_time_s", 301 * 0.5);
}

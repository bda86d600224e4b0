/* Sums over several processes, some of which are partly unknown. */
#include "tests/daemon/fixtures.h"

TestSuite(groups, .timeout = SUITE_TIMEOUT_S);

/* The second trainer exits before its process can be read: only its client tells of it. */
static Mac *mac_with_glimpsed_namesake() {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_use_gpu(mac, mac_spawn(mac, 43, "trainer"), 0.1);
    mac_set(mac, "processes.43", "null");
    for (int second = 0; second < 3; second++) {
        mac_use_gpu(mac, client, 0.5);
        mac_use_cpu(mac, TRAINER, 0.25, 2);
        mac_read(mac, (MacStep){.gpu_j = 6});
        mac_kill(mac, 43);
    }
    return mac;
}

Test(groups, a_member_that_was_only_glimpsed_does_not_hide_the_others) {
    Mac *mac = mac_with_glimpsed_namesake();
    json_t *summary = answer_of(mac, "summary", "{'by':'name'}");
    EXPECT_NUMBER(summary, "processes[0].count", 2);
    EXPECT_NUMBER(summary, "processes[0].cpu_time_s", 0.75);
    EXPECT_NUMBER(summary, "processes[0].energy_j", 24);
    EXPECT_JSON(answer_of(mac, "history", "{'name':'trainer'}"), "series.cpu_percent",
                "[25,25,25]");
    EXPECT_NULL(summary_of(mac), "processes[pid=43].cpu_time_s");
}

Test(groups, one_that_stays_unreadable_makes_its_group_null_and_the_rest_other) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set_queues(mac, mac_spawn(mac, 43, "trainer"), "null");
    mac_use_gpu(mac, client, 0.5);
    mac_wait(mac, 3, (MacStep){});
    json_t *summary = answer_of(mac, "summary", "{'by':'name'}");
    EXPECT_NULL(summary, "processes[0].gpu_time_s");
    cr_expect_str_not_empty(text_at(summary, "unavailable[process.gpu_time_s]"));
    EXPECT_NUMBER(summary, "other.gpu_time_s", 0.5);
    expect_conserved(summary);
}

Test(groups, an_exit_leaves_its_groups_memory_known) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set(mac, "processes.42.memory_bytes", "8192");
    mac_spawn(mac, 43, "trainer");
    mac_wait(mac, 2, (MacStep){});
    mac_kill(mac, 43);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(answer_of(mac, "summary", "{'by':'name','since':'1s'}"),
                  "processes[0].memory_bytes_max", 8192);
}

Test(groups, an_app_is_found_by_its_own_name) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_join_app(mac, TRAINER, 1, "Terminal");
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){});
    EXPECT_NUMBER(answer_of(mac, "summary", "{'by':'app','name':'terminal'}"),
                  "processes[0].gpu_time_s", 0.5);
    EXPECT_COUNT(answer_of(mac, "snapshot", "{'by':'app','name':'terminal'}"), "processes", 1);
    EXPECT_COUNT(answer_of(mac, "snapshot", "{'name':'terminal'}"), "processes", 0);
}

Test(groups, rolled_up_memory_adds_only_those_that_ran_at_once) {
    Mac *mac = mac_create();
    mac_spawn(mac, TRAINER, "trainer");
    mac_set(mac, "processes.42.memory_bytes", "4096");
    mac_baseline(mac);
    for (int pid = 100; pid < 124; pid++) {
        mac_spawn(mac, pid, "trainer");
        mac_set(mac, scratch_format("processes.%d.memory_bytes", pid), "%d", 1 << 20);
        mac_wait(mac, 2, (MacStep){.after_s = 5});
        mac_kill(mac, pid);
    }
    mac_wait(mac, 70, (MacStep){.after_s = 60});
    json_t *history = answer_of(mac, "history", "{'name':'trainer','step':'1m','stat':'max'}");
    for (int minute = 0; minute < 4; minute++)
        EXPECT_NUMBER(history, scratch_format("series.memory_bytes[%d]", minute), (1 << 20) + 4096);
    EXPECT_NUMBER(history, "series.memory_bytes[5]", 4096);
}

Test(groups, a_series_that_is_null_throughout_has_a_reason) {
    json_t *history =
        answer_of(mac_with_glimpsed_namesake(), "history", "{'metrics':['fan_rpm','gpu_power_w']}");
    cr_expect_str_not_empty(text_at(history, "unavailable.fan_rpm"));
    EXPECT_ABSENT(history, "unavailable.gpu_power_w");
}

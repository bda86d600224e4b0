#include "tests/daemon/fixtures.h"

TestSuite(events, .timeout = SUITE_TIMEOUT_S);

static json_t *events_of(Mac *mac) {
    return answer_of(mac, "events", "{}");
}

Test(events, a_quiet_start_has_none) {
    Mac *mac = mac_create();
    mac_spawn(mac, TRAINER, "trainer");
    mac_set(mac, "gauges", "{'gpu_recoveries':3,'on_battery':0}");
    mac_baseline(mac);
    mac_wait(mac, 5, (MacStep){});
    EXPECT_COUNT(events_of(mac), "events", 0);
}

Test(events, starts_and_exits_come_in_order_within_a_range_and_a_limit) {
    Mac *mac = mac_with_trainer(nullptr);
    for (int pid = 100; pid < 105; pid++) {
        mac_use_gpu(mac, mac_spawn(mac, pid, "python"), 0.1);
        mac_set(mac, scratch_format("processes.%d.script", pid), "'eval.py'");
        mac_wait(mac, 5, (MacStep){});
        mac_kill(mac, pid);
        mac_wait(mac, 5, (MacStep){});
    }
    TestDaemon *daemon = mac_replay(mac);
    json_t *result = ask(daemon, "events", "{}");
    EXPECT_COUNT(result, "events", 10);
    for (int i = 0; i < 10; i++) {
        json_t *event = value_at(result, scratch_format("events[%d]", i));
        int pid = 100 + i / 2;
        EXPECT_TEXT(event, "type", i % 2 ? "process_exit" : "process_start");
        EXPECT_NUMBER(event, "pid", pid);
        EXPECT_TEXT(event, "script", "eval.py");
        EXPECT_NEAR(event, "time", MAC_EPOCH_S + 5 * i + 0.5, 0.501);
    }
    result = ask(daemon, "events", "{'limit':3}");
    EXPECT_COUNT(result, "events", 3);
    EXPECT_NUMBER(result, "omitted", 7);
    EXPECT_NUMBER(result, "events[-1].pid", 104);
    EXPECT_COUNT(ask(daemon, "events", "{'types':['process_exit','sleep']}"), "events", 5);
    result = ask(daemon, "events", "{'since':'42s','until':'32s'}");
    EXPECT_COUNT(result, "events", 2);
    EXPECT_NUMBER(result, "events[0].pid", 101);
    test_daemon_stop(daemon);
}

Test(events, sleep_has_its_start_and_its_length) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_wait(mac, 3, (MacStep){});
    mac_read(mac, (MacStep){.asleep_s = 1234});
    json_t *result = events_of(mac);
    EXPECT_COUNT(result, "events", 1);
    EXPECT_NUMBER(result, "events[type=sleep].time", MAC_EPOCH_S + 3);
    EXPECT_NUMBER(result, "events[type=sleep].duration_s", 1234);
}

Test(events, a_source_fails_and_recovers_once) {
    Mac *mac = mac_with_trainer(nullptr);
    mac_read(mac, (MacStep){});
    mac_set(mac, "errors.clients", "'the registry did not answer'");
    mac_wait(mac, 30, (MacStep){.failing = ARGS("clients")});
    mac_set(mac, "errors", "null");
    mac_wait(mac, 30, (MacStep){});
    json_t *result = events_of(mac);
    EXPECT_COUNT(result, "events", 2);
    EXPECT_TEXT(result, "events[type=source_failed].source", "clients");
    EXPECT_TEXT(result, "events[type=source_failed].reason", "the registry did not answer");
    EXPECT_TEXT(result, "events[type=source_recovered].source", "clients");
}

Test(events, throttling_and_recoveries) {
    Mac *mac = mac_create();
    mac_set(mac, "gpu_throttle_states", "{'NO_CLTM':0,'P1':0}");
    mac_set(mac, "gauges.gpu_recoveries", "2");
    mac_baseline(mac);
    for (int second = 1; second <= 150; second++) {
        bool throttled = second > 20 && second <= 60;
        mac_add(mac, 24000000, "gpu_throttle_states.%s", throttled ? "P1" : "NO_CLTM");
        mac_add(mac, second == 100, "gauges.gpu_recoveries");
        mac_read(mac, (MacStep){});
    }
    json_t *result = events_of(mac);
    EXPECT_COUNT(result, "events", 3);
    EXPECT_NEAR(result, "events[type=throttle_start].time", MAC_EPOCH_S + 20.5, 0.501);
    EXPECT_NEAR(result, "events[type=throttle_end].time", MAC_EPOCH_S + 60.5, 0.501);
    EXPECT_NEAR(result, "events[type=gpu_recovery].time", MAC_EPOCH_S + 99.5, 0.501);
}

Test(events, unplugged_is_the_last_change_to_battery) {
    Mac *mac = mac_create();
    mac_set(mac, "gauges", "{'on_battery':0,'battery_percent':100,'system_power_w':12}");
    mac_baseline(mac);
    mac_wait(mac, 10, (MacStep){});
    TestDaemon *daemon = mac_replay(mac);
    EXPECT_CONTAINS(text_at(ask_refused(daemon, "summary", "{'since':'unplugged'}"), "message"),
                    "battery");
    test_daemon_stop(daemon);

    for (int stage = 0; stage < 6; stage++) {
        mac_set(mac, "gauges.on_battery", "%d", stage != 1);
        mac_set(mac, "gauges.battery_percent", "%d", 99 - stage);
        mac_wait(mac, 10, (MacStep){});
    }
    json_t *result = events_of(mac);
    cr_expect_eq(count_events(result, "on_battery"), 2);
    EXPECT_NUMBER(result, "events[type=on_mains].battery_percent", 98);
    json_t *summary = answer_of(mac, "summary", "{'since':' Unplugged'}");
    EXPECT_NEAR(summary, "from", MAC_EPOCH_S + 30.5, 0.501);
    EXPECT_NUMBER(summary, "battery.from_percent", 97);
    EXPECT_NUMBER(summary, "battery.to_percent", 94);
    EXPECT_NUMBER(summary, "totals.system_energy_j", 12 * number_at(summary, "covered_s"));
}

Test(events, a_storm_of_processes_does_not_push_out_the_unplugging) {
    Mac *mac = mac_create();
    mac_set(mac, "gauges", "{'on_battery':0,'battery_percent':80}");
    mac_baseline(mac);
    mac_read(mac, (MacStep){});
    mac_set(mac, "gauges.on_battery", "1");
    for (int second = 0; second < 200; second++) {
        for (int pid = 100; pid < 200; pid++)
            mac_use_gpu(mac, mac_spawn(mac, pid, "shader"), 0.001);
        mac_read(mac, (MacStep){});
        mac_set(mac, "clients", "{}");
    }
    EXPECT_NEAR(answer_of(mac, "summary", "{'since':'unplugged'}"), "from", MAC_EPOCH_S + 1.5,
                0.501);
}

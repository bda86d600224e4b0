#include "tests/simmac/driver.h"
#include "tests/support/support.h"

#define RECORD SIMMAC_PROGRAM("simmac-record")

TestSuite(record, .timeout = 120);

static Outcome record_laptop(int seconds) {
    json_t *machine = sim_machine(nullptr);
    for (int i = 1; i <= seconds; i++)
        json_array_append_new(value_at(machine, "frames"), json_pack("{si}", "at_s", 1000 + i));
    Outcome outcome = RUN(RECORD, scratch_write("machine.json", show_json(machine)));
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return outcome;
}

Test(record, reports_the_calls_of_each_frame_with_nobody_subscribed) {
    json_t *report = parse_json(record_laptop(12).err);
    EXPECT_NUMBER(report, "leaks", 0);
    EXPECT_COUNT(report, "calls", 13);
    EXPECT_JSON(report, "calls[10].ioreport", "{'gpu':1}");
    EXPECT_NUMBER(report, "calls[10].smc", 0);
    EXPECT_JSON(report, "calls[11].ioreport", "{'gpu':1,'pmgr':1}");
    cr_expect_gt(number_at(report, "calls[11].smc"), 0);
}

Test(record, its_recording_replays_with_the_machines_figures) {
    TestDaemon *daemon = test_daemon_replay(scratch_write("laptop.jsonl", record_laptop(5).out));
    EXPECT_JSON(ask(daemon, "status", "{}"), "machine.gpu_freq_mhz[1]", "1000");
    json_t *snapshot = ask(daemon, "snapshot", "{}");
    EXPECT_JSON(snapshot, "simulated", "true");
    EXPECT_NUMBER(snapshot, "system.gpu_power_w", 10);
    EXPECT_NUMBER(snapshot, "processes[pid=700].gpu_percent", 50);
}

Test(record, a_bad_file_is_refused_with_its_cause) {
    Outcome outcome = RUN(RECORD, scratch_write("bad.json", "{\"frames\":[{},{\"smc\":[]}]}"));
    cr_expect_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "bad.json: frame 2: smc is not an object");
    cr_expect_str_empty(outcome.out);
    EXPECT_CONTAINS(RUN(RECORD, scratch_path("absent.json")).err, "absent.json");
}

#include <string.h>
#include <unistd.h>

#include "tests/client/fixture.h"
#include "tests/simmac/driver.h"

TestSuite(doctor, .timeout = 300);

/* Twenty seconds at 10 W, with these shares of each second and of each joule accounted for. */
static json_t *examine(double powered, double clients, double apps) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 42, "python");
    mac_join_app(mac, 42, 7, "Terminal");
    mac_add(mac, 0, "apps.7.gpu_energy_nj");
    mac_baseline(mac);
    for (int i = 0; i < 20; i++) {
        mac_use_gpu(mac, client, clients);
        mac_add(mac, (int64_t)(apps * 10e9), "apps.7.gpu_energy_nj");
        mac_read(mac, (MacStep){.gpu_j = 10, .gpu_busy = powered});
    }
    Outcome outcome = CTL(mac_replay(mac), "doctor", "--json");
    EXPECT_STATUS(outcome, 0);
    return parse_json(outcome.out);
}

Test(doctor, counters_are_checked_against_each_other) {
    json_t *sound = examine(0.9, 0.85, 0.97);
    EXPECT_TEXT(sound, "checks[0].verdict", "agree");
    EXPECT_TEXT(sound, "checks[1].verdict", "agree");
    json_t *too_much = examine(0.2, 0.9, 3);
    EXPECT_TEXT(too_much, "checks[0].verdict", "disagree");
    EXPECT_TEXT(too_much, "checks[1].verdict", "disagree");
    json_t *too_little = examine(0.9, 0.02, 0.02);
    EXPECT_TEXT(too_little, "checks[0].verdict", "disagree");
    EXPECT_TEXT(too_little, "checks[1].verdict", "disagree");
    EXPECT_TEXT(examine(0.12, 0.01, 1), "checks[0].verdict", "skipped");
}

Test(doctor, a_missing_source_is_explained_and_is_no_failure) {
    Outcome outcome = CTL(mac_replay(fixture_mac()), "doctor");
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(line_with(outcome.out, "clients, "), "energy.gpu");
    EXPECT_CONTAINS(outcome.out, "Not working\n");
    EXPECT_CONTAINS(outcome.out, "energy.cpu");
    EXPECT_CONTAINS(outcome.out, "Why: ");
    EXPECT_CONTAINS(outcome.out, "only what was recorded");
}

Test(doctor, a_report_that_cannot_be_made_leaves_no_file_and_harms_none) {
    TestDaemon *daemon = mac_replay(fixture_mac());
    Outcome outcome = CTL(daemon, "doctor", "--report", scratch_path("mac.json"));
    EXPECT_STATUS(outcome, 1);
    EXPECT_CONTAINS(outcome.err, "no report was saved");
    cr_expect_neq(access(scratch_path("mac.json"), F_OK), 0);
    const char *path = scratch_write("old.json", "precious");
    EXPECT_CONTAINS(CTL(daemon, "doctor", "--report", path).err, "exists");
    cr_expect_str_eq(scratch_read(path), "precious");
}

Test(doctor, a_failing_source_gets_advice_and_the_report_loads_in_the_simulator) {
    SimDaemon *sim = sim_start(sim_machine("{'fail':'IOServiceOpen'}"), nullptr);
    sim_tick(sim, 12);
    const char *path = scratch_path("mac.json");
    Outcome outcome = CTL(sim->daemon, "doctor", "--report", path);
    EXPECT_STATUS(outcome, 0);
    EXPECT_CONTAINS(strstr(outcome.out, "Not working"), "gpu_temp_c");
    EXPECT_CONTAINS(outcome.out, "saves what a maintainer needs");
    EXPECT_CONTAINS(outcome.out, "against residency: agree");
    EXPECT_LACKS(scratch_read(path), "python");
    Outcome loaded = RUN(SIMMAC_PROGRAM("simmac-record"), path);
    EXPECT_STATUS(loaded, 0);
    EXPECT_CONTAINS(loaded.out, "gpu_states");
}

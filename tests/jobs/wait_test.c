/* `gpuprocctl wait`, on a clock that the tests move. */
#include "tests/jobs/lab.h"

TestSuite(wait, .timeout = 180);

static Program *start_wait(Lab *lab, Args arguments) {
    Args wait = ARGS(GPUPROCCTL, "--socket", lab->daemon->socket_path, "wait");
    return program_start((Launch){.argv = args_join(wait, arguments)});
}

/* Returns how many ticks it took. */
static int tick_until_it_ends(Lab *lab, Program *wait) {
    int ticks = 0;
    WAIT_UNTIL(program_has_ended(wait) || (sim_tick(lab->sim, 1), ticks++, false));
    return ticks;
}

/* One reading a second, of a GPU that is busy where `pattern` has a '#', and unknown at a '?'. */
static const char *recording_of(const char *pattern) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 42, "ollama");
    mac_baseline(mac);
    for (const char *at = pattern; *at; at++) {
        mac_use_gpu(mac, client, *at == '#' ? 0.9 : 0);
        mac_read(mac, (MacStep){.gpu_busy = *at == '#' ? 0.9 : 0,
                                .asleep_s = *at == 'z' ? 5 : 0,
                                .failing = *at == '?' ? ARGS("gpu_states") : nullptr});
    }
    return mac_recording(mac);
}

static Outcome wait_for_idle(const char *pattern) {
    return RUN(GPUPROCCTL, "--replay", recording_of(pattern), "--speed", "50", "wait",
               "gpu_percent < 5", "--for", "4s");
}

Test(wait, use_an_unknown_value_or_a_sleep_starts_the_time_anew) {
    for (Args pattern = ARGS("###...#...#...#...#", "###...?...?...?...?", "###...z..z..z..z..#");
         *pattern; pattern++) {
        Outcome outcome = wait_for_idle(*pattern);
        cr_expect_eq(outcome.status, 1, "%s: %s", *pattern, outcome.err);
        EXPECT_CONTAINS(outcome.err, "the recording has ended");
    }
    cr_expect_eq(wait_for_idle(scratch_format("###...#%0500d", 0)).status, 0);
}

Test(wait, it_ends_no_sooner_than_the_condition_has_held_for_long_enough) {
    Lab *lab = lab_open(12);
    Program *wait = start_wait(lab, ARGS("gpu_temp_c < 50 and gpu_percent > 5", "--for", "10s"));
    WAIT_UNTIL(number_at(ask(lab->daemon, "status", "{}"), "daemon.connections") == 2);
    sim_tick(lab->sim, 30);
    cr_assert_not(program_has_ended(wait));
    sim_do(lab->sim, "{'merge':{'smc':{'Tg05':['flt ','00002042'],'Tg0D':['flt ','00002042']}}}");
    cr_expect_geq(tick_until_it_ends(lab, wait), 11);
    Outcome outcome = program_wait(wait);
    cr_expect(outcome.status == 0 && !outcome.out[0] && !outcome.err[0], "%s", outcome.err);
}

Test(wait, a_temperature_from_before_it_began_does_not_count) {
    Lab *lab = lab_open(12);
    sim_do(lab->sim, "{'merge':{'smc':{'Tg05':['flt ','0000b442'],'Tg0D':['flt ','0000b442']}}}");
    sim_tick(lab->sim, 1);
    cr_assert_str_eq(CTL(lab->daemon, "get", "gpu_temp_c").out, "55\n");
    Program *wait = start_wait(lab, ARGS("gpu_temp_c < 60", "--timeout", "1s"));
    tick_until_it_ends(lab, wait);
    cr_expect_eq(wait->status, 4);
}

Test(wait, a_timeout_exits_4_and_tells_the_last_value) {
    Outcome outcome = CTL(lab_open(2)->daemon, "wait", "gpu_percent<5", "--timeout", "3s");
    cr_expect_eq(outcome.status, 4);
    EXPECT_CONTAINS(outcome.err, "timed out: gpu_percent is 60");
}

Test(wait, an_unknown_value_satisfies_nothing) {
    Lab *lab = lab_open(2);
    const Args cases[] = {ARGS("gpu_throttled_percent != 1"), ARGS("gpu_throttled_percent < 1"),
                          ARGS("cpu_percent < 1", "--pid", "400"),
                          ARGS("gpu_percent < 1", "--name", "nobody")};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Args arguments = args_join(cases[i], ARGS("--timeout", "500ms"));
        cr_expect_eq(program_wait(start_wait(lab, arguments)).status, 4, "%s", cases[i][0]);
    }
}

Test(wait, the_matching_processes_are_added_up) {
    Lab *lab = lab_open(2);
    lab_spawn(lab, (LabProcess){.pid = 800, .name = "python3"});
    lab_use_gpu(lab, 800, 0.2);
    sim_tick(lab->sim, 2);
    cr_expect_eq(CTL(lab->daemon, "wait", "gpu_percent == 70", "--name", "Python").status, 0);
    cr_expect_eq(CTL(lab->daemon, "wait", "gpu_percent", "=", "20", "--pid", "800").status, 0);
}

Test(wait, a_pid_that_has_gone_ends_it_with_1) {
    Lab *lab = lab_open(2);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_use_gpu(lab, 800, 0.2);
    sim_tick(lab->sim, 2);
    Program *wait = start_wait(lab, ARGS("gpu_percent > 90", "--pid", "800"));
    lab_reap(lab, 800);
    tick_until_it_ends(lab, wait);
    cr_expect_eq(wait->status, 1);
    EXPECT_CONTAINS(program_err(wait), "no process has pid 800");
}

Test(wait, a_metric_of_the_wrong_kind_is_a_usage_error) {
    Outcome machines = RUN(GPUPROCCTL, "wait", "gpu_temp_c < 50", "--pid", "1");
    cr_expect_eq(machines.status, 2);
    EXPECT_CONTAINS(machines.err, "takes no --pid");
    Outcome own = RUN(GPUPROCCTL, "wait", "threads > 1");
    cr_expect_eq(own.status, 2);
    EXPECT_CONTAINS(own.err, "needs --pid");
}

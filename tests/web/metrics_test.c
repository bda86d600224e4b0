/* `gpuprocctl metrics`. */
#include <math.h>
#include <string.h>

#include "client/web/exposition.h"
#include "tests/web/fixture.h"

TestSuite(metrics, .timeout = SUITE_TIMEOUT_S);

#define MACHINE(name) "gpuproc_" name "{simulated=\"true\"}"
#define PROCESS(name, of) "gpuproc_process_" name "{name=\"" of "\",simulated=\"true\"}"

static const char *scrape(TestDaemon *daemon) {
    Outcome outcome = CTL(daemon, "metrics");
    REQUIRE(outcome.status == 0, "%s", outcome.err);
    return outcome.out;
}

static const char *scrape_mac(Mac *mac) {
    TestDaemon *daemon = mac_replay(mac);
    const char *text = scrape(daemon);
    test_daemon_stop(daemon);
    return text;
}

/* NAN if the series is not there. */
static double value_of(const char *text, const char *series) {
    const char *line = strstr(text, scratch_format("\n%s ", series));
    return line ? strtod(line + strlen(series) + 2, nullptr) : NAN;
}

#define EXPECT_SERIES(text, series, wanted) \
    cr_expect(fabs(value_of(text, series) - (wanted)) < 1e-6, "%s is %g", series, \
              value_of(text, series))

/* Of the series whose lines start so. */
static double sum_of(const char *text, const char *start, int *count) {
    double sum = 0;
    *count = 0;
    for (start = scratch_format("\n%s", start); (text = strstr(text, start)); ++*count)
        sum += strtod(strrchr(first_line(++text), ' '), nullptr);
    return sum;
}

static void expect_valid(const char *text) {
    Outcome checked =
        program_run((Launch){.argv = ARGS("promtool", "check", "metrics"), .input = text});
    cr_expect_eq(checked.status, 0, "%s%s", checked.out, checked.err);
}

Test(metrics, pass_promtool) {
    program_require("promtool");
    TestDaemon *demo = test_daemon_replay(DEMO);
    ask(demo, "job.start", "{'job':'train','name':'python'}");
    EXPECT_CONTAINS(scrape(demo), "\ngpuproc_job_wall_seconds_total{job_name=\"train\"");
    expect_valid(scrape(demo));
    expect_valid(scrape_mac(mac_with_hostile_names()));
    expect_valid(scrape(test_daemon_start(ARGS(GPUPROCD))));
}

Test(metrics, are_in_base_units) {
    Mac *mac = mac_create();
    mac_set(mac, "gauges", "{'gpu_temp_c':61.5,'fan_rpm':1200,'battery_percent':80}");
    mac_baseline(mac);
    mac_read(mac, (MacStep){.after_s = 2, .gpu_j = 10, .gpu_busy = 0.25, .gpu_state = 2});
    const char *text = scrape_mac(mac);
    EXPECT_SERIES(text, MACHINE("gpu_ratio"), 0.25);
    EXPECT_SERIES(text, MACHINE("gpu_freq_hertz"), 800e6);
    EXPECT_SERIES(text, MACHINE("gpu_power_watts"), 5);
    EXPECT_SERIES(text, MACHINE("gpu_temp_celsius"), 61.5);
    EXPECT_SERIES(text, MACHINE("fan_revolutions_per_second"), 20);
    EXPECT_SERIES(text, MACHINE("battery_ratio"), 0.8);
    EXPECT_SERIES(text, MACHINE("gpu_energy_joules_total"), 10);
    EXPECT_SERIES(text, MACHINE("awake_seconds_total"), 2);
    EXPECT_CONTAINS(text, "# TYPE gpuproc_gpu_energy_joules_total counter\n");
    EXPECT_CONTAINS(text, "# TYPE gpuproc_gpu_power_watts gauge\n");
}

Test(metrics, counters_stand_when_a_process_exits_and_its_namesake_adds_to_them) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    for (int runs = 1; runs <= 2; runs++) {
        mac_use_gpu(mac, mac_spawn(mac, 7, "job"), 0.5);
        mac_use_cpu(mac, 7, 0.25, 1);
        mac_read(mac, (MacStep){.gpu_j = 4});
        mac_kill(mac, 7);
        for (int i = 0; i < 3; i++)
            mac_read(mac, (MacStep){});
        const char *text = scrape_mac(mac);
        EXPECT_SERIES(text, PROCESS("gpu_time_seconds_total", "job"), 0.5 * runs);
        EXPECT_SERIES(text, PROCESS("gpu_energy_joules_total", "job"), 4 * runs);
        EXPECT_SERIES(text, PROCESS("cpu_time_seconds_total", "job"), 0.25 * runs);
        EXPECT_SERIES(text, PROCESS("cpu_energy_joules_total", "job"), runs);
        EXPECT_LACKS(text, "gpuproc_process_memory_bytes");
    }
}

Test(metrics, no_counter_falls_under_churn_and_failing_reads) {
    Dice dice = {7};
    Mac *mac = mac_create();
    mac_baseline(mac);
    uint64_t clients[6] = {};
    json_t *highest = scratch_keep_json(json_object());
    for (int step = 0; step < 30; step++) {
        for (int i = 0; i < 6; i++) {
            if (!clients[i] || dice_chance(&dice, 0.3)) {
                mac_kill(mac, 10 + i);
                clients[i] = mac_spawn(mac, 10 + i, dice_chance(&dice, 0.5) ? "one" : "two");
            }
            mac_use_gpu(mac, clients[i], dice_between(&dice, 0, 0.1));
            mac_use_cpu(mac, 10 + i, dice_between(&dice, 0, 1), 1);
        }
        Args failing = ARGS(dice_chance(&dice, 0.5) ? "clients" : "processes");
        mac_read(mac,
                 (MacStep){.gpu_j = 5, .failing = dice_chance(&dice, 0.2) ? failing : nullptr});
        for (const char *text = scrape_mac(mac); (text = strstr(text, "\ngpuproc_"));) {
            const char *line = first_line(++text);
            if (!strstr(line, "_total{"))
                continue;
            size_t length = (size_t)(strrchr(line, ' ') - line);
            double value = strtod(line + length, nullptr);
            REQUIRE(value >= json_number_value(json_object_getn(highest, line, length)),
                    "at step %d it fell to %s", step, line);
            json_object_setn_new(highest, line, length, json_real(value));
        }
    }
    cr_expect_gt(json_number_value(json_object_get(highest, MACHINE("gpu_time_seconds_total"))), 5);
}

Test(metrics, series_are_bounded_and_still_add_up) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    for (int i = 0; i < 400; i++)
        mac_use_gpu(mac, mac_spawn(mac, 100 + i, scratch_format("worker-%d", i)), 0.002);
    mac_set(mac, "processes.499.resident_bytes", "20000000000");
    mac_read(mac, (MacStep){.gpu_j = 4});
    const char *text = scrape_mac(mac);
    int count;
    cr_expect_float_eq(sum_of(text, "gpuproc_process_gpu_time_seconds_total{", &count), 0.8, 1e-6);
    cr_expect_eq(count, 256 + 1);
    EXPECT_CONTAINS(text,
                    "seconds_total{name=\"(other)\",other=\"true\",simulated=\"true\"} 0.288\n");
    sum_of(text, "gpuproc_process_resident_bytes{", &count);
    cr_expect_eq(count, 64);
    EXPECT_SERIES(text, PROCESS("resident_bytes", "worker-399"), 2e10);
}

Test(metrics, a_series_is_not_retired_by_a_sleep_in_which_nobody_could_scrape_it) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    for (int i = 0; i < 256; i++)
        mac_use_gpu(mac, mac_spawn(mac, 100 + i, scratch_format("worker-%d", i)), 0.002);
    mac_read(mac, (MacStep){});
    mac_use_gpu(mac, mac_spawn(mac, 7, "newcomer"), 0.5);
    mac_read(mac, (MacStep){.asleep_s = 8 * 3600});
    EXPECT_SERIES(scrape_mac(mac), PROCESS("gpu_time_seconds_total", "worker-0"), 0.002);
}

Test(metrics, a_process_that_has_just_ended_does_not_hide_its_namesakes_memory) {
    Mac *mac = mac_create();
    mac_baseline(mac);
    for (int pid = 7; pid <= 9; pid++)
        mac_use_gpu(mac, mac_spawn(mac, pid, "worker"), 0.1);
    mac_read(mac, (MacStep){});
    mac_use_cpu(mac, 9, 0.25, 1);
    mac_read(mac, (MacStep){.after_s = 0.5, .between_ticks = true});
    mac_kill(mac, 9);
    mac_read(mac, (MacStep){.after_s = 0.5});
    const char *text = scrape_mac(mac);
    EXPECT_SERIES(text, PROCESS("instances", "worker"), 2);
    EXPECT_SERIES(text, PROCESS("memory_bytes", "worker"), 2 * (64 << 20));
}

Test(metrics, names_stay_inside_their_labels) {
    const char *text = scrape_mac(mac_with_hostile_names());
    EXPECT_LACKS(text, "\ngpuproc_forged");
    EXPECT_LACKS(text, "\x1b");
    EXPECT_LACKS(text, "\xe2\x80");
    EXPECT_CONTAINS(text, "{name=\"a\\\"} 1\\ngpuproc_forged{b=\\\"\",script=");
    EXPECT_CONTAINS(text, "{name=\"back\\\\slash\\\\\",script=");
    EXPECT_CONTAINS(text, "{name=\"模型 🚀\",script=");
    /* Two names that differ only in a control character make one series. */
    EXPECT_SERIES(text,
                  "gpuproc_process_gpu_time_seconds_total{name=\"?[31mred\",script=\"?[31mred\","
                  "simulated=\"true\"}",
                  0.125);
}

Test(metrics, leave_out_what_is_unknown) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 7, "WindowServer");
    mac_set(mac, "processes.7", "{'id':1,'name':'WindowServer'}"); /* as another user's */
    mac_baseline(mac);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 4});
    const char *text = scrape_mac(mac);
    EXPECT_SERIES(text, PROCESS("gpu_time_seconds_total", "WindowServer"), 0.5);
    for (Args unknown = ARGS("gpuproc_cpu_energy", "gpuproc_cpu_power", "gpuproc_gpu_temp",
                             "gpuproc_process_cpu", "gpuproc_process_memory", " nan", " NaN");
         *unknown; unknown++)
        EXPECT_LACKS(text, *unknown);
}

Test(metrics, a_counter_that_cannot_be_read_goes_away_and_returns_with_nothing_lost) {
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 7, "job");
    mac_baseline(mac);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 4});
    mac_use_gpu(mac, client, 10);
    mac_read(mac, (MacStep){.after_s = 20, .gpu_silent = true});
    const char *text = scrape_mac(mac);
    EXPECT_LACKS(text, "gpu_energy");
    EXPECT_SERIES(text, MACHINE("gpu_time_seconds_total"), 10.5);

    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 84, .failing = ARGS("clients")});
    text = scrape_mac(mac);
    EXPECT_LACKS(text, "gpu_time");
    EXPECT_SERIES(text, MACHINE("gpu_energy_joules_total"), 88);

    mac_read(mac, (MacStep){});
    text = scrape_mac(mac);
    EXPECT_SERIES(text, PROCESS("gpu_time_seconds_total", "job"), 11);
    EXPECT_SERIES(text, PROCESS("gpu_energy_joules_total", "job"), 88);
}

/* Answers as a live daemon would whose last sample is a minute old. */
static json_t *ask_stalled(void *daemon, const char *method, json_t *params) {
    json_decref(params);
    json_t *result = ask(daemon, method, "{}");
    json_object_del(result, "replay");
    json_object_set_new(result, "age_s", json_real(60));
    return json_incref(result);
}

Test(metrics, a_stalled_daemon_gives_only_the_age_of_its_sample) {
    const char *path = scratch_path("metrics");
    FILE *out = fopen(path, "w");
    REQUIRE(out, "cannot write %s", path);
    cr_expect(exposition_print(out, ask_stalled, test_daemon_replay(DEMO), true));
    fclose(out);
    int count;
    sum_of(scratch_read(path), "gpuproc_", &count);
    cr_expect_eq(count, 2);
    EXPECT_SERIES(scratch_read(path), MACHINE("sample_age_seconds"), 60);
}

Test(metrics, a_job_has_series_while_it_runs) {
    TestDaemon *daemon = test_daemon_start(ARGS(GPUPROCD));
    Program *member = program_start((Launch){.argv = ARGS("sleep", "900")});
    ask(daemon, "job.start", "{'job':'night run','pid':%d}", member->pid);
    WAIT_UNTIL(
        strstr(scrape(daemon), "\ngpuproc_job_cpu_time_seconds_total{job_name=\"night run\"} "));
    ask(daemon, "job.stop", "{'job':'night run'}");
    EXPECT_LACKS(scrape(daemon), "gpuproc_job_");
}

Test(metrics, a_private_daemon_gives_no_counters) {
    Outcome outcome = RUN(GPUPROCCTL, "metrics");
    cr_expect_eq(outcome.status, 0);
    EXPECT_CONTAINS(outcome.out, "\ngpuproc_memory_used_bytes ");
    EXPECT_LACKS(outcome.out, "seconds_total");
    EXPECT_CONTAINS(outcome.err, "counters are left out");
}

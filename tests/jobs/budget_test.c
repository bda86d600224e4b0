/* `run` from end to end on the simulated Mac, and the conditions that it shares with `wait`. */
#include <math.h>

#include "client/core/command.h"
#include "client/jobs/condition.h"
#include "client/jobs/figures.h"
#include "tests/jobs/lab.h"

TestSuite(budget, .timeout = 180);

/* 2.05 s at 40% of the GPU: 0.8 s and 14.4 J are read, and 0.02 s more is estimated. */
static Outcome run_bench(Args flags) {
    Lab *lab = lab_open(10);
    int pid;
    Program *run = lab_run(lab, flags, &pid);
    lab_use_gpu(lab, pid, 0.4);
    lab_pass(lab, 1);
    lab_mark(lab, "step");
    lab_pass(lab, 1.05);
    return lab_end_run(lab, run, pid);
}

Test(budget, the_report_for_people_has_every_figure) {
    Outcome outcome = run_bench(ARGS("--budget", "gpu_energy_j<500"));
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    cr_expect_str_eq(outcome.out, "ready\n");
    for (Args part = ARGS("imulated", "exit status 0", "800 ms", "39.0% on average",
                          "40.0% at peak", "1000 MHz", "CPU 4.10 J", "step", "Meanwhile", "41.0 J",
                          "train.py", "20 ms more of GPU time", "gpu_energy_j < 500 is met");
         *part; part++)
        EXPECT_CONTAINS(outcome.err, *part);
}

Test(budget, each_is_judged_and_one_failure_exits_4) {
    const char *path = scratch_path("cost.json");
    Outcome outcome =
        run_bench(ARGS("--json", "-o", path, "-b", "wall_s<1m and system_energy_j < 1kJ", "-b",
                       "gpu_energy_j<10", "-b", "gpu_time_s<0.81", "-b", "gpu_throttled_s<1"));
    cr_expect_eq(outcome.status, 4);
    EXPECT_CONTAINS(outcome.err, "gpu_energy_j < 10 failed");
    json_t *report = parse_json(scratch_read(path));
    EXPECT_NUMBER(report, "run.status", 0);
    EXPECT_JSON(report, "budgets[0].met", "true");
    EXPECT_NUMBER(report, "budgets[1].value", 41);
    EXPECT_NEAR(report, "budgets[2].value", 0.82 * J_PER_GPU_S, 0.04 * J_PER_GPU_S);
    EXPECT_JSON(report, "budgets[2].met", "false");
    EXPECT_CONTAINS(text_at(report, "budgets[3].reason"), "may be 0.82");
    EXPECT_NULL(report, "budgets[4].value");
    EXPECT_CONTAINS(text_at(report, "budgets[4].reason"), "is unknown");
}

Test(budget, one_on_a_figure_that_is_known_only_in_part_fails) {
    Lab *lab = lab_open(10);
    int pid;
    Program *run = lab_run(
        lab, ARGS("--json", "-b", "gpu_time_s<9", "-b", "gpu_energy_j<900", "-b", "cpu_energy_j<9"),
        &pid);
    lab_spawn(lab, (LabProcess){.pid = pid + 1, .ppid = pid, .cores = 1});
    lab_pass(lab, 0.05);
    lab_reap(lab, pid + 1);
    lab_pass(lab, 1);
    sim_do(lab->sim, "{'fail':'IOReportCreateSamples:gpu'}");
    lab_pass(lab, 1);
    Outcome outcome = lab_end_run(lab, run, pid);
    cr_expect_eq(outcome.status, 4);
    json_t *report = parse_json(outcome.err);
    EXPECT_JSON(report, "budgets[0].met", "true");
    EXPECT_CONTAINS(text_at(report, "budgets[1].reason"), "known only in part");
    EXPECT_CONTAINS(text_at(report, "budgets[2].reason"), "known only in part");
}

Test(budget, a_commands_own_failure_comes_first_and_a_bad_budget_runs_nothing) {
    TestDaemon *daemon = live_daemon();
    cr_expect_eq(CTL(daemon, "run", "-b", "wall_s<0", "--", "sh", "-c", "exit 9").status, 9);
    Outcome typo = CTL(daemon, "run", "-b", "gpu_energy<5", "--", "echo", "ran");
    cr_expect(typo.status == 2 && !typo.out[0]);
    EXPECT_CONTAINS(typo.err, "did you mean gpu_energy_j");
}

static bool parse(Conditions *conditions, const char *text, Problem *problem) {
    return conditions_parse(conditions, text, METRICS(&job_figures, &system_metrics), problem);
}

Test(budget, conditions_are_read_as_people_type_them) {
    static const struct {
        const char *text, *sign;
        double limit;
    } cases[] = {
        {" GPU_Temp_C  <  50 \u00b0C\r\n", "<", 50},
        {"gpu-percent>=5%", ">=", 5},
        {"gpu_freq_mhz = 1.2GHz", "==", 1200},
        {"energy_j \u2264 2 Wh", "<=", 7200},
        {"memory_bytes_max<8GiB", "<", 0x1p33},
        {"memory_bytes_max<8 GB", "<", 8e9},
        {"wall_s<1h30m", "<", 5400},
        {"gpu_time_s<250ms", "<", 0.25},
        {"gpu_power_w!=-1e2", "!=", -100},
        {"thermal_pressure_level == nominal", "==", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Conditions conditions = {};
        Problem problem = {};
        REQUIRE(parse(&conditions, cases[i].text, &problem), "%s", problem.text);
        const Condition *condition = &conditions.items[0];
        cr_expect_str_eq(condition->sign, cases[i].sign);
        cr_expect_float_eq(condition->limit, cases[i].limit, 1e-9, "%s", cases[i].text);
        cr_expect_eq(condition_holds(condition, condition->limit - 1),
                     cases[i].sign[0] == '<' || cases[i].sign[0] == '!');
        cr_expect_eq(condition_holds(condition, condition->limit + 1),
                     cases[i].sign[0] == '>' || cases[i].sign[0] == '!');
        cr_expect_eq(condition_holds(condition, condition->limit),
                     cases[i].sign[0] != '!' && cases[i].sign[1] == '=');
        cr_expect_not(condition_holds(condition, NAN));
        ARRAY_FREE(&conditions);
    }
}

Test(budget, what_is_no_condition_is_refused) {
    for (Args text = ARGS("", "wall_s", "wall_s <", "< 5", "wall_s << 5", "energy_j < 5W",
                          "energy_j < nan", "energy_j < inf", "energy_j < 1,000", "energy_j < 0x10",
                          "gpu_temp_c < 120F", "wall_s < 5 or energy_j < 5", "wall_s < 5,");
         *text; text++) {
        Conditions conditions = {};
        Problem problem = {};
        cr_expect(!parse(&conditions, *text, &problem) && problem.text[0], "%s", *text);
        ARRAY_FREE(&conditions);
    }
}

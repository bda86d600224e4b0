/* A job's figures, against the simulated Mac's truth. */
#include "tests/jobs/lab.h"

TestSuite(account, .timeout = 180);

Test(account, a_job_shorter_than_a_tick_is_cut_at_its_own_edges) {
    Lab *lab = lab_open(10);
    lab_pass(lab, 0.23);
    lab_start(lab, 700);
    lab_pass(lab, 0.44);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "wall_s", 0.44);
    EXPECT_NUMBER(report, "totals.gpu_time_s", 0.22);
    EXPECT_NEAR(report, "totals.gpu_energy_j", 0.44 * 9, 0.01);
    EXPECT_NUMBER(report, "totals.cpu_time_s", 0.44);
    EXPECT_NUMBER(report, "totals.cpu_energy_j", 0.88);
    EXPECT_NUMBER(report, "totals.gpu_percent_avg", 50);
    EXPECT_NUMBER(report, "totals.gpu_percent_max", 50);
    EXPECT_NEAR(report, "totals.gpu_freq_mhz", 1000, 0.1);
    EXPECT_NUMBER(report, "totals.memory_bytes_max", 2.5e9);
    EXPECT_NUMBER(report, "totals.gpu_memory_bytes_max", 2e9);
    EXPECT_NUMBER(report, "machine.gpu_energy_j", 4.4);
    EXPECT_NEAR(report, "machine.cpu_energy_j", 0.44 * 4, 0.002);
    EXPECT_NUMBER(report, "machine.system_energy_j", 8.8);
    EXPECT_JSON(report, "incomplete", "{}");
    EXPECT_JSON(report, "simulated", "true");
    test_daemon_stop(lab->daemon);
}

static json_t *command_of(Lab *lab, double seconds, double gpu_share) {
    lab_spawn(lab, (LabProcess){.pid = 800, .cores = 1});
    lab_start(lab, 800);
    lab_use_gpu(lab, 800, gpu_share);
    lab_pass(lab, seconds);
    lab_exit(lab, 800);
    json_t *report = lab_stop(lab);
    lab_reap(lab, 800);

    double one_reading_s = gpu_share * READING_S;
    EXPECT_NEAR(report, "totals.gpu_time_s", gpu_share * seconds, one_reading_s);
    EXPECT_NEAR(report, "totals.gpu_energy_j", gpu_share * seconds * J_PER_GPU_S,
                one_reading_s * J_PER_GPU_S);
    EXPECT_NEAR(report, "totals.unread_gpu_time_s",
                gpu_share * seconds - number_at(report, "totals.gpu_time_s"), 0.001);
    EXPECT_NUMBER(report, "totals.cpu_time_s", seconds);
    EXPECT_NUMBER(report, "totals.cpu_energy_j", seconds * J_PER_CPU_S);
    EXPECT_JSON(report, "incomplete", "{}");
    return report;
}

Test(account, a_command_that_lives_between_two_ticks_is_right_to_one_reading) {
    Lab *lab = lab_open(10);
    lab_pass(lab, 0.2);
    command_of(lab, 0.45, 0.4);
}

Test(account, so_is_one_on_a_daemon_that_has_just_started) {
    command_of(lab_open(0), 0.45, 0.4);
}

Test(account, so_is_one_beside_a_busy_neighbour_whose_use_is_reported) {
    Lab *lab = lab_open(10);
    lab_pass(lab, 0.2);
    json_t *report = command_of(lab, 7.35, 0.3);
    EXPECT_COUNT(report, "processes", 1);
    EXPECT_NUMBER(report, "others.gpu_time_s", 7.35 * 0.6);
    EXPECT_NUMBER(report, "others.processes[0].pid", 700);
    EXPECT_NUMBER(report, "others.processes[0].gpu_time_s", 7.35 * 0.5);
    EXPECT_NULL(report, "others.processes[pid=400].cpu_time_s");
    double machine_j = 7.35 * (10 + 0.3 * J_PER_GPU_S);
    EXPECT_NUMBER(report, "machine.gpu_energy_j", machine_j);
    EXPECT_NUMBER(report, "others.gpu_energy_j",
                  machine_j - number_at(report, "totals.gpu_energy_j"));
}

Test(account, commands_of_any_length_and_phase_are_right_to_one_reading) {
    Dice dice = {5};
    for (int round = 0; round < 12; round++) {
        Lab *lab = lab_open(6);
        lab_pass(lab, (double)dice_below(&dice, 100) / 100);
        command_of(lab, (double)(11 + dice_below(&dice, 300)) / 100,
                   (double)(1 + dice_below(&dice, 4)) / 10);
        test_daemon_stop(lab->daemon);
    }
}

Test(account, phases_add_up_and_those_with_one_label_are_counted) {
    Lab *lab = lab_open(10);
    lab_start(lab, 700);
    lab_pass(lab, 0.3);
    lab_mark(lab, "load");
    lab_pass(lab, 1.25);
    for (int step = 0; step < 7; step++) {
        lab_mark(lab, "step");
        lab_pass(lab, 0.32);
        lab_mark(lab, "log");
        lab_pass(lab, 0.01);
    }
    json_t *report = lab_stop(lab);
    EXPECT_COUNT(report, "phases", 4);
    EXPECT_NULL(report, "phases[0].label");
    EXPECT_NUMBER(report, "phases[label=load].gpu_time_s", 0.625);
    json_t *step = value_at(report, "phases[label=step]");
    EXPECT_NUMBER(step, "count", 7);
    EXPECT_NEAR(step, "energy_j", 7 * 0.32 * 11, 0.01);
    EXPECT_NEAR(step, "gpu_power_w", 9, 0.01);
    EXPECT_NEAR(step, "gpu_freq_mhz", 1000, 0.1);
    for (Args key = ARGS("gpu_time_s", "gpu_energy_j", "cpu_time_s", "energy_j"); *key; key++) {
        double sum = 0;
        for (int i = 0; i < 4; i++)
            sum += number_at(report, scratch_format("phases[%d].%s", i, *key));
        EXPECT_NUMBER(value_at(report, "totals"), *key, sum);
    }
}

Test(account, peak_use_and_time_throttled_are_those_of_its_span) {
    json_t *machine = sim_machine(nullptr);
    json_array_append(value_at(machine, "frames[0].ioreport"),
                      parse_quoted("{'driver':'gpu','group':'GPU Stats',"
                                   "'subgroup':'CLTM-induced GPU Performance States',"
                                   "'name':'GPU_CLTM','unit':'24Mticks','states':["
                                   "['NO_CLTM',{'$per_s':18e6}],['P2',{'$per_s':6e6}]]}"));
    json_object_set(value_at(machine, "frames[0].registry[0].children[1].properties.AppUsage[0]"),
                    "accumulatedGPUTime",
                    parse_quoted("{'$per_s':8e8,'$since_s':1003,'$until_s':1005}"));
    SimDaemon *sim = sim_start(machine, nullptr);
    sim_tick(sim, 2);
    ask(sim->daemon, "job.start", "{'job':'j','pid':700}");
    sim_tick(sim, 8);
    json_t *report = ask(sim->daemon, "job.stop", "{'job':'j'}");
    EXPECT_NUMBER(report, "totals.gpu_percent_avg", 20);
    EXPECT_NUMBER(report, "totals.gpu_percent_max", 80);
    EXPECT_NUMBER(report, "totals.gpu_throttled_s", 2);
}

Test(account, sleep_counts_as_wall_time_only) {
    Lab *lab = lab_open(10);
    lab_start(lab, 700);
    lab_pass(lab, 2);
    sim_do(lab->sim, "{'sleep_s':600}");
    lab_pass(lab, 2);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "wall_s", 604);
    EXPECT_NUMBER(report, "covered_s", 4);
    EXPECT_NUMBER(report, "totals.gpu_percent_avg", 50);
}

Test(account, a_failed_read_in_the_middle_loses_nothing) {
    for (Args call = ARGS(CLIENT_WALK, "IORegistryEntryCreateCFProperty:AppUsage",
                          "IOReportCreateSamples:gpu", "proc_pid_rusage");
         *call; call++) {
        Lab *lab = lab_open(10);
        lab_start(lab, 700);
        lab_pass(lab, 1);
        sim_do(lab->sim, "{'fail':'%s'}", *call);
        lab_pass(lab, 1.5);
        json_t *meanwhile = ask(lab->daemon, "job.get", "{'job':'j'}");
        cr_expect(find_at(meanwhile, "incomplete.energy_j"), "%s", *call);
        sim_do(lab->sim, "{'restore':null}");
        lab_pass(lab, 17.5);
        json_t *report = lab_stop(lab);
        EXPECT_NUMBER(report, "totals.gpu_time_s", 10);
        EXPECT_NUMBER(report, "totals.cpu_time_s", 20);
        EXPECT_NEAR(report, "totals.gpu_energy_j", 180, 0.9);
        EXPECT_JSON(report, "incomplete", "{}");
    }
}

Test(account, another_users_process_has_gpu_figures_and_no_others) {
    Lab *lab = lab_open(10);
    lab_start(lab, 400);
    lab_pass(lab, 2);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.gpu_time_s", 0.2);
    EXPECT_NULL(report, "totals.cpu_time_s");
    EXPECT_NULL(report, "totals.energy_j");
    EXPECT_CONTAINS(text_at(report, "unavailable.cpu_time_s"), "another user's");
}

Test(account, extra_readings_disturb_neither_the_cadence_nor_the_history) {
    json_t *summaries[2];
    double statistics_reads[2];
    for (int jobs = 0; jobs < 2; jobs++) {
        Lab *lab = lab_open(10);
        const char *statistics = "IORegistryEntryCreateCFProperty:PerformanceStatistics";
        sim_uses(lab->sim, statistics);
        lab_pass(lab, 0.37);
        if (jobs)
            lab_start(lab, 700);
        for (int step = 0; step < 20; step++) {
            lab_pass(lab, 0.43);
            if (jobs)
                lab_mark(lab, "step");
        }
        if (jobs)
            lab_stop(lab);
        lab_pass(lab, 1.03);
        json_t *snapshot = ask(lab->daemon, "snapshot", "{}");
        EXPECT_NUMBER(snapshot, "seq", 20);
        EXPECT_NUMBER(snapshot, "window_s", 1);
        json_t *status = ask(lab->daemon, "status", "{}");
        EXPECT_NUMBER(status, "daemon.missed_ticks", 0);
        EXPECT_NUMBER(status, "daemon.lateness_max_s", 0);
        summaries[jobs] = ask(lab->daemon, "summary", "{}");
        statistics_reads[jobs] = sim_uses(lab->sim, statistics);
    }
    cr_expect(statistics_reads[0] == 10 && statistics_reads[1] == 10);
    for (Args path = ARGS("covered_s", "totals.gpu_time_s", "totals.gpu_energy_j",
                          "totals.cpu_time_s", "totals.system_energy_j", "system.gpu_power_w.max",
                          "processes[pid=700].gpu_energy_j", "processes[pid=700].gpu_percent_max");
         *path; path++)
        EXPECT_NUMBER(summaries[1], *path, number_at(summaries[0], *path));
}

static double walks_in_a_second(Lab *lab) {
    double before = sim_uses(lab->sim, CLIENT_WALK);
    lab_pass(lab, 1);
    return sim_uses(lab->sim, CLIENT_WALK) - before;
}

Test(account, a_job_is_read_often_only_while_it_or_a_members_gpu_use_is_young) {
    Lab *lab = lab_open(2);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_start(lab, 800);
    cr_expect_eq(walks_in_a_second(lab), 10);
    sim_tick(lab->sim, 60);
    cr_expect_eq(walks_in_a_second(lab), 1);
    lab_spawn(lab, (LabProcess){.pid = 801, .ppid = 800});
    lab_use_gpu(lab, 801, 0.1);
    lab_pass(lab, 1);
    cr_expect_eq(walks_in_a_second(lab), 10);
    lab_stop(lab);
    cr_expect_eq(walks_in_a_second(lab), 1);
}

Test(account, it_stays_exact_after_the_history_has_rolled_up) {
    Lab *lab = lab_open(10);
    lab_pass(lab, 0.25);
    lab_start(lab, 700);
    lab_pass(lab, 0.75);
    sim_do(lab->sim, "{'advance_s':10,'repeat':900}");
    lab_pass(lab, 0.35);
    json_t *report = lab_stop(lab);
    lab_pass(lab, 1);
    cr_expect_geq(number_at(ask(lab->daemon, "summary", "{'job':'j'}"), "resolution_s"), 60);
    EXPECT_NUMBER(report, "totals.gpu_time_s", 9001.1 * 0.5);
    EXPECT_NEAR(report, "totals.gpu_energy_j", 9001.1 * 9, 0.9);
    EXPECT_NUMBER(report, "totals.cpu_energy_j", 9001.1 * 2);
}

/* Who belongs to a job, and what becomes of the use of those who leave. */
#include "tests/jobs/lab.h"

TestSuite(exits, .timeout = 180);

static Lab *job_on_idle_shell() {
    Lab *lab = lab_open(10);
    lab_spawn(lab, (LabProcess){.pid = 800, .name = "sh"});
    lab_start(lab, 800);
    return lab;
}

Test(exits, a_child_that_was_never_read_has_its_time_counted_and_its_energy_reported_missing) {
    Lab *lab = job_on_idle_shell();
    lab_pass(lab, 0.12);
    lab_spawn(lab, (LabProcess){.pid = 801, .ppid = 800, .cores = 1});
    lab_pass(lab, 0.05);
    lab_reap(lab, 801);
    lab_pass(lab, 0.5);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.cpu_time_s", 0.05);
    EXPECT_NUMBER(report, "totals.unmetered_cpu_time_s", 0.05);
    EXPECT_NUMBER(report, "other.cpu_time_s", 0.05);
    EXPECT_CONTAINS(text_at(report, "incomplete.cpu_energy_j"), "ended before");
    EXPECT_CONTAINS(text_at(report, "incomplete.energy_j"), "ended before");
    EXPECT_ABSENT(report, "incomplete.cpu_time_s");
}

Test(exits, a_child_that_was_read_as_a_zombie_misses_nothing) {
    Lab *lab = job_on_idle_shell();
    lab_spawn(lab, (LabProcess){.pid = 801, .ppid = 800, .cores = 2});
    lab_pass(lab, 0.35);
    lab_exit(lab, 801);
    lab_pass(lab, 0.2);
    lab_reap(lab, 801);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.cpu_time_s", 0.7);
    EXPECT_NUMBER(report, "totals.cpu_energy_j", 0.7 * J_PER_CPU_S);
    EXPECT_JSON(report, "incomplete", "{}");
}

Test(exits, what_a_child_used_before_the_job_is_not_counted_when_it_is_reaped) {
    Lab *lab = lab_open(1);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_spawn(lab, (LabProcess){.pid = 801, .ppid = 800, .cores = 1});
    sim_tick(lab->sim, 20);
    lab_start(lab, 800);
    lab_pass(lab, 0.35);
    lab_reap(lab, 801);
    lab_pass(lab, 0.3);
    EXPECT_NUMBER(lab_stop(lab), "totals.cpu_time_s", 0.35);
}

Test(exits, random_families_are_counted_exactly_once) {
    Dice dice = {11};
    Lab *lab = job_on_idle_shell();
    int line[6] = {800};
    int depth = 0;
    double cpu_s = 0;
    for (int pid = 801; pid < 900 || depth > 0;) {
        if (pid < 900 && depth < 5 && (depth == 0 || dice_chance(&dice, 0.5))) {
            lab_spawn(lab, (LabProcess){.pid = pid, .ppid = line[depth], .cores = 1});
            line[++depth] = pid++;
        } else {
            lab_reap(lab, line[depth--]);
        }
        double seconds = (double)dice_below(&dice, 9) / 100;
        lab_pass(lab, seconds);
        cpu_s += depth * seconds;
        if (dice_chance(&dice, 0.1))
            lab_mark(lab, dice_chance(&dice, 0.5) ? "a" : "b");
    }
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.cpu_time_s", cpu_s);
    EXPECT_NUMBER(report, "totals.cpu_energy_j",
                  (cpu_s - number_at(report, "totals.unmetered_cpu_time_s")) * J_PER_CPU_S);
    EXPECT_NUMBER(report, "phases[0].cpu_time_s",
                  cpu_s - number_at(report, "phases[1].cpu_time_s") -
                      number_at(report, "phases[2].cpu_time_s"));
}

Test(exits, orphans_stay_in_the_job_even_if_their_parent_was_never_seen) {
    Lab *lab = job_on_idle_shell();
    lab_spawn(lab,
              (LabProcess){.pid = 801, .ppid = 1, .cores = 1, .more = "'parent_uniqueid':800"});
    lab_spawn(lab, (LabProcess){.pid = 803,
                                .ppid = 1,
                                .cores = 1,
                                .more = "'parent_uniqueid':802,'env':['GPUPROC_JOB=j']"});
    lab_spawn(lab, (LabProcess){
                       .pid = 804, .ppid = 1, .cores = 1, .more = "'env':['GPUPROC_JOB=another']"});
    lab_use_gpu(lab, 803, 0.2);
    lab_pass(lab, 2);
    json_t *report = lab_stop(lab);
    EXPECT_COUNT(report, "processes", 3);
    EXPECT_NUMBER(report, "totals.cpu_time_s", 4);
    EXPECT_NUMBER(report, "processes[pid=803].gpu_time_s", 0.4);
}

Test(exits, a_stranger_with_a_members_pid_is_no_member) {
    Lab *lab = job_on_idle_shell();
    lab_spawn(lab, (LabProcess){.pid = 801, .ppid = 800, .cores = 1});
    lab_pass(lab, 0.25);
    lab_reap(lab, 801);
    lab_spawn(lab, (LabProcess){.pid = 801, .cores = 1, .more = "'uniqueid':9000"});
    lab_use_gpu(lab, 801, 0.2);
    lab_pass(lab, 2);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.cpu_time_s", 0.25);
    EXPECT_NUMBER(report, "totals.gpu_time_s", 0);
}

Test(exits, a_job_stops_by_itself_once_its_processes_have_gone) {
    Lab *lab = job_on_idle_shell();
    lab_use_gpu(lab, 800, 0.2);
    lab_pass(lab, 0.5);
    lab_reap(lab, 800);
    lab_pass(lab, 5);
    json_t *report = ask(lab->daemon, "job.get", "{'job':'j'}");
    EXPECT_JSON(report, "running", "false");
    EXPECT_NUMBER(report, "wall_s", 1); /* at the tick that shared out its last energy */
    EXPECT_NEAR(report, "totals.gpu_energy_j", 0.1 * J_PER_GPU_S, 0.02 * J_PER_GPU_S);
    EXPECT_ABSENT(report, "incomplete.gpu_energy_j");
}

Test(exits, gpu_time_that_left_while_it_was_unreadable_is_not_passed_off_as_none) {
    for (int whole_walk = 0; whole_walk < 2; whole_walk++) {
        Lab *lab = job_on_idle_shell();
        lab_use_gpu(lab, 800, 0.4);
        if (whole_walk)
            sim_do(lab->sim, "{'fail':'" CLIENT_WALK "'}");
        else
            lab_patch_client(lab, 800, "{'properties':{'AppUsage':null}}");
        lab_pass(lab, 3);
        lab_exit(lab, 800);
        sim_do(lab->sim, "{'restore':null}");
        lab_pass(lab, 0.05);
        json_t *report = lab_stop(lab);
        EXPECT_CONTAINS(text_at(report, "incomplete.gpu_time_s"), "could not be read");
        EXPECT_CONTAINS(text_at(report, "incomplete.gpu_energy_j"), "could not be read");
    }
}

Test(exits, a_client_caught_closing_costs_only_its_last_reading) {
    Lab *lab = job_on_idle_shell();
    lab_use_gpu(lab, 800, 0.4);
    lab_pass(lab, 0.55);
    lab_halt(lab, 800);
    lab_patch_client(lab, 800, "{'properties':{'AppUsage':null}}");
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.gpu_time_s", 0.2);
    EXPECT_NUMBER(report, "totals.unread_gpu_time_s", 0.02);
    EXPECT_NEAR(report, "totals.gpu_energy_j", 0.22 * J_PER_GPU_S, 0.04 * J_PER_GPU_S);
    EXPECT_JSON(report, "incomplete", "{}");
}

Test(exits, memory_peaks_add_up_and_include_a_spike_between_readings) {
    Lab *lab = job_on_idle_shell();
    lab_spawn(lab, (LabProcess){.pid = 801, .ppid = 800});
    lab_pass(lab, 0.2);
    EXPECT_NUMBER(lab_mark(lab, "spike"), "totals.memory_bytes_max", 2e6);
    sim_do(lab->sim,
           "{'merge':{'processes':{'801':{'rusage':{'ri_lifetime_max_phys_footprint':9000000}}}}}");
    lab_exit(lab, 801);
    json_t *report = lab_stop(lab);
    EXPECT_NUMBER(report, "totals.memory_bytes_max", 9e6);
    EXPECT_NUMBER(report, "phases[0].memory_bytes_max", 2e6);
}

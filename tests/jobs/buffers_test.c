/* Jobs on a GPU that pid 700 keeps busy with long command buffers. WindowServer has a tenth of the
 * time and a job's pid 800 three tenths. The rail is at 10 W, and is shared by time alone. */
#include <math.h>

#include "tests/jobs/lab.h"

TestSuite(buffers, .timeout = 180);

typedef struct {
    Lab *lab;
    int buffer_steps; /* of 0.1 s */
    int steps;
} Trainer;

static void train(Trainer *trainer, double seconds) {
    for (long left = lround(seconds * 10); left > 0; left--) {
        if (++trainer->steps % trainer->buffer_steps == 0)
            sim_do(trainer->lab->sim,
                   "{'merge':{'registry':{'4294968000':{'children':{'4294970002':{'properties':{"
                   "'AppUsage':[{'API':'Metal','accumulatedGPUTime':%.0f}]}}}}}}}",
                   trainer->steps * 6e7);
        lab_pass(trainer->lab, 0.1);
    }
}

static Trainer start_trainer(double buffer_s) {
    json_t *machine = sim_machine(nullptr);
    json_t *frame = value_at(machine, "frames[0]");
    json_object_del(frame, "coalitions");
    json_object_set(value_at(frame, "ioreport[2]"), "states",
                    parse_quoted("[['OFF',0],['P1',0],['P2',{'$per_s':24e6}],['P3',0]]"));
    json_object_set(value_at(frame, "registry[0].children[1].properties.AppUsage[0]"),
                    "accumulatedGPUTime", parse_quoted("0"));
    Lab *lab = lab_open_on(machine, 0);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_use_gpu(lab, 800, 0.3);
    sim_do(lab->sim, "{'merge':{'ioreport':{'GPU Energy':{'value':{'$per_s':1e10}}}}}");
    Trainer trainer = {lab, (int)lround(buffer_s * 10), 0};
    train(&trainer, 2 * buffer_s);
    return trainer;
}

Test(buffers, a_neighbours_buffer_moves_no_energy_across_a_jobs_edges) {
    for (int tenths = 2; tenths < 30; tenths += 6) {
        Trainer trainer = start_trainer(3);
        train(&trainer, tenths / 10.0);
        lab_start(trainer.lab, 800);
        train(&trainer, 0.7);
        lab_mark(trainer.lab, "second");
        train(&trainer, 1.9);
        json_t *report = lab_stop(trainer.lab);
        EXPECT_NEAR(report, "phases[0].gpu_energy_j", 0.7 * 3, 0.01);
        EXPECT_NEAR(report, "phases[1].gpu_energy_j", 1.9 * 3, 0.01);
        EXPECT_JSON(report, "incomplete", "{}");
        test_daemon_stop(trainer.lab->daemon);
    }
}

Test(buffers, a_job_amid_its_own_buffer_has_the_energy_of_its_span) {
    Trainer trainer = start_trainer(3);
    train(&trainer, 2.5);
    lab_start(trainer.lab, 700);
    train(&trainer, 5.2);
    json_t *report = lab_stop(trainer.lab);
    EXPECT_NEAR(report, "totals.gpu_power_w", 6, 0.01);
    EXPECT_JSON(report, "incomplete", "{}");
}

Test(buffers, a_job_that_stops_by_itself_waits_for_no_buffer) {
    Trainer trainer = start_trainer(8);
    lab_start(trainer.lab, 800);
    train(&trainer, 1.5);
    sim_do(trainer.lab->sim, "{'merge':{'processes':{'800':null}}}");
    lab_patch_client(trainer.lab, 800, "null");
    train(&trainer, 4);
    json_t *report = lab_stop(trainer.lab);
    EXPECT_NEAR(report, "totals.gpu_energy_j", 1.5 * 3, 0.01);
    EXPECT_JSON(report, "incomplete", "{}");
}

Test(buffers, those_shorter_than_a_tick_leave_power_known_while_a_job_is_read_often) {
    Trainer trainer = start_trainer(0.4);
    lab_start(trainer.lab, 700);
    train(&trainer, 1.2);
    for (int second = 0; second < 4; second++) {
        train(&trainer, 1);
        EXPECT_NEAR(ask(trainer.lab->daemon, "snapshot", "{}"), "processes[pid=700].gpu_power_w", 6,
                    0.6);
    }
}

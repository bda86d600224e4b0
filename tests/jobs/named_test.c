/* Named jobs: their commands, their limits, and the past as they see it. */
#include "tests/jobs/lab.h"

TestSuite(named, .timeout = 180);

static void expect_refusal(const json_t *error, const char *code, const char *part) {
    EXPECT_TEXT(error, "code", code);
    EXPECT_CONTAINS(text_at(error, "message"), part);
}

Test(named, the_commands_measure_a_server_and_its_later_namesakes) {
    Lab *lab = lab_open(10);
    Outcome start = CTL(lab->daemon, "job", "start", "prompt a", "--name", "TRAIN");
    cr_expect(start.status == 0 && !start.out[0] && !start.err[0], "%s", start.err);
    lab_pass(lab, 1);
    cr_expect_eq(CTL(lab->daemon, "job", "mark", "prompt a", "decode").status, 0);
    lab_spawn(lab, (LabProcess){.pid = 800, .name = "trainer"});
    lab_use_gpu(lab, 800, 0.2);
    lab_pass(lab, 2);
    json_t *so_far = parse_json(CTL(lab->daemon, "job", "get", "prompt a", "--json").out);
    EXPECT_JSON(so_far, "running", "true");
    EXPECT_NUMBER(so_far, "phases[label=decode].gpu_time_s", 1.4);
    EXPECT_CONTAINS(CTL(lab->daemon, "job", "list").out, "running");

    Outcome stop = CTL(lab->daemon, "job", "stop", "prompt a", "--budget", "gpu_time_s < 1");
    cr_expect_eq(stop.status, 4);
    EXPECT_CONTAINS(stop.out, "gpu_time_s is 1.9");
    lab_pass(lab, 2);
    EXPECT_NUMBER(ask(lab->daemon, "job.list", "{}"), "jobs[0].totals.gpu_time_s", 1.9);
    EXPECT_NUMBER(ask(lab->daemon, "job.stop", "{'job':'prompt a'}"), "wall_s", 3);
}

Test(named, jobs_overlap_and_may_leave_children_out) {
    Lab *lab = lab_open(10);
    lab_start(lab, 690);
    lab_pass(lab, 0.5);
    cr_expect_eq(CTL(lab->daemon, "job", "start", "alone", "--pid", "690", "--no-children").status,
                 0);
    ask(lab->daemon, "job.start", "{'job':'both','pid':[400,700]}");
    lab_pass(lab, 1);
    EXPECT_NUMBER(lab_stop(lab), "totals.gpu_time_s", 0.75);
    EXPECT_NUMBER(ask(lab->daemon, "job.stop", "{'job':'alone'}"), "totals.gpu_time_s", 0);
    json_t *both = ask(lab->daemon, "job.stop", "{'job':'both'}");
    EXPECT_NUMBER(both, "totals.gpu_time_s", 0.6);
    EXPECT_CONTAINS(text_at(both, "incomplete.cpu_time_s"), "one of the job's processes");
}

Test(named, a_stopped_jobs_name_starts_afresh) {
    Lab *lab = lab_open(2);
    lab_start(lab, 700);
    lab_pass(lab, 1);
    lab_stop(lab);
    ask_refused(lab->daemon, "job.start", "{'job':'j','pid':12345}");
    EXPECT_NUMBER(ask(lab->daemon, "job.get", "{'job':'j'}"), "totals.gpu_time_s", 0.5);
    lab_start(lab, 400);
    lab_pass(lab, 1);
    EXPECT_NUMBER(lab_stop(lab), "totals.gpu_time_s", 0.1);
    EXPECT_COUNT(ask(lab->daemon, "job.list", "{}"), "jobs", 1);
}

Test(named, mistakes_are_refused_with_their_cause) {
    Lab *lab = lab_open(2);
    lab_start(lab, 700);
    ask(lab->daemon, "job.start", "{'job':'over','pid':700}");
    ask(lab->daemon, "job.stop", "{'job':'over'}");
    const char *const cases[][4] = {
        {"job.start", "{'pid':700}", "invalid_params", "job: is required"},
        {"job.start", "{'job':'k'}", "invalid_params", "pid or name"},
        {"job.start", "{'job':'j','pid':700}", "invalid_params", "already running"},
        {"job.start", "{'job':'k','pid':[700,12345]}", "not_found", "pid 12345"},
        {"job.start", "{'job':'k','name':'ollama'}", "not_found", "ollama"},
        {"job.mark", "{'job':'j'}", "invalid_params", "label"},
        {"job.mark", scratch_format("{'job':'j','label':'%064d'}", 0), "invalid_params", "63"},
        {"job.mark", "{'job':'over','label':'a'}", "not_found", "has stopped"},
        {"job.get", "{'job':'k'}", "not_found", "no job is named"},
        {"summary", "{'job':'k'}", "not_found", "no job is named"},
        {"history", "{'job':'k'}", "not_found", "no job is named"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(ask_refused(lab->daemon, cases[i][0], "%s", cases[i][1]), cases[i][2],
                       cases[i][3]);
    EXPECT_COUNT(ask(lab->daemon, "job.list", "{}"), "jobs", 2);
}

Test(named, sixty_four_run_at_once_and_the_last_thirty_two_that_stopped_are_kept) {
    Lab *lab = lab_open(2);
    for (int i = 0; i < 64; i++)
        ask(lab->daemon, "job.start", "{'job':'j%d','pid':700}", i);
    expect_refusal(ask_refused(lab->daemon, "job.start", "{'job':'k','pid':700}"), "busy", "64");
    lab_pass(lab, 1);
    for (int i = 64; i-- > 0;)
        EXPECT_NUMBER(ask(lab->daemon, "job.stop", "{'job':'j%d'}", i), "totals.gpu_time_s", 0.5);
    json_t *list = ask(lab->daemon, "job.list", "{}");
    EXPECT_COUNT(list, "jobs", 32);
    EXPECT_TEXT(list, "jobs[-1].job", "j31");
    lab_start(lab, 700);
    test_daemon_stop(lab->daemon);
}

Test(named, labels_are_limited_but_marks_are_not) {
    Lab *lab = lab_open(2);
    lab_start(lab, 700);
    for (int i = 0; i < 256; i++)
        lab_mark(lab, scratch_format("step %d", i));
    expect_refusal(ask_refused(lab->daemon, "job.mark", "{'job':'j','label':'more'}"), "too_large",
                   "256");
    EXPECT_NUMBER(lab_mark(lab, "step 0"), "phases[1].count", 2);
}

Test(named, members_beyond_those_listed_still_count) {
    Lab *lab = lab_open(2);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_start(lab, 800);
    for (int pid = 801; pid <= 950; pid++)
        lab_spawn(lab, (LabProcess){.pid = pid, .ppid = 800, .cores = 0.01});
    lab_pass(lab, 1);
    json_t *report = lab_stop(lab);
    EXPECT_COUNT(report, "processes", 128);
    EXPECT_NUMBER(report, "totals.cpu_time_s", 1.5);
    EXPECT_NUMBER(report, "totals.memory_bytes_max", 151e6);
    double listed_s = 0;
    for (int i = 0; i < 128; i++)
        listed_s += number_at(report, scratch_format("processes[%d].cpu_time_s", i));
    EXPECT_NUMBER(report, "other.cpu_time_s", 1.5 - listed_s);
}

Test(named, a_client_that_leaves_while_its_job_starts_frees_the_name) {
    Lab *lab = lab_open(2);
    sim_do(lab->sim, "{'block':'" CLIENT_WALK "'}");
    Connection *impatient = connection_open(lab->daemon->socket_path);
    connection_ask(impatient, "job.start", "{'job':'j','pid':700}");
    WAIT_UNTIL(number_at(sim_do(lab->sim, "{}"), "blocked") > 0);
    connection_close(impatient);
    WAIT_UNTIL(number_at(ask(lab->daemon, "status", "{}"), "daemon.connections") == 1);
    sim_do(lab->sim, "{'restore':null}");
    lab_start(lab, 400);
    lab_pass(lab, 1);
    EXPECT_NUMBER(lab_stop(lab), "totals.gpu_time_s", 0.1);
}

Test(named, summary_and_history_cover_a_jobs_span_and_processes) {
    Lab *lab = lab_open(10);
    lab_pass(lab, 0.5);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_start(lab, 800);
    lab_use_gpu(lab, 800, 0.2);
    lab_pass(lab, 3);
    lab_reap(lab, 800);
    lab_stop(lab);
    lab_pass(lab, 10);
    json_t *summary = parse_json(CTL(lab->daemon, "summary", "--job", "j", "--json").out);
    EXPECT_NUMBER(summary, "covered_s", 4);
    EXPECT_COUNT(summary, "processes", 1);
    EXPECT_NUMBER(summary, "processes[pid=800].gpu_time_s", 0.6);
    EXPECT_NUMBER(summary, "other.gpu_time_s", 2.4);
    json_t *history = parse_json(
        CTL(lab->daemon, "history", "--job", "j", "--metrics", "gpu_percent", "--json").out);
    const double percents[] = {10, 20, 20, 10};
    EXPECT_COUNT(history, "series.gpu_percent", COUNT_OF(percents));
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        EXPECT_NUMBER(history, scratch_format("series.gpu_percent[%zu]", i), percents[i]);
}

Test(named, the_summary_of_a_job_that_has_just_stopped_waits_for_its_last_window) {
    Lab *lab = lab_open(10);
    lab_spawn(lab, (LabProcess){.pid = 800});
    lab_start(lab, 800);
    lab_use_gpu(lab, 800, 0.2);
    lab_pass(lab, 0.5);
    lab_reap(lab, 800);
    lab_stop(lab);
    Connection *leaver = connection_open(lab->daemon->socket_path);
    connection_ask(leaver, "history", "{'job':'j'}");
    connection_close(leaver);
    Connection *asker = connection_open(lab->daemon->socket_path);
    connection_ask(asker, "summary", "{'job':'j'}");
    ask(lab->daemon, "status", "{}");
    lab_pass(lab, 1);
    EXPECT_NUMBER(connection_reply(asker), "result.processes[pid=800].gpu_time_s", 0.1);
}

Test(named, none_starts_on_a_replay_that_ends_with_the_command) {
    Mac *mac = mac_create();
    mac_spawn(mac, 42, "python");
    mac_baseline(mac);
    Outcome outcome =
        RUN(GPUPROCCTL, "--replay", mac_recording(mac), "job", "start", "j", "--pid", "42");
    cr_expect_eq(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, "--replay");
}

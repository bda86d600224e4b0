/* What holds on every platform. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "common/units.h"
#include "tests/source/live/stage.h"

TestSuite(live, .init = stage_open, .fini = stage_close, .timeout = 120);

Test(live, cpu_time_is_that_of_all_threads) {
    Program *actor = ACT("say", "await", "burn", "thread", "thread", "say");
    stage_follow(actor_said(actor, 1).pid);
    uint64_t threads_before = stage_find(actor->pid)->counters[LIFETIME_THREADS];
    kill(actor->pid, SIGUSR1);
    Said said = actor_said(actor, 2);
    const ProcessReading *process = stage_read_process(actor->pid);
    cr_expect_geq(said.cpu_ns, 150 * NS_PER_MS);
    cr_expect_lt(fabs(from_nano(cpu_ns_of(process)) - from_nano(said.cpu_ns)), 0.015);
    cr_expect_geq(process->counters[LIFETIME_THREADS], threads_before + 2);
    cr_expect_eq(process->ppid, getpid());
    cr_expect_str_eq(process->name, "actor");
}

Test(live, neither_cpu_counter_goes_back) {
    Program *actor = ACT("say", "await", "touch", "burn", "touch", "burn", "burn", "say");
    stage_follow(actor_said(actor, 1).pid);
    kill(actor->pid, SIGUSR1);
    ProcessReading before = *stage_find(actor->pid);
    for (bool done = false; !done; wait_sleep_s(0.002)) {
        const char *out = program_out(actor);
        done = strchr(out, '\n') != strrchr(out, '\n');
        const ProcessReading *now = stage_read_process(actor->pid);
        for (int metric = LIFETIME_CPU_USER; metric <= LIFETIME_CPU_SYSTEM; metric++)
            REQUIRE(now->counters[metric] >= before.counters[metric], "counter %d fell", metric);
        before = *now;
    }
    cr_expect_geq(cpu_ns_of(&before), 140 * NS_PER_MS);
}

Test(live, memory_follows_dirty_pages) {
    Program *actor = ACT("say", "await", "touch", "say");
    stage_follow(actor_said(actor, 1).pid);
    uint64_t before = stage_find(actor->pid)->counters[LIFETIME_MEMORY];
    kill(actor->pid, SIGUSR1);
    actor_said(actor, 2);
    uint64_t grown = stage_read_process(actor->pid)->counters[LIFETIME_MEMORY] - before;
    cr_expect_geq(grown, 60 << 20);
    cr_expect_lt(grown, 400 << 20); /* A sanitizer's shadow is memory too. */
}

Test(live, a_zombie_keeps_its_final_counters_until_it_is_reaped) {
    Program *actor = ACT("say", "await", "burn", "reap", "exit");
    stage_follow(actor_said(actor, 1).pid);
    kill(actor->pid, SIGUSR1);
    WAIT_UNTIL(stage_read_process(actor->pid)->zombie);
    const ProcessReading *zombie = stage_read_process(actor->pid);
    cr_expect(zombie->zombie);
    cr_expect_neq(zombie->counters[LIFETIME_CPU_USER], UNREAD);
    cr_expect_geq(cpu_ns_of(zombie), 50 * NS_PER_MS);
    cr_expect_geq(zombie->counters[LIFETIME_CHILD_CPU], 30 * NS_PER_MS);
    cr_expect_lt(zombie->counters[LIFETIME_CHILD_CPU], 10 * NS_PER_S);
    pid_t pid = actor->pid;
    program_wait(actor);
    stage_read();
    cr_expect_null(stage_find(pid));
}

Test(live, a_newborn_starts_after_the_reading_before) {
    for (int round = 0; round < 20; round++) {
        stage.request.follows[0] = (Follow){.id = 1, .pids = {getpid()}, 1, .children = true};
        stage_read();
        Clocks before = stage.reading.clocks;
        Program *actor = ACT("say");
        const ProcessReading *process = stage_read_process(actor->pid);
        Clocks after = source_clocks();
        cr_expect_gt(process->start_awake_ns, before.awake_ns);
        cr_expect_leq(process->start_awake_ns, after.awake_ns);
        cr_expect(process->start_time_s > before.time_s - 1 &&
                  process->start_time_s < after.time_s + 1);
        program_stop(actor, SIGKILL);
    }
}

Test(live, descendants_old_and_new_are_followed_and_strangers_are_not) {
    Program *stranger = ACT("say");
    Program *actor = ACT("fork", "say", "await", "fork", "fork", "say");
    int32_t child = actor_said(actor, 1).pid;
    stage_follow(actor->pid);
    cr_expect_eq(stage_read_process(child)->follows, 1);
    kill(child, SIGUSR1);
    cr_expect_eq(stage_read_process(actor_said(actor, 2).pid)->follows, 1);
    cr_expect(!stage_find(stranger->pid) && !stage_find(getpid()));
}

Test(live, an_orphan_whose_parent_was_never_seen_is_followed) {
    Program *actor = ACT("say", "await", "orphan", "say");
    stage_follow(actor_said(actor, 1).pid);
    kill(actor->pid, SIGUSR1);
    const ProcessReading *orphan = stage_read_process(actor_said(actor, 2).pid);
    cr_expect_eq(orphan->follows, 1);
    cr_expect_neq(orphan->ppid, actor->pid);
}

Test(live, a_sleeping_process_learns_of_its_new_parent) {
    Program *actor = ACT("fork", "say");
    int32_t child = actor_said(actor, 1).pid;
    stage_follow(actor->pid);
    for (int i = 0; i < 5; i++, wait_sleep_s(0.01))
        cr_expect_eq(stage_read_process(child)->ppid, actor->pid);
    kill(actor->pid, SIGKILL);
    WAIT_UNTIL(stage_read_process(child)->ppid != actor->pid);
    cr_expect_eq(stage_find(child)->follows, 1);
}

Test(live, exec_changes_the_script_but_not_the_identity) {
    Program *actor = ACT("say", "await", "exec", ACTOR, "python3", "/a/one.py", "--key=SECRET",
                         "say", "await", "exec", ACTOR, "python3", "-m", "two.serve", "say");
    stage_follow(actor_said(actor, 1).pid);
    ProcessReading first = *stage_find(actor->pid);
    cr_expect_str_eq(first.script, "");
    kill(actor->pid, SIGUSR1);
    actor_said(actor, 2);
    cr_expect_str_eq(stage_read_process(actor->pid)->script, "one.py");
    kill(actor->pid, SIGUSR1);
    actor_said(actor, 3);
    ProcessReading last = *stage_read_process(actor->pid);
    cr_expect_str_eq(last.script, "two.serve");
    cr_expect_eq(last.id, first.id);
    cr_expect_geq(cpu_ns_of(&last), cpu_ns_of(&first));
}

Test(live, any_pid_can_be_inspected_without_being_tracked) {
    *ARRAY_PUSH(&stage.request.inspect_pids) = 1;
    *ARRAY_PUSH(&stage.request.inspect_pids) = INT32_MAX;
    *ARRAY_PUSH(&stage.request.inspect_pids) = getpid();
    stage_read();
    cr_assert_eq(stage.reading.inspected.count, 2);
    cr_expect_eq(stage.reading.inspected.items[0].pid, 1);
    cr_expect_eq(stage.reading.inspected.items[1].ppid, getppid());
    cr_expect_null(stage_find(getpid()));
}

#include "tests/source/scripted_kernel.h"
#include "tests/support/support.h"

TestSuite(tracker, .init = world_open, .fini = world_close, .timeout = 120);

static void read_times(int count) {
    while (count--)
        world_read();
}

Test(tracker, only_processes_with_a_client_cost_anything) {
    world_spawn(10, 1, "python train.py --key SECRET");
    world_spawn(11, 1, "vim");
    world_connect(501, 10);
    world_connect(502, 10);
    read_times(20);
    EXPECT_TRACKED("10");
    cr_expect_str_eq(world_find(10)->script, "train.py");
    cr_expect(world.lists == 0 && world.identifies == 1 && world.argument_reads == 1);
}

Test(tracker, a_process_stays_until_it_ends_whatever_becomes_of_its_clients) {
    world_spawn(10, 1, "game");
    world_connect(501, 10);
    EXPECT_TRACKED("10");
    world.clients_fail = true;
    EXPECT_TRACKED("10");
    world.clients_fail = false;
    world.reading.clients.count = 0;
    EXPECT_TRACKED("10");
    world.processes[10].now.zombie = true;
    world.processes[10].now.counters[LIFETIME_CPU_USER] = 77;
    read_times(3);
    cr_expect(world_find(10)->zombie && world_find(10)->counters[LIFETIME_CPU_USER] == 77);
    world_reap(10);
    EXPECT_TRACKED("");
}

Test(tracker, a_failed_read_is_neither_an_exit_nor_an_old_value) {
    Scripted *game = world_spawn(10, 1, "game");
    world_connect(501, 10);
    game->failing = true;
    EXPECT_TRACKED("");
    game->failing = false;
    EXPECT_TRACKED("10");
    game->failing = true;
    EXPECT_TRACKED("10");
    cr_expect_eq(world_find(10)->counters[LIFETIME_CPU_USER], UNREAD);
    cr_expect_eq(world_find(10)->id, game->now.id);
    game->failing = false;
    world_read();
    cr_expect_eq(world_find(10)->counters[LIFETIME_CPU_USER], 0);
}

Test(tracker, a_client_that_outlives_its_process_adopts_no_stranger) {
    world_spawn(10, 1, "game");
    world_connect(501, 10);
    world_connect(502, 11);
    EXPECT_TRACKED("10");
    world_reap(10);
    world_spawn(10, 1, "stranger");
    world_spawn(11, 1, "stranger");
    read_times(1000);
    world.reading.clients.count = 0; /* a walk that ends early */
    world_read();
    world.reading.clients.count = 2;
    EXPECT_TRACKED("");
    cr_expect_eq(world.identifies, 2);
}

Test(tracker, a_reused_pid_with_its_own_client_is_a_new_process) {
    world_spawn(10, 1, "python old.py");
    world_connect(501, 10);
    world_read();
    world_reap(10);
    uint64_t id = world_spawn(10, 1, "game")->now.id;
    world_connect(502, 10);
    EXPECT_TRACKED("10");
    cr_expect(world_find(10)->id == id && world_find(10)->script[0] == '\0');
}

Test(tracker, the_script_is_read_again_after_exec_and_a_few_times_if_it_cannot_be) {
    Scripted *process = world_spawn(10, 1, "python one.py");
    world_connect(501, 10);
    world_read();
    world_exec(10, "node two.js");
    process->command = nullptr;
    world_read();
    cr_expect_str_eq(world_find(10)->script, "");
    process->command = "node two.js";
    world_read();
    cr_expect_str_eq(world_find(10)->script, "two.js");

    world_spawn(11, 1, "WindowServer")->command = nullptr;
    world_connect(502, 11);
    world.argument_reads = 0;
    read_times(50);
    cr_expect_leq(world.argument_reads, 3);
}

Test(tracker, scope_all_identifies_each_process_once) {
    world.request.all_processes = true;
    world_spawn(10, 1, "a");
    EXPECT_TRACKED("1 10");
    world_spawn(5, 10, "b");
    world_reap(10);
    read_times(10);
    EXPECT_TRACKED("1 5");
    cr_expect_eq(world.identifies, 3);
}

Test(tracker, a_failed_listing_fails_the_part_and_loses_nobody) {
    world_spawn(10, 1, "make");
    world.request.follows[0] = (Follow){.id = 1, .pids = {10}, .pid_count = 1, .children = true};
    world_read();
    world.listing_fails = true;
    world_spawn(11, 10, "cc");
    world_reap(10);
    read_times(30);
    cr_expect_eq(world.reading.parts[PART_PROCESSES].state, PART_FAILED);
    EXPECT_CONTAINS(world.reading.parts[PART_PROCESSES].reason, "cannot list");
    world.listing_fails = false;
    EXPECT_TRACKED("11:1");
}

Test(tracker, inspecting_tracks_nothing_and_leaves_out_only_what_does_not_exist) {
    world_spawn(10, 1, "python a.py")->now.counters[LIFETIME_CPU_USER] = 5;
    world_spawn(11, 1, "shy")->failing = true;
    static const int32_t pids[] = {10, 12, -1, 11};
    for (size_t i = 0; i < COUNT_OF(pids); i++)
        *ARRAY_PUSH(&world.request.inspect_pids) = pids[i];
    EXPECT_TRACKED("");
    cr_assert_eq(world.reading.inspected.count, 2);
    const ProcessReading *seen = world.reading.inspected.items;
    cr_expect_str_eq(seen[0].script, "a.py");
    cr_expect_eq(seen[0].counters[LIFETIME_CPU_USER], 5);
    cr_expect(seen[1].pid == 11 && seen[1].counters[LIFETIME_CPU_USER] == UNREAD);
    cr_expect_eq(world.open_handles, 0);
}

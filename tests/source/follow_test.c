#include <stdio.h>

#include "daemon/source/processes/follow.h"
#include "tests/source/scripted_kernel.h"
#include "tests/support/support.h"

TestSuite(follow, .init = world_open, .fini = world_close, .timeout = 120);

static void follow_tree(int slot, uint64_t id, int32_t pid, const char *job) {
    Follow *follow = &world.request.follows[slot];
    *follow = (Follow){.id = id, .pids = {pid}, .pid_count = 1, .children = true};
    snprintf(follow->job, sizeof follow->job, "%s", job);
}

Test(follow, the_first_reading_finds_descendants_even_where_pids_have_wrapped) {
    world_spawn(90, 1, "make");
    world_spawn(20, 90, "sh");
    world_spawn(10, 20, "cc");
    world_spawn(30, 1, "stranger");
    follow_tree(63, 1, 90, "");
    EXPECT_TRACKED("10:8000000000000000 20:8000000000000000 90:8000000000000000");
}

Test(follow, without_children_or_a_name_no_pids_are_listed) {
    world_spawn(10, 1, "server");
    world_spawn(11, 10, "worker");
    world.request.follows[0] = (Follow){.id = 1, .pids = {10}, .pid_count = 1};
    EXPECT_TRACKED("10:1");
    cr_expect_eq(world.lists, 0);
}

Test(follow, a_child_is_found_through_a_parent_that_has_exited) {
    world_spawn(10, 1, "make");
    follow_tree(0, 1, 10, "");
    world_read();
    world_spawn(11, 10, "cc");
    world_reap(10);
    world_spawn(10, 1, "stranger");
    world_spawn(12, 10, "stranger");
    EXPECT_TRACKED("11:1");
}

Test(follow, a_bystander_does_not_join_when_its_dead_parents_pid_goes_to_a_member) {
    world.like_linux = true;
    world_spawn(10, 1, "make");
    world_spawn(20, 1, "stranger");
    world_spawn(21, 20, "stranger");
    follow_tree(0, 1, 10, "");
    world_read();
    world_reap(20);
    world_read();
    world_spawn(20, 10, "cc");
    EXPECT_TRACKED("10:1 20:1");
}

Test(follow, a_child_that_seems_a_little_older_than_its_parent_is_still_its_child) {
    world.like_linux = true;
    uint64_t start_ns = world_spawn(10, 1, "make")->now.start_awake_ns;
    world_spawn(11, 10, "cc")->now.start_awake_ns = start_ns - 9000000;
    follow_tree(0, 1, 10, "");
    EXPECT_TRACKED("10:1 11:1");
}

Test(follow, only_newborn_orphans_join_by_their_environment) {
    for (int like_linux = 0; like_linux < 2; like_linux++) {
        world_close();
        world_open();
        world.like_linux = like_linux;
        const char *ours = "HOME=/ GPUPROC_JOB=train";
        world_spawn(5, 1, "leftover")->environment = ours;
        world_spawn(6, 1, "zsh")->environment = ours;
        world_spawn(10, 6, "make");
        follow_tree(0, 1, 10, "train");
        EXPECT_TRACKED("10:1");
        world_spawn(11, 10, "sh");
        world_spawn(12, 11, "daemon");
        world_spawn(13, 12, "worker")->environment = nullptr;
        world_reap(11);
        world_spawn(14, 6, "gpuprocctl job mark");
        world_spawn(15, 1, "other")->environment = "GPUPROC_JOB=training";
        EXPECT_TRACKED("10:1 12:1 13:1");
    }
}

Test(follow, an_orphan_of_a_run_inside_a_run_belongs_to_both) {
    world_spawn(10, 1, "outer")->environment = "GPUPROC_JOB=outer";
    follow_tree(0, 1, 10, "outer");
    world_read();
    world_spawn(11, 10, "inner")->environment = "GPUPROC_JOB=inner";
    follow_tree(1, 2, 11, "inner");
    world_read();
    world_spawn(12, 11, "sh");
    world_spawn(13, 12, "daemon");
    world_reap(12);
    EXPECT_TRACKED("10:1 11:3 13:3");
}

Test(follow, a_name_matches_names_and_scripts_now_or_later_but_no_other_argument) {
    world_spawn(10, 1, "Ollama serve");
    world_spawn(11, 1, "python ollama_bench.py");
    world_spawn(12, 1, "gpuprocctl job start x --name ollama");
    world_spawn(13, 1, "gpuprocctl run -- python ollama_bench.py");
    world_spawn(14, 1, "python other.py ollama");
    world.request.follows[0] = (Follow){.id = 1, .name = "ollama"};
    EXPECT_TRACKED("10:1 11:1");
    world_spawn(20, 1, "zsh");
    world_spawn(21, 10, "helper");
    EXPECT_TRACKED("10:1 11:1");
    world_exec(20, "ollama runner");
    world_exec(10, "renamed");
    EXPECT_TRACKED("10:1 11:1 20:1");
}

Test(follow, bystanders_are_identified_once_and_forgotten_with_the_follow) {
    for (int32_t pid = 10; pid < 110; pid++)
        world_spawn(pid, 1, "python idle.py");
    follow_tree(0, 1, 10, "job");
    for (int i = 0; i < 50; i++)
        world_read();
    cr_expect(world.identifies == 101 && world.argument_reads == 1 && world.open_handles == 1);
    world.request.follows[0].id = 0;
    world.lists = 0;
    EXPECT_TRACKED("10");
    cr_expect_eq(world.lists, 0);
}

Test(follow, a_reused_slot_starts_empty) {
    world_spawn(10, 1, "a");
    world_spawn(20, 1, "b");
    follow_tree(0, 1, 10, "");
    world_read();
    follow_tree(0, 2, 20, "");
    EXPECT_TRACKED("10 20:1");
}

Test(follow, a_first_pid_that_cannot_be_read_yet_is_waited_for) {
    world_spawn(10, 1, "a")->failing = true;
    follow_tree(0, 1, 10, "");
    EXPECT_TRACKED("");
    world.processes[10].failing = false;
    EXPECT_TRACKED("10:1");
}

Test(follow, a_recordings_processes_are_marked_by_ppid) {
    static const int32_t family[][2] = {{30, 20}, {20, 10}, {10, 1}, {40, 1}};
    ProcessReadings processes = {};
    for (size_t i = 0; i < COUNT_OF(family); i++) {
        process_reading_init(ARRAY_PUSH(&processes), family[i][0]);
        processes.items[i].ppid = family[i][1];
    }
    follow_tree(1, 1, 20, "");
    Followers *followers = followers_create();
    followers_mark(followers, world.request.follows, &processes);
    for (size_t i = 0; i < COUNT_OF(family); i++)
        cr_expect_eq(processes.items[i].follows, i < 2 ? 2 : 0);
    processes.items[1].id = 9; /* pid 20 changes hands */
    followers_mark(followers, world.request.follows, &processes);
    cr_expect(processes.items[0].follows == 2 && processes.items[1].follows == 0);
    followers_destroy(followers);
    ARRAY_FREE(&processes);
}

/* Each step forks or ends a process. A pid is used again only after a reading has seen it free. */
static void churn(Dice *dice, bool belongs[SCRIPTED_PIDS]) {
    bool freed[SCRIPTED_PIDS] = {};
    for (uint64_t steps = dice_below(dice, 40); steps; steps--) {
        int32_t pid = 3 + (int32_t)dice_below(dice, 40);
        int32_t parent = 1 + (int32_t)dice_below(dice, dice_chance(dice, 0.2) ? 2 : 42);
        if (world.processes[pid].exists && dice_chance(dice, 0.5)) {
            world_reap(pid);
            freed[pid] = true;
        } else if (!world.processes[pid].exists && !freed[pid] && world.processes[parent].exists) {
            world_spawn(pid, parent, "step");
            belongs[pid] = belongs[parent];
        }
    }
}

Test(follow, random_trees_are_followed_exactly) {
    for (uint64_t seed = 1; seed <= 40; seed++) {
        world_close();
        world_open();
        world.like_linux = seed % 2;
        world.request.all_processes = seed % 4 >= 2;
        Dice dice = {seed};
        bool belongs[SCRIPTED_PIDS] = {[2] = true};
        world_spawn(2, 1, "root")->environment = "GPUPROC_JOB=job";
        follow_tree(0, 1, 2, "job");
        for (int reading = 0; reading < 100; reading++) {
            world_read();
            for (int32_t pid = 1; pid < SCRIPTED_PIDS; pid++)
                REQUIRE((world_find(pid) && world_find(pid)->follows) ==
                            (world.processes[pid].exists && belongs[pid]),
                        "seed %d, reading %d, pid %d", (int)seed, reading, pid);
            churn(&dice, belongs);
        }
    }
}

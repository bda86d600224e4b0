#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/source/linux/listing.h"
#include "tests/source/live/stage.h"

TestSuite(on_linux, .init = stage_open, .fini = stage_close, .timeout = 120);

Test(on_linux, every_part_is_read_or_has_a_reason) {
    stage.request.wants = WANT_FAST;
    stage_read();
    Reading all = {};
    cr_expect(stage.reading.machine_read);
    reading_take(&all, &stage.reading);
    stage.request.wants = WANT_SLOW;
    stage_read();
    reading_take(&all, &stage.reading);
    for (int part = 0; part < PART_COUNT; part++) {
        bool derived =
            part >= PART_GAUGE && system_metrics.metrics[part - PART_GAUGE].kind == KIND_RATE;
        bool readable = part == PART_PROCESSES || part == PART_CPU_TICKS ||
                        part == PART_GAUGE + SYSTEM_MEMORY_USED ||
                        part == PART_GAUGE + SYSTEM_SWAP_USED;
        PartState wanted = readable ? PART_READ : PART_FAILED;
        cr_expect_eq(all.parts[part].state, derived ? PART_SKIPPED : wanted, "%s",
                     reading_part_name(part));
    }
    cr_expect_gt(all.gauges[SYSTEM_MEMORY_USED], 1e6);
    cr_expect_lt(all.gauges[SYSTEM_MEMORY_USED], (double)all.machine.memory_bytes);
    reading_finish(&all);
}

Test(on_linux, a_name_may_look_like_the_fields_after_it) {
    prctl(PR_SET_NAME, "a) Z 7 (\xff\n");
    stage_follow(getpid());
    const ProcessReading *self = stage_find(getpid());
    cr_assert_not_null(self);
    cr_expect_str_eq(self->name, "a) Z 7 (\xEF\xBF\xBD\n");
    cr_expect(!self->zombie && self->ppid == getppid());
}

Test(on_linux, a_process_whose_first_thread_has_ended_is_no_zombie) {
    Program *actor = ACT("thread", "say", "retire");
    stage_follow(actor_said(actor, 1).pid);
    WAIT_UNTIL(strstr(scratch_read(scratch_format("/proc/%d/stat", actor->pid)), ") Z "));
    const ProcessReading *process = stage_read_process(actor->pid);
    cr_expect_not(process->zombie);
    cr_expect_eq(process->counters[LIFETIME_MEMORY], UNREAD);
}

static size_t count_entries(const char *path, int32_t *last_number) {
    DIR *folder = opendir(path);
    REQUIRE(folder, "cannot open %s", path);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); count++)
        *last_number = (int32_t)strtol(entry->d_name, nullptr, 10);
    closedir(folder);
    return count;
}

Test(on_linux, a_thread_is_not_a_process) {
    Program *actor = ACT("thread", "say");
    int32_t thread = 0;
    count_entries(scratch_format("/proc/%d/task", actor_said(actor, 1).pid), &thread);
    cr_assert_neq(thread, actor->pid);
    *ARRAY_PUSH(&stage.request.inspect_pids) = thread;
    stage_read();
    cr_expect_eq(stage.reading.inspected.count, 0);
}

static bool is_listed(const Listing *listing, int32_t pid) {
    bool found = false;
    for (size_t i = 0; i < listing->pids.count; i++) {
        REQUIRE(i == 0 || listing->pids.items[i - 1] < listing->pids.items[i], "out of order");
        found = found || listing->pids.items[i] == pid;
    }
    return found;
}

Test(on_linux, the_kept_list_of_pids_follows_births_and_exits) {
    Listing listing = {};
    uint64_t now_ns = 0;
    for (int round = 0; round < 20; round++) {
        Program *actor = ACT("thread", "say");
        int32_t pid = actor_said(actor, 1).pid;
        int32_t thread = 0;
        count_entries(scratch_format("/proc/%d/task", pid), &thread);
        for (int update = 0; update <= round % 4; update++) {
            cr_assert(listing_update(&listing, now_ns += 300000000));
            cr_expect(is_listed(&listing, pid) && is_listed(&listing, getpid()));
            cr_expect_not(is_listed(&listing, thread));
        }
        program_stop(actor, SIGKILL);
        cr_assert(listing_update(&listing, now_ns += 300000000));
        cr_expect_not(is_listed(&listing, pid));
    }
    ARRAY_FREE(&listing.pids);
}

Test(on_linux, pages_taken_from_a_sleeper_show_at_once) {
    constexpr int MAPPED_BYTES = 32 << 20;
    int file = memfd_create("weights", 0);
    cr_assert(ftruncate(file, MAPPED_BYTES) == 0);
    pid_t sleeper = fork();
    if (sleeper == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        memset(mmap(nullptr, MAPPED_BYTES, PROT_WRITE, MAP_SHARED, file, 0), 1, MAPPED_BYTES);
        raise(SIGSTOP);
        _exit(0);
    }
    waitpid(sleeper, nullptr, WUNTRACED);
    stage_follow(sleeper);
    stage_read();
    uint64_t before = stage_read_process(sleeper)->counters[LIFETIME_RESIDENT];
    cr_assert(ftruncate(file, 0) == 0);
    cr_expect_lt(stage_read_process(sleeper)->counters[LIFETIME_RESIDENT],
                 before - MAPPED_BYTES / 2);
    kill(sleeper, SIGKILL);
    waitpid(sleeper, nullptr, 0);
}

Test(on_linux, descriptors_are_left_for_sockets) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 643;
    cr_assert(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    Program *actor = ACT("fork", "fork", "fork", "fork", "fork", "fork", "say");
    int32_t last = actor_said(actor, 1).pid;
    int32_t ignored;
    size_t before = count_entries("/proc/self/fd", &ignored);
    stage.request.all_processes = true;
    stage_read();
    cr_expect_neq(stage_read_process(last)->counters[LIFETIME_MEMORY], UNREAD);
    cr_expect_leq(count_entries("/proc/self/fd", &ignored), before + 3);
}

#include <errno.h>
#include <libproc.h>
#include <notify.h>
#include <pthread.h>
#include <string.h>
#include <sys/sysctl.h>

#include "common/units.h"
#include "tests/simmac/mac/private.h"
#include "tests/simmac/simmac.h"
#include "tests/support/support.h"

static void set_up() {
    simmac_apply_text(
        "{'processes':{'88':{'name':'theirs','uid':88},"
        "'500':{'name':'a-name-that-is-longer-than-thirty-one-bytes','path':'/bin/tool',"
        "'uniqueid':9,'args':['tool','-v'],'env':['KEY=secret'],"
        "'rusage':{'ri_user_time':{'$per_s':24e6},'ri_energy_nj':7,'ri_neural_footprint':8,"
        "'ri_proc_start_abstime':960000000},'vm_info':{'ledger_tag_graphics_footprint':4096}}}}");
}

TestSuite(kernel, .init = set_up, .timeout = 120);

/* Returns errno, or 0. Slot n of rusage_info_v6 is `usage[n + 2]`. */
static int read_usage(int pid, uint64_t usage[58]) {
    return proc_pid_rusage(pid, RUSAGE_INFO_V6, (rusage_info_t *)usage) ? errno : 0;
}

static int info_error(int pid, int flavor, uint64_t argument) {
    uint64_t info[32];
    return proc_pidinfo(pid, flavor, argument, info, sizeof info) ? 0 : errno;
}

Test(kernel, another_users_process_shows_only_its_identity) {
    uint64_t usage[58];
    mach_port_t task;
    size_t size = sizeof usage;
    cr_assert_eq(read_usage(88, usage), EPERM);
    cr_assert_eq(read_usage(89, usage), ESRCH);
    cr_assert_eq(info_error(88, PROC_PIDTBSDINFO, 0), EPERM);
    cr_assert_eq(info_error(88, PROC_PIDTASKINFO, 0), EPERM);
    cr_assert_eq(info_error(88, PROC_PIDT_SHORTBSDINFO, 0), 0);
    cr_assert_eq(info_error(88, 17, 0), 0);
    cr_assert_eq(info_error(88, 20, 0), 0);
    cr_assert_eq(task_name_for_pid(mach_task_self(), 88, &task), KERN_FAILURE);
    cr_assert_eq(sysctl((int[]){CTL_KERN, KERN_PROCARGS2, 88}, 3, usage, &size, nullptr, 0), -1);
    cr_assert_eq(errno, EINVAL);
}

Test(kernel, rusage_has_apples_layout_and_grows_with_macos) {
    struct rusage_info_v6 named;
    cr_assert_eq(proc_pid_rusage(500, RUSAGE_INFO_V6, (rusage_info_t *)&named), 0);
    cr_assert_eq(named.ri_user_time, UINT64_C(2400000000));
    cr_assert_eq(named.ri_energy_nj, 7);
    uint64_t usage[58];
    read_usage(500, usage);
    cr_assert_eq(usage[46], 8);
    simmac_set_macos(14);
    read_usage(500, usage);
    cr_assert_eq(usage[46], 0);
    memset(usage, 0xff, sizeof usage);
    proc_pid_rusage(500, RUSAGE_INFO_V4, (rusage_info_t *)usage);
    cr_assert(usage[36] == 0 && usage[37] == UINT64_MAX);
}

Test(kernel, a_zombie_is_frozen_and_seen_only_on_request) {
    simmac_apply_text("{'at_s':110,'merge':{'processes':{'500':{'zombie':true}}}}");
    simmac_advance(5 * NS_PER_S);
    struct rusage_info_v4 usage;
    cr_assert_eq(proc_pid_rusage(500, RUSAGE_INFO_V4, (rusage_info_t *)&usage), 0);
    cr_assert_eq(usage.ri_user_time, UINT64_C(110) * 24000000);
    cr_assert_eq(usage.ri_proc_exit_abstime, UINT64_C(110) * 24000000);
    cr_assert_eq(info_error(500, PROC_PIDTBSDINFO, 0), ESRCH);
    cr_assert_eq(info_error(500, PROC_PIDTBSDINFO, 1), 0);
    cr_assert_eq(info_error(500, PROC_PIDTASKINFO, 1), ESRCH);
}

Test(kernel, exec_keeps_the_process_and_ends_its_task) {
    uint64_t before[7];
    uint64_t after[7];
    mach_port_t task;
    task_vm_info_data_t info;
    mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
    cr_assert_eq(proc_pidinfo(500, 17, 0, before, sizeof before), 56);
    cr_assert_eq(task_name_for_pid(mach_task_self(), 500, &task), 0);
    cr_assert_eq(task_info(task, TASK_VM_INFO, (task_info_t)&info, &count), 0);
    cr_assert_eq(info.ledger_tag_graphics_footprint, 4096);

    simmac_apply_text("{'merge':{'processes':{'500':{'path':'/bin/other'}}}}");
    proc_pidinfo(500, 17, 0, after, sizeof after);
    cr_assert(after[2] == 9 && after[4] != before[4] && memcmp(before, after, 16) != 0);
    cr_assert_eq(task_info(task, TASK_VM_INFO, (task_info_t)&info, &count), MACH_SEND_INVALID_DEST);
    cr_assert_eq(simmac_leaks(), 1);
}

Test(kernel, an_orphan_keeps_its_parents_id_until_it_execs) {
    uint64_t ids[7];
    simmac_apply_text("{'merge':{'processes':{'501':{'path':'/bin/sh','ppid':500}}}}");
    simmac_apply_text("{'merge':{'processes':{'501':{'ppid':1}}}}");
    proc_pidinfo(501, 17, 0, ids, sizeof ids);
    cr_assert_eq(ids[3], 9);
    simmac_apply_text("{'merge':{'processes':{'501':{'path':'/bin/other'}}}}");
    proc_pidinfo(501, 17, 0, ids, sizeof ids);
    cr_assert_eq(ids[3], 1);
}

Test(kernel, names_are_cut_and_a_start_time_survives_the_clock_being_set) {
    simmac_set_wall_clock(1900000000);
    simmac_apply_text("{'merge':{'processes':{'500':{'threads':2}}}}");
    struct proc_bsdinfo full;
    struct kinfo_proc listed;
    size_t size = sizeof listed;
    proc_pidinfo(500, PROC_PIDTBSDINFO, 0, &full, sizeof full);
    cr_assert(strlen(full.pbi_name) == 31 && strlen(full.pbi_comm) == 15);
    cr_assert_eq(full.pbi_start_tvsec, SIMMAC_START_TIME_S - 60);
    sysctl((int[]){CTL_KERN, KERN_PROC, KERN_PROC_PID, 500}, 4, &listed, &size, nullptr, 0);
    cr_assert_str_eq(listed.kp_proc.p_comm, "a-name-that-is-l");
    cr_assert_eq(listed.kp_proc.p_starttime.tv_sec, SIMMAC_START_TIME_S - 60);
    cr_assert_eq(
        sysctl((int[]){CTL_KERN, KERN_PROC, KERN_PROC_PID, 7}, 4, &listed, &size, nullptr, 0), 0);
    cr_assert_eq(size, 0);
}

Test(kernel, short_buffers_are_filled_without_an_error) {
    int pid;
    cr_assert_eq(proc_listallpids(nullptr, 0), 22);
    cr_assert_eq(proc_listallpids(&pid, sizeof pid), 1);
    cr_assert_eq(proc_listpids(PROC_ALL_PIDS, 0, &pid, sizeof pid), sizeof pid);

    static const char start[] = "\2\0\0\0/bin/tool\0\0\0\0\0\0\0tool\0-v\0KEY=secret";
    char bytes[256];
    size_t size = sizeof bytes;
    cr_assert_eq(sysctl((int[]){CTL_KERN, KERN_PROCARGS2, 500}, 3, bytes, &size, nullptr, 0), 0);
    cr_assert_arr_eq(bytes, start, sizeof start);
    size = 44;
    cr_assert_eq(sysctl((int[]){CTL_KERN, KERN_PROCARGS2, 500}, 3, bytes, &size, nullptr, 0), 0);
    cr_assert_str_eq(bytes + 4, "KEY=secret");
}

static uint64_t coalition_slot(size_t slot) {
    uint64_t slots[64];
    memset(slots, 0xff, sizeof slots);
    cr_assert_eq(coalition_info_resource_usage(5, slots, sizeof slots), 0);
    return slots[slot];
}

Test(kernel, a_coalitions_gpu_energy_lags_by_a_second) {
    simmac_apply_text("{'coalitions':{'5':{'11':0,'41':0}}}");
    simmac_apply_text("{'at_s':110,'coalitions':{'5':{'11':100,'41':100}}}");
    cr_assert_eq(coalition_slot(11), 100);
    cr_assert_eq(coalition_slot(41), 90);
    simmac_apply_text("{'at_s':111,'coalitions':{'5':{'41':500}}}");
    cr_assert_eq(coalition_slot(41), 100);
    simmac_advance(NS_PER_S);
    cr_assert_eq(coalition_slot(41), 500);
    cr_assert_eq(coalition_slot(44), UINT64_MAX);
    simmac_set_macos(14);
    cr_assert_eq(coalition_slot(41), UINT64_MAX);
}

Test(kernel, only_some_clocks_count_sleep) {
    uint64_t elapsed_ns = clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW);
    simmac_advance(NS_PER_S);
    simmac_sleep(60 * NS_PER_S);
    cr_assert_eq(mach_absolute_time(), UINT64_C(101) * 24000000);
    cr_assert_eq(clock_gettime_nsec_np(CLOCK_UPTIME_RAW), 101 * NS_PER_S);
    cr_assert_eq(clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW) - elapsed_ns, 61 * NS_PER_S);
    cr_assert_eq(clock_gettime_nsec_np(CLOCK_REALTIME), (SIMMAC_START_TIME_S + 61) * NS_PER_S);
}

Test(kernel, host_statistics_repeat_themselves_when_asked_too_often) {
    const natural_t wanted[] = {0, 1, 1, 1, 4};
    for (int i = 0; i < 5; i++) {
        simmac_apply_text("{'advance_s':0.3,'host':{'vm':{'wire_count':%d}}}", i);
        vm_statistics64_data_t vm;
        mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
        cr_assert_eq(
            host_statistics64(mach_host_self(), HOST_VM_INFO64, (host_info64_t)&vm, &count), 0);
        cr_assert_eq(vm.wire_count, wanted[i]);
    }
    cr_assert_eq(simmac_leaks(), 5);
}

Test(kernel, sysctls_and_notify_states_come_from_the_frame) {
    simmac_apply_text(
        "{'sysctl':{'hw.memsize':null,'iogpu.wired_limit_mb':9},'notify':{'heat':2}}");
    uint64_t value = 0;
    size_t size = sizeof value;
    cr_assert(sysctlbyname("hw.memsize", &value, &size, nullptr, 0) == -1 && errno == ENOENT);
    cr_assert_eq(sysctlbyname("iogpu.wired_limit_mb", &value, &size, nullptr, 0), 0);
    cr_assert(value == 9 && size == 4);
    int token;
    cr_assert(!notify_register_check("heat", &token) && !notify_get_state(token, &value));
    cr_assert_eq(value, 2);
}

Test(kernel, a_fault_hits_only_the_uses_that_it_names) {
    uint64_t usage[58];
    simmac_fail("proc_pid_rusage:500", 1, 2);
    const int wanted[] = {0, ENOMEM, ENOMEM, 0};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        cr_assert_eq(read_usage(88, usage), EPERM);
        cr_assert_eq(read_usage(500, usage), wanted[i]);
    }
    cr_assert(simmac_uses("proc_pid_rusage") == 8 && simmac_failures() == 2);
    simmac_apply_before("proc_pid_rusage", 1, "{'processes':{}}");
    cr_assert_eq(read_usage(500, usage), 0);
    cr_assert_eq(read_usage(500, usage), ESRCH);
}

static void *count_pids(void *count) {
    int pids[4];
    *(int *)count = proc_listallpids(pids, sizeof pids);
    return nullptr;
}

Test(kernel, a_blocked_call_holds_up_no_other_and_answers_afresh) {
    pthread_t thread;
    int count = 0;
    simmac_block("proc_listallpids");
    pthread_create(&thread, nullptr, count_pids, &count);
    WAIT_UNTIL(simmac_blocked_threads() == 1);
    cr_assert_eq(info_error(500, 17, 0), 0);
    simmac_apply_text("{'merge':{'processes':{'88':null}}}");
    simmac_restore(nullptr);
    pthread_join(thread, nullptr);
    cr_assert_eq(count, 1);
}

Test(kernel, a_bad_frame_is_named_and_changes_nothing) {
    const char *const cases[][2] = {
        {"[]", "must be an object"},
        {"{'at_s':99,'processes':{}}", "at_s runs back"},
        {"{'at_s':200,'processes':{'x':{}}}", "processes: \"x\""},
        {"{'processes':{},'smc':{'Tg05':['flt ','0']}}", "smc: Tg05"},
        {"{'registry':{}}", "registry is not a list"},
        {"{'registry':[{'class':'A','id':1,'properties':{'a':{'$hex':'xy'}}}]}", "$hex"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Problem problem;
        cr_assert_not(simmac_apply(parse_quoted(cases[i][0]), &problem));
        EXPECT_CONTAINS(problem.text, cases[i][1]);
        cr_assert(info_error(500, 17, 0) == 0 && simmac_awake_ns() == 100 * NS_PER_S);
    }
}

#include <string.h>

#include "daemon/source/processes/kernel.h"
#include "tests/darwin/probe.h"

TestSuite(processes, .timeout = 300);

#define MERGE_PYTHON(fields) MERGE("'processes':{'700':{" fields "}}")

/* Another program that has come to hold pid 700, in every way unlike the first. */
#define STRANGER \
    "{'merge':{'processes':{'700':{'uniqueid':9000,'path':'/bin/stranger','args':['stranger']," \
    "'ppid':1,'coalition':1,'threads':77,'vm_info':{'ledger_tag_graphics_footprint':777}," \
    "'rusage':{'ri_proc_start_abstime':23976000000,'ri_phys_footprint':777}}}}}"

Test(processes, every_counter_is_in_its_unit) {
    Probe *probe = probe_start(nullptr);
    MERGE_PYTHON(
        "'rusage':{'ri_system_time':24,'ri_child_user_time':48,'ri_child_system_time':24,"
        "'ri_runnable_time':96,'ri_billed_system_time':120,'ri_serviced_system_time':144,"
        "'ri_instructions':7,'ri_cycles':8,'ri_wired_size':9,'ri_lifetime_max_phys_footprint':10,"
        "'ri_neural_footprint':11,'ri_pageins':12,'ri_diskio_bytesread':13,"
        "'ri_diskio_byteswritten':14,'ri_logical_writes':15,'ri_pkg_idle_wkups':16,"
        "'ri_interrupt_wkups':17}");
    EXPECT_JSON(probe_read(probe), "processes.700",
                "{'id':700,'name':'python3','script':'train.py','ppid':690,'parent_id':690,"
                "'app':'70','start_time':1799999500.0,'start_awake_ns':500000000000,"
                "'cpu_user_ns':1000000000000,'cpu_system_ns':1000,'child_cpu_ns':3000,"
                "'runnable_ns':4000,'billed_ns':5000,'serviced_ns':6000,'instructions':7,"
                "'cycles':8,'memory_bytes':300000000,'resident_bytes':40000000000,"
                "'gpu_memory_bytes':2500,'wired_bytes':9,'peak_memory_bytes':10,'neural_bytes':11,"
                "'pageins':12,'disk_read_bytes':13,'disk_write_bytes':14,'logical_write_bytes':15,"
                "'cpu_energy_nj':2000000000000,'idle_wakeups':16,'interrupt_wakeups':17,"
                "'threads':9}");
    probe_stop(probe);
}

Test(processes, another_users_has_an_identity_and_no_counters) {
    Probe *probe = probe_start(nullptr);
    MERGE("'processes':{'400':{'path':'/usr/libexec/com.apple.a.very.long.name'}}");
    EXPECT_JSON(probe_read(probe), "processes.400",
                "{'id':400,'name':'com.apple.a.very.long.name','ppid':1,'parent_id':1,'app':'40',"
                "'start_time':1799999010.0}");
    probe_stop(probe);
}

Test(processes, what_the_system_does_not_collect_is_not_zero) {
    static const char *const counters[] = {"cpu_energy_nj", "cycles", "instructions",
                                           "neural_bytes"};
    for (int collected = 0; collected <= 1; collected++) {
        Probe *probe = probe_start(nullptr);
        simmac_set_macos(collected ? 15 : 14);
        MERGE("'sysctl':{'kern.pervasive_energy':%d},"
              "'processes':{'700':{'rusage':{'ri_energy_nj':0}}}",
              collected);
        json_t *process = value_at(probe_read(probe), "processes.700");
        for (size_t i = 0; i < COUNT_OF(counters); i++)
            cr_expect_eq(json_object_get(process, counters[i]) != nullptr, collected, "%s",
                         counters[i]);
        probe_stop(probe);
    }
}

Test(processes, a_zombie_keeps_its_totals_and_holds_no_memory) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    simmac_advance(NS_PER_S);
    MERGE("'processes':{'700':{'zombie':true},'400':{'zombie':true}}");
    json_t *reading = probe_tick(probe);
    EXPECT_JSON(reading, "processes.700.zombie", "true");
    EXPECT_NUMBER(reading, "processes.700.cpu_user_ns", 1001e9);
    EXPECT_NUMBER(reading, "processes.700.resident_bytes", 0);
    EXPECT_TEXT(reading, "processes.700.app", "70");
    EXPECT_JSON(reading, "processes.400.zombie", "true");
    MERGE("'processes':{'700':null}");
    EXPECT_ABSENT(probe_tick(probe), "processes.700");
    probe_stop(probe);
}

Test(processes, an_exec_brings_a_new_name_script_and_task) {
    Probe *probe = probe_start(nullptr);
    probe_read(probe);
    MERGE_PYTHON("'args':['python3','serve.py'],'vm_info':{'ledger_tag_graphics_footprint':1}");
    json_t *process = value_at(probe_tick(probe), "processes.700");
    EXPECT_TEXT(process, "script", "serve.py");
    EXPECT_NUMBER(process, "gpu_memory_bytes", 501);
    MERGE_PYTHON("'path':'/bin/python','args':['python']");
    process = value_at(probe_tick(probe), "processes.700");
    EXPECT_TEXT(process, "name", "python");
    EXPECT_ABSENT(process, "script");
    EXPECT_NUMBER(process, "id", 700);
    probe_stop(probe);
}

Test(processes, a_job_finds_the_child_of_an_orphaned_shell_whose_environment_is_hidden) {
    Probe *probe = probe_start(nullptr);
    probe->request.follows[0] =
        (Follow){.id = 1, .pids = {700}, .pid_count = 1, .children = true, .job = "j"};
    probe_read(probe);
    MERGE("'processes':{'801':{'path':'/bin/bash','ppid':1,'env':null},"
          "'802':{'path':'/opt/trainer','ppid':801,'env':['GPUPROC_JOB=j']},"
          "'901':{'path':'/bin/zsh','ppid':690,'env':null},"
          "'902':{'path':'/opt/typed','ppid':901,'env':['GPUPROC_JOB=j']}}");
    json_t *reading = probe_tick(probe);
    EXPECT_TEXT(reading, "processes.802.name", "trainer");
    EXPECT_ABSENT(reading, "processes.902");
    probe_stop(probe);
}

Test(processes, an_idle_one_costs_two_calls_and_is_still_current) {
    Probe *probe = probe_start(nullptr);
    MERGE_PYTHON("'rusage':{'ri_user_time':5,'ri_energy_nj':5}");
    MERGE("'registry':{'" ACCELERATOR "':{'children':{'" WINDOW_SERVER_CLIENT "':null}}}");
    probe_read(probe);
    MERGE_PYTHON("'ppid':1");
    uint64_t calls = simmac_uses("proc_pidinfo") + simmac_uses("task_info");
    probe_read_parts(probe, WANT_FAST);
    cr_expect_eq(simmac_uses("proc_pidinfo") + simmac_uses("task_info"), calls + 1);
    cr_expect_eq(probe->current.processes.items[0].ppid, 1);

    MERGE_PYTHON("'threads':10,'rusage':{'ri_phys_footprint':1},"
                 "'vm_info':{'ledger_tag_graphics_footprint':0}");
    json_t *process = value_at(probe_tick(probe), "processes.700");
    EXPECT_NUMBER(process, "threads", 10);
    EXPECT_NUMBER(process, "gpu_memory_bytes", 500);
    probe_stop(probe);
}

static void expect_one_process(const json_t *process, const char *when) {
    if (!process)
        return;
    bool stranger = number_at(process, "id") == 9000;
    static const char *const fields[][3] = {
        {"name", "'python3'", "'stranger'"},
        {"ppid", "690", "1"},
        {"app", "'70'", "'1'"},
        {"threads", "9", "77"},
        {"memory_bytes", "300000000", "777"},
        {"gpu_memory_bytes", "2500", "1277"},
        {"start_awake_ns", "500000000000", "999000000000"},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const json_t *value = json_object_get(process, fields[i][0]);
        REQUIRE(!value || json_equal(value, parse_quoted(fields[i][1 + stranger])), "%s: %s", when,
                show_json(process));
    }
}

Test(processes, a_pid_reused_before_any_call_never_mixes_two_processes) {
    static const char *const calls[] = {"proc_pidinfo", "proc_pid_rusage", "task_name_for_pid",
                                        "task_info", "sysctl"};
    for (size_t call = 0; call < COUNT_OF(calls); call++) {
        for (uint64_t after = 0; after < (call ? 6 : 40); after++) {
            Probe *probe = probe_start(nullptr);
            simmac_apply_before(calls[call], after, STRANGER);
            for (int tick = 0; tick < 3; tick++)
                expect_one_process(find_at(probe_tick(probe), "processes.700"),
                                   scratch_format("%s after %d", calls[call], (int)after));
            probe_stop(probe);
        }
    }
}

Test(processes, an_empty_first_argument_does_not_shift_a_variable_in) {
    Probe *probe = probe_start(nullptr);
    Kernel *kernel = kernel_create();
    StringBlock arguments = {};
    StringBlock environment = {};
    for (int length = 1; length <= 9; length++) {
        MERGE("'processes':{'700':{'path':'/%.*s','args':['','a'],'env':['KEY=secret']}}", length,
              "xxxxxxxxx");
        cr_assert(kernel_read_arguments(kernel, 700, &arguments, &environment));
        cr_expect(arguments.count == 3 && memcmp(arguments.items, "\0a", 3) == 0);
        cr_expect_str_eq(environment.items, "KEY=secret");
    }
    cr_expect_not(kernel_read_arguments(kernel, 400, &arguments, &environment));

    /* They grow between the question for their size and the read. */
    simmac_apply_before("sysctl", 1, "{'merge':{'processes':{'700':{'args':['%0200d']}}}}", 0);
    cr_expect_not(kernel_read_arguments(kernel, 700, &arguments, &environment));
    ARRAY_FREE(&arguments);
    ARRAY_FREE(&environment);
    kernel_destroy(kernel);
    probe_stop(probe);
}

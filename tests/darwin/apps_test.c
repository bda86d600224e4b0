#include "tests/darwin/probe.h"

TestSuite(apps, .timeout = 300);

Test(apps, tracked_apps_have_gpu_energy_and_all_apps_the_rest) {
    Probe *probe = probe_start(nullptr);
    json_t *reading = probe_read(probe);
    EXPECT_JSON(reading, "apps",
                "{'40':{'name':'WindowServer','gpu_energy_nj':999000000000},"
                "'70':{'name':'Terminal','gpu_energy_nj':8991000000000}}");
    EXPECT_JSON(reading, "all_apps.70",
                "{'name':'Terminal','cpu_ns':1000000000000,'cpu_energy_nj':2000000000000,"
                "'ane_energy_nj':500000000000}");
    EXPECT_NUMBER(reading, "all_apps.40.cpu_energy_nj", 1e11);
    EXPECT_TEXT(reading, "all_apps.1.name", "launchd");
    probe_stop(probe);
}

Test(apps, the_name_is_the_outermost_bundle_of_the_oldest_member) {
    Probe *probe = probe_start(nullptr);
    MERGE("'coalitions':{'80':{},'81':{},'82':{}},'processes':{"
          "'20':{'uniqueid':5001,'coalition':80,'path':'/usr/bin/younger'},"
          "'900':{'uniqueid':5000,'coalition':80,"
          "'path':'/Applications/Web Browser.app/Contents/Helper.app/Contents/MacOS/Helper'},"
          "'901':{'coalition':81,'path':'/opt/my.application/.app/indexer'},"
          "'902':{'coalition':82,'name':'deleted'}}");
    json_t *apps = value_at(probe_read(probe), "all_apps");
    EXPECT_TEXT(apps, "80.name", "Web Browser");
    EXPECT_TEXT(apps, "81.name", "indexer");
    EXPECT_TEXT(apps, "82.name", "deleted");
    MERGE("'processes':{'900':null,'20':null}");
    EXPECT_TEXT(probe_tick(probe), "all_apps.80.name", "Web Browser");
    probe_stop(probe);
}

Test(apps, a_name_waits_for_a_member_that_has_become_itself) {
    Probe *probe = probe_start(nullptr);
    MERGE("'coalitions':{'80':{'11':5}}");
    probe_read(probe);
    uint64_t walks = simmac_uses("proc_listallpids");
    EXPECT_ABSENT(probe_tick(probe), "all_apps.80.name");
    cr_expect_eq(simmac_uses("proc_listallpids"), walks);
    MERGE("'processes':{'900':{'coalition':80,'path':'/usr/libexec/xpcproxy'}}");
    EXPECT_ABSENT(probe_tick(probe), "all_apps.80.name");
    MERGE("'processes':{'900':{'path':'/usr/libexec/backupd'}}");
    EXPECT_TEXT(probe_tick(probe), "all_apps.80.name", "backupd");
    probe_stop(probe);
}

Test(apps, counters_that_the_kernel_lacks_are_unknown) {
    Probe *probe = probe_start(nullptr);
    simmac_set_macos(14);
    json_t *reading = probe_read(probe);
    EXPECT_JSON(reading, "apps.70", "{'name':'Terminal'}");
    EXPECT_ABSENT(reading, "all_apps.70.ane_energy_nj");
    EXPECT_NUMBER(reading, "all_apps.70.cpu_energy_nj", 2e12);
    probe_stop(probe);

    probe = probe_start(nullptr);
    simmac_apply_text("{'sysctl':{'kern.pervasive_energy':0},'coalitions':{'70':{'3':24}}}");
    EXPECT_JSON(probe_read(probe), "all_apps.70", "{'name':'Terminal','cpu_ns':1000}");
    probe_stop(probe);
}

Test(apps, one_that_cannot_be_read_stays_listed) {
    Probe *probe = probe_start(nullptr);
    simmac_fail("coalition_info_resource_usage:70", 0, SIMMAC_FOREVER);
    json_t *reading = probe_read(probe);
    EXPECT_JSON(reading, "apps.70", "{'name':'Terminal'}");
    EXPECT_JSON(reading, "all_apps.70", "{'name':'Terminal'}");
    EXPECT_NUMBER(reading, "all_apps.40.cpu_ns", 1e11);
    probe_stop(probe);
}

Test(apps, thousands_are_all_listed_and_then_cost_one_call_each) {
    constexpr int COUNT = 2500;
    json_t *machine = notebook_machine();
    for (int id = 1000; id < 1000 + COUNT; id++) {
        const char *key = scratch_format("%d", id);
        json_object_set_new(value_at(machine, "frames[0].coalitions"), key, json_object());
        json_object_set_new(value_at(machine, "frames[0].processes"), key,
                            json_pack("{sssi}", "name", key, "coalition", id));
    }
    Probe *probe = probe_start(machine);
    json_t *reading = probe_read(probe);
    EXPECT_COUNT(reading, "all_apps", COUNT + 3);
    EXPECT_TEXT(reading, "all_apps.1000.name", "1000");
    EXPECT_TEXT(reading, "all_apps.3499.name", "3499");
    json_decref(simmac_take_calls());
    probe_read_parts(probe, WANT_ALL_APPS);
    EXPECT_NUMBER(scratch_keep_json(simmac_take_calls()), "process", 1 + COUNT + 3);
    probe_stop(probe);
}

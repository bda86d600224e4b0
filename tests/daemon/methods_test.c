/* The methods about the present: their parameters, results and errors. */
#include <string.h>

#include "tests/daemon/fixtures.h"

TestSuite(methods, .timeout = SUITE_TIMEOUT_S);

static TestDaemon *busy_daemon() {
    const struct {
        int pid;
        const char *name, *app;
        double gpu_s, cpu_s;
    } plan[] = {
        {10, "Python", "Terminal", 0.3, 0.1}, {11, "Python", "Terminal", 0.2, 0.5},
        {12, "Éditeur", nullptr, 0.4, 0},     {13, "make", "Terminal", 0, 0.9},
        {14, "idle", nullptr, 0, 0},
    };
    Mac *mac = mac_create();
    uint64_t clients[COUNT_OF(plan)];
    for (size_t i = 0; i < COUNT_OF(plan); i++) {
        clients[i] = mac_spawn(mac, plan[i].pid, plan[i].name);
        if (plan[i].app)
            mac_join_app(mac, plan[i].pid, 1, plan[i].app);
    }
    mac_set(mac, "processes.11.script", "'Serve.py'");
    mac_set(mac, "processes.13.threads", "null");
    mac_baseline(mac);
    for (size_t i = 0; i < COUNT_OF(plan); i++) {
        mac_use_gpu(mac, clients[i], plan[i].gpu_s);
        mac_use_cpu(mac, plan[i].pid, plan[i].cpu_s, 0);
    }
    mac_read(mac, (MacStep){.gpu_j = 9});
    return mac_replay(mac);
}

static const char *pids_in(const json_t *result) {
    const char *pids = "";
    for (size_t i = 0; i < count_at(result, "processes"); i++)
        pids = scratch_format("%s%s%g", pids, i ? " " : "",
                              number_at(result, scratch_format("processes[%zu].pid", i)));
    return pids;
}

Test(methods, snapshot_and_summary_filter_sort_and_limit_alike) {
    TestDaemon *daemon = busy_daemon();
    const char *const cases[][2] = {
        {"{}", "12 10 11 13"},
        {"{'limit':2}", "12 10"},
        {"{'limit':0}", "12 10 11 13"},
        {"{'all':true}", "12 10 11 13 14"},
        {"{'pid':11}", "11"},
        {"{'pid':[13,10,999]}", "10 13"},
        {"{'pid':999}", ""},
        {"{'name':'PYTH'}", "10 11"},
        {"{'name':'serve.PY'}", "11"},
        {"{'name':'édit'}", "12"},
        {"{'name':'python','pid':[11,12]}", "11"},
        {"{'sort':'pid','limit':3}", "10 11 12"},
    };
    for (Args method = ARGS("snapshot", "summary"); *method; method++) {
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            const char *pids = pids_in(ask(daemon, *method, "%s", cases[i][0]));
            cr_expect_str_eq(pids, cases[i][1], "%s %s: %s", *method, cases[i][0], pids);
        }
        EXPECT_NUMBER(ask(daemon, *method, "{'limit':1}"), "omitted", 3);
    }
    cr_expect_str_eq(pids_in(ask(daemon, "snapshot", "{'sort':'cpu_percent'}")), "13 11 10 12");
    cr_expect_str_eq(pids_in(ask(daemon, "summary", "{'sort':'cpu_time_s'}")), "13 11 10 12");
    EXPECT_NUMBER(ask(daemon, "snapshot", "{'sort':'threads'}"), "processes[-1].pid", 13);
    test_daemon_stop(daemon);
}

Test(methods, groups_add_their_members_up) {
    TestDaemon *daemon = busy_daemon();
    json_t *by_name = ask(daemon, "snapshot", "{'by':'name'}");
    EXPECT_TEXT(by_name, "processes[0].name", "Python");
    EXPECT_NULL(by_name, "processes[0].pid");
    EXPECT_NUMBER(by_name, "processes[0].count", 2);
    EXPECT_NUMBER(by_name, "processes[0].gpu_percent", 50);
    EXPECT_NUMBER(by_name, "processes[0].memory_bytes", 128 << 20);
    json_t *by_app = ask(daemon, "snapshot", "{'by':'app'}");
    EXPECT_COUNT(by_app, "processes", 2);
    EXPECT_NUMBER(by_app, "processes[name=Terminal].cpu_percent", 150);
    EXPECT_NULL(by_app, "processes[name=Terminal].threads");
    EXPECT_NUMBER(by_app, "processes[name=Éditeur].gpu_power_w", 4);
    json_t *past = ask(daemon, "summary", "{'by':'app'}");
    EXPECT_NUMBER(past, "processes[name=Terminal].gpu_energy_j", 5);
    EXPECT_NUMBER(past, "processes[name=Terminal].count", 3);
    EXPECT_NEAR(past, "processes[name=Terminal].gpu_percent_max", 50, 0.1);
    test_daemon_stop(daemon);
}

Test(methods, detail_adds_metrics_and_does_not_linger) {
    TestDaemon *daemon = busy_daemon();
    for (int round = 0; round < 2; round++) {
        json_t *plain = ask(daemon, "snapshot", "{}");
        EXPECT_ABSENT(plain, "processes[0].ipc");
        EXPECT_ABSENT(plain, "system.gpu_states");
        EXPECT_JSON(plain, "simulated", "true");
        EXPECT_NUMBER(plain, "time", MAC_EPOCH_S + 1);
        cr_expect_geq(number_at(plain, "age_s"), 0);
        json_t *detailed = ask(daemon, "snapshot", "{'detail':true}");
        EXPECT_NULL(detailed, "processes[0].ipc");
        EXPECT_NUMBER(detailed, "system.gpu_states[state=OFF].percent", 100);
    }
    test_daemon_stop(daemon);
}

Test(methods, a_bad_parameter_is_named_and_the_connection_goes_on) {
    TestDaemon *daemon = busy_daemon();
    const char *const cases[][3] = {
        {"snapshot", "{'limt':3}", "limit"},
        {"snapshot", "{'limit':-1}", "limit"},
        {"snapshot", "{'limit':1.5}", "limit"},
        {"snapshot", "{'pid':'me'}", "pid"},
        {"snapshot", "{'pid':[1,{}]}", "pid"},
        {"snapshot", "{'pid':4294967306}", "pid"},
        {"snapshot", "{'name':7}", "name"},
        {"snapshot", "{'by':'colour'}", "colour"},
        {"snapshot", "{'sort':'gpu_power'}", "gpu_power_w"},
        {"snapshot", "{'all':'perhaps'}", "all"},
        {"subscribe", "{'every':'often'}", "every"},
        {"subscribe", "{'every':-2}", "every"},
        {"process", "{}", "pid"},
        {"process", "{'pid':-1}", "pid"},
        {"status", "{'verbose':true}", "verbose"},
        {"summary", "{'since':'yesterdy'}", "yesterdy"},
        {"summary", "{'until':[]}", "until"},
        {"summary", "{'since':1893456000000}", "Unix seconds"},
        {"summary", "{'since':'1m','until':'1h'}", "since"},
        {"summary", "{'sort':'threads'}", "threads"},
        {"history", "{'metrics':['gpu_powr_w']}", "gpu_power_w"},
        {"history", "{'metrics':['fan_rpm'],'pid':10}", "fan_rpm"},
        {"history", "{'metrics':[1]}", "metrics"},
        {"history", "{'step':'0s'}", "step"},
        {"history", "{'stat':'median'}", "median"},
        {"events", "{'limit':'many'}", "limit"},
        {"events", "{'types':['slep']}", "slep"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *error = ask_refused(daemon, cases[i][0], "%s", cases[i][1]);
        EXPECT_TEXT(error, "code", "invalid_params");
        EXPECT_CONTAINS(text_at(error, "message"), cases[i][2]);
    }
    json_t *error = ask_refused(daemon, "snapsot", "{}");
    EXPECT_TEXT(error, "code", "unknown_method");
    EXPECT_CONTAINS(text_at(error, "message"), "snapshot");
    test_daemon_stop(daemon);
}

Test(methods, process_and_clients_give_lifetime_counters) {
    uint64_t client;
    Mac *mac = mac_with_trainer(&client);
    mac_set_queues(mac, client, "[700.5, 2]");
    mac_add(mac, 7, "processes.42.cpu_system_ns");
    mac_read(mac, (MacStep){});
    TestDaemon *daemon = mac_replay(mac);
    json_t *process = ask(daemon, "process", "{'pid':42}");
    EXPECT_TEXT(process, "name", "trainer");
    EXPECT_JSON(process, "ppid", "1");
    EXPECT_JSON(process, "gpu_ns", "702500000000");
    EXPECT_JSON(process, "cpu_ns", "800000000007");
    EXPECT_NULL(process, "cycles");
    cr_expect_gt(count_at(process, "unavailable"), 0);
    json_t *row = value_at(ask(daemon, "clients", "{}"), "clients[pid=42]");
    EXPECT_NUMBER(row, "id", (double)client);
    EXPECT_JSON(row, "gpu_ns", "702500000000");
    EXPECT_JSON(row, "queues_ns", "[700500000000,2000000000]");
    const char *code = text_at(ask_refused(daemon, "process", "{'pid':43}"), "code");
    cr_expect(strcmp(code, "not_found") == 0 || strcmp(code, "unavailable") == 0, "%s", code);
    test_daemon_stop(daemon);

    mac_read(mac, (MacStep){.failing = ARGS("clients")});
    daemon = mac_replay(mac);
    EXPECT_TEXT(ask_refused(daemon, "clients", "{}"), "code", "unavailable");
    EXPECT_NULL(ask(daemon, "process", "{'pid':42}"), "gpu_ns");
    test_daemon_stop(daemon);
}

Test(methods, status_describes_the_machine_and_each_source) {
    TestDaemon *daemon = busy_daemon();
    json_t *status = ask(daemon, "status", "{}");
    EXPECT_TEXT(status, "version", GPUPROC_VERSION);
    EXPECT_JSON(status, "protocol", "1");
    EXPECT_TEXT(status, "source", "replay");
    EXPECT_NUMBER(status, "interval_s", 1);
    EXPECT_NUMBER(status, "time", MAC_EPOCH_S + 1);
    EXPECT_TEXT(status, "machine.model", "Made-up Mac");
    EXPECT_NUMBER(status, "machine.gpu_freq_mhz[-1]", 1600);
    EXPECT_JSON(status, "sources[name=energy.gpu].ok", "true");
    EXPECT_JSON(status, "sources[name=energy.cpu].ok", "false");
    cr_expect_str_not_empty(text_at(status, "sources[name=energy.cpu].reason"));
    EXPECT_NUMBER(status, "daemon.pid", daemon->program->pid);
    EXPECT_NUMBER(status, "daemon.missed_ticks", 0);
    EXPECT_NUMBER(status, "history.tiers[0].since", MAC_EPOCH_S);
    test_daemon_stop(daemon);
}

Test(methods, help_names_every_method_and_metric) {
    TestDaemon *daemon = busy_daemon();
    const char *help = show_json(ask(daemon, "help", "{}"));
    for (Args word = ARGS("status", "snapshot", "subscribe", "process", "clients", "readings",
                          "summary", "history", "events", "since", "energy_j", "cpu_user_ns");
         *word; word++)
        EXPECT_CONTAINS(help, scratch_format("\"%s\"", *word));
    const char *metric;
    json_t *value, *system = value_at(ask(daemon, "snapshot", "{}"), "system");
    json_object_foreach(system, metric, value) EXPECT_CONTAINS(help, metric);

    help = show_json(ask(daemon, "help", "{'method':'history'}"));
    EXPECT_CONTAINS(help, "\"step\"");
    EXPECT_LACKS(help, "\"subscribe\"");
    EXPECT_CONTAINS(text_at(ask_refused(daemon, "help", "{'method':'histroy'}"), "message"),
                    "history");
    test_daemon_stop(daemon);
}

Test(methods, a_recording_with_no_window_answers_at_once) {
    TestDaemon *daemon = mac_replay(mac_with_trainer(nullptr));
    EXPECT_TEXT(ask_refused(daemon, "snapshot", "{}"), "code", "unavailable");
    json_t *status = ask(daemon, "status", "{}");
    EXPECT_NUMBER(status, "seq", 0);
    EXPECT_NULL(status, "time");
    json_t *summary = ask(daemon, "summary", "{'since':'1h'}");
    EXPECT_NULL(summary, "from");
    EXPECT_NULL(summary, "totals.gpu_energy_j");
    EXPECT_COUNT(ask(daemon, "history", "{}"), "time", 0);
    test_daemon_stop(daemon);
}

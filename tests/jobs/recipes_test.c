/* The files of docs/recipes/, and the Python module. */
#include <stdlib.h>

#include "tests/jobs/lab.h"

TestSuite(recipes, .timeout = 180);

static Outcome follow(const char *recipe, const char *socket_path) {
    return program_run((Launch){
        .argv = ARGS(scratch_format(SOURCE_ROOT "/docs/recipes/%s", recipe)),
        .environment = ARGS(scratch_format("PATH=" BUILD_ROOT "/client:%s", getenv("PATH")),
                            scratch_format("GPUPROC_SOCKET=%s", socket_path))});
}

Test(recipes, nc_with_jq) {
    program_require("nc");
    program_require("jq");
    Outcome outcome = follow("top_apps.sh", lab_open(20)->daemon->socket_path);
    cr_expect_eq(outcome.status, 0, "%s", outcome.err);
    char *name;
    cr_expect_float_eq(strtod(outcome.out, &name), 180, 1, "%s", outcome.out);
    EXPECT_CONTAINS(name, "\tTerminal\n");
    EXPECT_CONTAINS(name, "\tWindowServer\n");
    cr_expect_neq(follow("top_apps.sh", scratch_path("none")).status, 0);
}

Test(recipes, the_tmux_status_line) {
    Lab *lab = lab_open(20);
    cr_expect_str_eq(follow("tmux_status.sh", lab->daemon->socket_path).out, "GPU 60% 10W 55C\n");
    sim_do(lab->sim, "{'fail':'IOConnectCallStructMethod'}");
    sim_tick(lab->sim, 20);
    cr_expect_str_eq(follow("tmux_status.sh", lab->daemon->socket_path).out, "GPU 60% 10W -\n");
    cr_expect_str_eq(follow("tmux_status.sh", scratch_path("none")).out, "GPU off-line\n");
}

Test(recipes, the_swiftbar_plug_in_keeps_names_as_text) {
    program_require("jq");
    Mac *mac = mac_create();
    uint64_t client = mac_spawn(mac, 42, "a|color=red");
    mac_spawn(mac, 43, "idle");
    mac_baseline(mac);
    mac_use_gpu(mac, client, 0.5);
    mac_read(mac, (MacStep){.gpu_j = 10, .gpu_busy = 0.6});
    cr_expect_str_eq(follow("gpuproc.5s.sh", mac_replay(mac)->socket_path).out,
                     "GPU 60% 10W\n---\n50% a color=red | emojize=false symbolize=false\n");
    EXPECT_CONTAINS(follow("gpuproc.5s.sh", scratch_path("none")).out, "GPU -\n---\n");
}

static void expect_python_tests_pass(const char *test_class) {
    program_require("python3");
    Outcome outcome = program_run((Launch){
        .argv = ARGS("python3", "-B", SOURCE_ROOT "/tests/jobs/module_test.py", test_class),
        .environment = ARGS("BUILD_ROOT=" BUILD_ROOT, "GPUPROC_JOB")});
    cr_expect_eq(outcome.status, 0, "%.4000s", outcome.err);
}

Test(recipes, the_python_module_and_the_training_loop) {
    expect_python_tests_pass("OnSimulatedMac");
}

Test(recipes, pip_installs_the_module_offline) {
    program_require("python3");
    if (RUN("python3", "-m", "pip", "--version").status != 0)
        cr_skip_test("pip is not installed");
    expect_python_tests_pass("Installed");
}

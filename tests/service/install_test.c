#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/service/stage.h"

TestSuite(install, .timeout = 300);

static unsigned mode_of(const char *path) {
    struct stat file;
    REQUIRE(stat(path, &file) == 0, "%s is missing", path);
    return file.st_mode & 0777;
}

Test(install, runs_the_daemon_and_uninstall_leaves_nothing) {
    Stage *stage = stage_create();
    umask(0);
    const char *said = SERVICE_OK(stage, "install", "--interval", "2s", "--scope", "gpu");
    json_t *status = daemon_status(stage->socket_path);
    EXPECT_NUMBER(status, "interval_s", 2);
    EXPECT_TEXT(status, "scope", "gpu");
    EXPECT_CONTAINS(said, stage_agent_plist(stage, DAEMON_LABEL));
    EXPECT_CONTAINS(said, stage->log_path);
    EXPECT_LACKS(said, "--at-boot");
    cr_expect(stage_is_loaded(stage_job(stage, "gui", DAEMON_LABEL)));
    cr_expect_eq(mode_of(stage_agent_plist(stage, DAEMON_LABEL)), 0644);
    cr_expect_eq(mode_of(stage->log_path), 0600);
    EXPECT_CONTAINS(SERVICE_OK(stage, "status"),
                    scratch_format("pid %d", daemon_pid(stage->socket_path)));

    SERVICE_OK(stage, "uninstall");
    cr_expect_str_empty(stage_leftovers(stage));
    cr_expect_eq(SERVICE(stage, "status").status, 3);
    EXPECT_CONTAINS(SERVICE_OK(stage, "uninstall"), "was not installed");
    EXPECT_REFUSAL(SERVICE(stage, "restart"), 1, "service install");
}

Test(install, again_keeps_the_history_unless_the_flags_change) {
    Stage *stage = stage_create();
    SERVICE_OK(stage, "install");
    pid_t pid = daemon_pid(stage->socket_path);
    EXPECT_CONTAINS(SERVICE_OK(stage, "install"), "keeps its history");
    cr_expect_eq(daemon_pid(stage->socket_path), pid);

    scratch_write("launchd/next.bootout", "36\n36\n");
    scratch_write("launchd/next.bootstrap", "5\n5\n5\n");
    EXPECT_CONTAINS(SERVICE_OK(stage, "install", "--interval=3s"), "history starts anew");
    EXPECT_NUMBER(daemon_status(stage->socket_path), "interval_s", 3);
}

Test(install, a_flag_that_the_daemon_refuses_costs_no_history) {
    Stage *stage = stage_create();
    SERVICE_OK(stage, "install");
    pid_t pid = daemon_pid(stage->socket_path);
    EXPECT_REFUSAL(SERVICE(stage, "install", "--interval=0.01ms"), 2, "interval");
    cr_expect_eq(daemon_pid(stage->socket_path), pid);
}

Test(install, one_that_cannot_start_is_explained_and_undone) {
    Stage *stage = stage_create();
    mkdir(scratch_path("open"), 0700);
    chmod(scratch_path("open"), 0777);
    const char *unsafe = scratch_path("open/d.sock");
    EXPECT_REFUSAL(SERVICE(stage, "install", "--socket", unsafe), 1, "other users can write");
    EXPECT_LACKS(stage_leftovers(stage), DAEMON_LABEL);

    SERVICE_OK(stage, "install", "--interval=2s");
    EXPECT_REFUSAL(SERVICE(stage, "install", "--socket", unsafe), 1, "put back");
    WAIT_UNTIL(SERVICE(stage, "status").status == 0);
    EXPECT_NUMBER(daemon_status(stage->socket_path), "interval_s", 2);
}

Test(install, over_ssh_to_a_headless_mac) {
    Stage *stage = stage_create();
    unlink(stage_state("graphical"));
    EXPECT_CONTAINS(SERVICE_OK(stage, "install"), "--at-boot");
    cr_expect(stage_is_loaded(stage_job(stage, "user", DAEMON_LABEL)));

    scratch_write("launchd/graphical", "");
    SERVICE_OK(stage, "restart");
    SERVICE_OK(stage, "install", "--interval=2s");
    cr_expect(stage_is_loaded(stage_job(stage, "gui", DAEMON_LABEL)));
    cr_expect(!stage_is_loaded(stage_job(stage, "user", DAEMON_LABEL)));
}

Test(install, enables_a_disabled_agent) {
    Stage *stage = stage_create();
    scratch_write(scratch_format("launchd/disabled.%s", stage_job(stage, "gui", DAEMON_LABEL)), "");
    EXPECT_CONTAINS(SERVICE_OK(stage, "install"), "is running");
}

Test(install, reports_a_launchctl_that_refuses) {
    Stage *stage = stage_create();
    scratch_write("launchd/next.bootstrap", "119\n");
    EXPECT_REFUSAL(SERVICE(stage, "install"), 1, "status 119: bootstrap failed");
    EXPECT_LACKS(stage_leftovers(stage), DAEMON_LABEL);

    stage->patience_ms = 1;
    scratch_write("launchd/next.bootstrap", "5\n5\n5\n5\n");
    EXPECT_REFUSAL(SERVICE(stage, "install"), 1, "Login Items");
    unlink(scratch_path("bin/launchctl"));
    EXPECT_REFUSAL(SERVICE(stage, "uninstall"), 1, "cannot run");
}

Test(install, refuses_while_brew_services_has_the_daemon) {
    Stage *stage = stage_create();
    Args jobs = ARGS(stage_job(stage, "gui", "homebrew.mxcl.gpuproc"),
                     stage_job(stage, "user", "sh.brew.gpuproc"), "system-sh.brew.gpuproc");
    for (; *jobs; jobs++) {
        mkdir(stage_state(*jobs), 0700);
        EXPECT_REFUSAL(SERVICE(stage, "install"), 1, "brew services stop gpuproc");
        EXPECT_REFUSAL(SERVICE(stage, "restart"), 1, "brew services restart gpuproc");
        cr_expect_str_empty(stage_leftovers(stage));
        rmdir(stage_state(*jobs));
    }
    RUN("mkdir", "-p", scratch_path("home/Library/LaunchAgents"));
    const char *brews = scratch_write("home/Library/LaunchAgents/sh.brew.gpuproc.plist", "");
    EXPECT_REFUSAL(SERVICE(stage, "install"), 1, "brew services stop gpuproc");
    EXPECT_CONTAINS(SERVICE_OK(stage, "uninstall"), "brew services");
    cr_expect(exists(brews));
}

Test(install, leaves_a_daemon_started_by_hand_alone) {
    Stage *stage = stage_create();
    TestDaemon *own = test_daemon_start(ARGS(GPUPROCD, "--socket", stage->socket_path));
    EXPECT_REFUSAL(SERVICE(stage, "install"), 1, "stop it first");
    EXPECT_CONTAINS(SERVICE(stage, "status").out, "some other way");
    SERVICE_OK(stage, "uninstall");
    cr_expect_eq(daemon_pid(stage->socket_path), own->program->pid);
}

Test(install, survives_a_homebrew_upgrade) {
    Stage *stage = stage_create();
    const char *opt = scratch_path("brew/opt/gpuproc");
    stage_install_programs(stage, "brew/Cellar/gpuproc/1.0/bin", STAGED_GPUPROCCTL);
    mkdir(scratch_path("brew/opt"), 0755);
    REQUIRE(symlink("../Cellar/gpuproc/1.0", opt) == 0, "cannot link");
    SERVICE_OK(stage, "install");
    EXPECT_CONTAINS(SERVICE_OK(stage, "plist", "--serve"), "/brew/opt/gpuproc/bin/gpuprocctl<");

    stage_install_programs(stage, "brew/Cellar/gpuproc/2.0_1/bin", NEWER_GPUPROCCTL);
    REQUIRE(unlink(opt) == 0 && symlink("../Cellar/gpuproc/2.0_1", opt) == 0, "cannot link");
    RUN("rm", "-r", scratch_path("brew/Cellar/gpuproc/1.0"));
    EXPECT_CONTAINS(SERVICE_OK(stage, "status"), "not this program's version");
    SERVICE_OK(stage, "restart");
    EXPECT_CONTAINS(SERVICE_OK(stage, "install"), "Replaced");
}

Test(install, launchd_brings_a_killed_daemon_back_and_its_log_stays_small) {
    Stage *stage = stage_create();
    SERVICE_OK(stage, "install");
    REQUIRE(truncate(stage->log_path, 1 << 20) == 0, "cannot grow the log");
    pid_t pid = daemon_pid(stage->socket_path);
    kill(pid, SIGKILL);
    WAIT_UNTIL(kill(pid, 0) != 0 && SERVICE(stage, "status").status == 0);
    struct stat log;
    cr_expect(stat(stage->log_path, &log) == 0 && log.st_size < 4096);
}

Test(install, takes_more_connections_than_launchd_gives_files) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 1024;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &files) == 0, "cannot have 1024 files");
    Stage *stage = stage_create();
    SERVICE_OK(stage, "install");
    for (int i = 0; i < 500; i++)
        value_at(connection_request(connection_open(stage->socket_path), "status", nullptr),
                 "result");
    EXPECT_CONTAINS(SERVICE_OK(stage, "status"), "is running");
}

Test(install, restart_waits_for_a_new_daemon) {
    Stage *stage = stage_create();
    SERVICE_OK(stage, "install");
    pid_t pid = daemon_pid(stage->socket_path);
    scratch_write("launchd/next.kickstart", "37\n37\n");
    RUN("rm", "-r", scratch_path("home/Library/Logs"));
    SERVICE_OK(stage, "restart");
    cr_expect_neq(daemon_pid(stage->socket_path), pid);

    RUN(scratch_path("bin/launchctl"), "bootout",
        scratch_format("gui/%u/" DAEMON_LABEL, stage->uid));
    WAIT_UNTIL(!stage_is_loaded(stage_job(stage, "gui", DAEMON_LABEL)));
    Outcome status = SERVICE(stage, "status");
    cr_expect_eq(status.status, 3);
    EXPECT_CONTAINS(status.out, "installed but not loaded");
    EXPECT_CONTAINS(SERVICE_OK(stage, "restart"), "is running");
}

Test(install, a_missing_program_shows_in_the_status_and_can_be_uninstalled) {
    Stage *stage = stage_create();
    const char *path = scratch_path("home/a&b <c>.sock");
    SERVICE_OK(stage, "install", "--socket", path);
    unlink(scratch_path("prefix/bin/gpuprocd"));
    kill(daemon_pid(path), SIGKILL);
    WAIT_UNTIL(strstr(SERVICE(stage, "status").out, "not running (last exit code = 78)"));
    SERVICE_OK(stage, "uninstall");
    cr_expect_str_empty(stage_leftovers(stage));
}

Test(install, uninstall_keeps_what_is_not_its_own) {
    Stage *stage = stage_create();
    const char *token = scratch_write("other.sock.token", "");
    stage->environment = ARGS(scratch_format("GPUPROC_SOCKET=%s", scratch_path("other.sock")));
    SERVICE_OK(stage, "uninstall");
    cr_expect(exists(token));

    SERVICE_OK(stage, "install", "--socket", stage->socket_path);
    const char *notes = scratch_format("%s.notes", stage->socket_path);
    RUN("touch", notes);
    scratch_write("launchd/next.bootout", "1\n");
    EXPECT_REFUSAL(SERVICE(stage, "uninstall"), 1, "bootout");
    cr_expect(exists(stage_agent_plist(stage, DAEMON_LABEL)));
    SERVICE_OK(stage, "uninstall");
    cr_expect(exists(notes));
}

Test(install, serve_is_a_second_agent_that_comes_and_goes_alone) {
    Stage *stage = stage_create();
    const char *token = scratch_format("%s.token", stage->socket_path);
    SERVICE_OK(stage, "install");
    pid_t pid = daemon_pid(stage->socket_path);
    EXPECT_REFUSAL(SERVICE(stage, "install", "--serve", "--listen", "taken"), 1, "--listen taken");
    EXPECT_LACKS(stage_leftovers(stage), SERVE_LABEL);

    SERVICE_OK(stage, "install", "--serve", "--listen", "<a&b>:1");
    WAIT_UNTIL(exists(token));
    cr_expect_str_eq(scratch_read(token), "<a&b>:1");
    EXPECT_ABSENT(parse_plist(scratch_read(stage_agent_plist(stage, SERVE_LABEL))),
                  "StandardErrorPath");
    const char *status = SERVICE_OK(stage, "status");
    EXPECT_CONTAINS(status, "gpuprocctl serve is running");
    EXPECT_CONTAINS(status, "Listens <a&b>:1\n");
    EXPECT_CONTAINS(SERVICE_OK(stage, "install"), "Removed gpuprocctl serve");
    EXPECT_LACKS(stage_leftovers(stage), SERVE_LABEL);
    cr_expect_eq(daemon_pid(stage->socket_path), pid);
}

Test(install, serve_is_restarted_and_uninstalled_with_the_daemon) {
    Stage *stage = stage_create();
    const char *token = scratch_format("%s.token", stage->socket_path);
    const char *said = SERVICE_OK(stage, "install", "--serve");
    EXPECT_CONTAINS(said, "http://127.0.0.1:7478/");
    EXPECT_CONTAINS(said, token);
    WAIT_UNTIL(unlink(token) == 0);
    SERVICE_OK(stage, "restart");
    WAIT_UNTIL(exists(token));
    SERVICE_OK(stage, "uninstall");
    cr_expect_str_empty(stage_leftovers(stage));
}

#include <pwd.h>
#include <sys/stat.h>

#include "tests/service/stage.h"

TestSuite(at_boot, .timeout = 300);

Test(at_boot, runs_as_the_user_and_leaves_root_no_file_in_the_home) {
    Stage *stage = stage_create_with_sudo();
    const char *job = scratch_format("system-" DAEMON_LABEL ".%u", stage->uid);
    SERVICE_OK(stage, "install");
    SERVICE_OK(stage, "install", "--at-boot");
    cr_expect(stage_is_loaded(job));
    cr_expect(!stage_is_loaded(stage_job(stage, "gui", DAEMON_LABEL)));
    cr_expect(!exists(stage_agent_plist(stage, DAEMON_LABEL)));

    json_t *plist = parse_plist(scratch_read(scratch_format(
        "%s/Library/LaunchDaemons/" DAEMON_LABEL ".%u.plist", scratch_folder(), stage->uid)));
    EXPECT_TEXT(plist, "UserName", getpwuid(stage->uid)->pw_name);
    EXPECT_ABSENT(plist, "LimitLoadToSessionType");
    cr_expect(exists(stage->socket_path));
    cr_expect_str_empty(stage_require_success(
        RUN("find", stage->home, "!", "-user", getpwuid(stage->uid)->pw_name)));

    EXPECT_CONTAINS(SERVICE_OK(stage, "install", "--at-boot"), "keeps its history");
    EXPECT_CONTAINS(SERVICE_OK(stage, "restart"), "at boot");
    SERVICE_OK(stage, "uninstall");
    cr_expect_str_empty(stage_leftovers(stage));
}

Test(at_boot, only_sudo_changes_it) {
    Stage *stage = stage_create();
    EXPECT_REFUSAL(SERVICE(stage, "install", "--at-boot"), 1, "sudo");
    cr_expect_str_empty(stage_leftovers(stage));
    mkdir(stage_state(scratch_format("system-" DAEMON_LABEL ".%u", stage->uid)), 0700);
    for (Args verb = ARGS("install", "restart", "uninstall"); *verb; verb++)
        EXPECT_REFUSAL(SERVICE(stage, *verb), 1, "sudo");
    EXPECT_CONTAINS(SERVICE(stage, "status").out, "at boot");
}

Test(at_boot, never_runs_as_root) {
    Stage *stage = stage_create_with_sudo();
    for (Args setting = ARGS("SUDO_UID", "SUDO_UID=0", "SUDO_UID=x"); *setting; setting++) {
        stage->environment = ARGS(*setting);
        EXPECT_REFUSAL(SERVICE(stage, "install", "--at-boot"), 1, "never runs as root");
    }
    cr_expect_str_empty(stage_leftovers(stage));
}

/* Only built for Linux: on a Mac the shipped program would reach the real launchd. */
#include "tests/service/stage.h"

TestSuite(no_launchd, .timeout = 300);

Test(no_launchd, install_prints_a_command_that_works) {
    const char *path = scratch_path("it's $here.sock");
    Outcome advice = RUN(GPUPROCCTL, "service", "install", "--interval", "2s", "--socket", path);
    EXPECT_REFUSAL(advice, 1, "no launchd");
    cr_expect(!exists(scratch_path("Library")));
    program_start((Launch){.argv = ARGS("/bin/sh", "-c", advice.out)});
    WAIT_UNTIL(RUN(GPUPROCCTL, "--socket", path, "status").status == 0);
    EXPECT_NUMBER(daemon_status(path), "interval_s", 2);
}

Test(no_launchd, the_rest_say_so) {
    for (Args verb = ARGS("status", "restart", "uninstall"); *verb; verb++)
        EXPECT_REFUSAL(RUN(GPUPROCCTL, "service", *verb), 1, "no launchd");
}

/* `gpuprocctl window` away from macOS, with a stand-in for xdg-open. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/web/fixture.h"

TestSuite(window, .timeout = SUITE_TIMEOUT_S);

static Program *start_window(const char *opener) {
    chmod(scratch_write("xdg-open", scratch_format("#!/bin/sh\n%s\n", opener)), 0755);
    return program_start((Launch){
        .argv = ARGS(GPUPROCCTL, "window", "--replay", DEMO),
        .environment = ARGS(scratch_format("PATH=%s", scratch_folder()),
                            scratch_format("TMPDIR=%s", scratch_folder())),
    });
}

Test(window, hands_the_browser_its_token_in_a_private_file) {
    Program *window = start_window("echo \"$*\"");
    const char *path = await_line(window);
    struct stat file;
    REQUIRE(stat(path, &file) == 0, "the opener was given %s", path);
    cr_expect_eq(file.st_mode & 0777, 0600);

    char url[64], token[64], view[64];
    const char *link = strstr(scratch_read(path), "http://127.0.0.1:");
    REQUIRE(link && sscanf(link, "%63[^#]#token=%63[^&]&%63[^\"]", url, token, view) == 3,
            "no link in %s", scratch_read(path));
    cr_expect_str_eq(view, "view=compact");
    Served served = {.url = url, .token = token};
    EXPECT_CONTAINS(serve_request(served, "api/snapshot", nullptr).body, "train.py");
    cr_expect_eq(http_request(scratch_format("%sapi/snapshot", url), nullptr).status, 401);

    Outcome outcome = program_stop(window, SIGINT);
    cr_expect_eq(outcome.status, 0);
    EXPECT_LACKS(outcome.out, token);
    cr_expect_neq(access(path, F_OK), 0);
}

Test(window, says_so_if_no_browser_opens) {
    Outcome outcome = program_wait(start_window("exit 3"));
    cr_expect_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, "could not open a browser");
}

/* The helpers on which every other test's verdict rests. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"

TestSuite(support, .timeout = 120);

Test(support, paths_find_what_is_there_and_nothing_else) {
    json_t *root = parse_quoted("{'rows':[{'pid':null,'n':1},{'pid':0,'name':'a.b','n':2}],"
                                "'why':{'process.x':'because'}}");
    cr_expect_eq(number_at(root, "rows[0].n"), 1);
    cr_expect_eq(number_at(root, "rows[-1].n"), 2);
    cr_expect_eq(number_at(root, "rows[pid=null].n"), 1);
    cr_expect_eq(number_at(root, "rows[pid=0].n"), 2);
    cr_expect_eq(number_at(root, "rows[name=a.b].n"), 2);
    cr_expect_str_eq(text_at(root, "why[process.x]"), "because");
    for (Args path = ARGS("row", "rows[2]", "rows[-3]", "rows[pid=1]", "rows[0].n.deeper"); *path;
         path++)
        cr_expect_null(find_at(root, *path), "%s", *path);
}

Test(support, a_program_gets_its_input_and_no_way_to_the_real_daemon) {
    setenv("GPUPROC_SOCKET", "/real", 1);
    Outcome outcome = program_run((Launch){
        .argv = ARGS("sh", "-c", "cat; echo \"$HOME,$GPUPROC_SOCKET,$EXTRA\" >&2; exit 3"),
        .environment = ARGS("EXTRA=1"),
        .input = "typed",
    });
    cr_expect_eq(outcome.status, 3);
    cr_expect_str_eq(outcome.out, "typed");
    cr_expect_str_eq(outcome.err, scratch_format("%s,,1\n", scratch_folder()));
}

Test(support, a_test_that_is_killed_leaves_no_program_and_no_file) {
    int report[2];
    cr_assert_eq(pipe(report), 0);
    if (fork() == 0) {
        program_start((Launch){.argv = ARGS("sleep", "600")}); /* inherits the pipe */
        dprintf(report[1], "%s", scratch_folder());
        raise(SIGKILL);
    }
    close(report[1]);
    char folder[64] = "", byte;
    cr_assert_gt(read(report[0], folder, sizeof folder - 1), 0);
    cr_expect_eq(read(report[0], &byte, 1), 0, "the pipe ends when all who hold it have");
    cr_expect_neq(access(folder, F_OK), 0);
}

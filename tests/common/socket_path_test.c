#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/socket_path.h"
#include "tests/support/support.h"

TestSuite(socket_path, .timeout = 120);

static SocketPath resolved(const char *flag) {
    SocketPath socket_path;
    Problem problem = {};
    bool ok = socket_path_resolve(&socket_path, flag, &problem);
    cr_assert(ok, "%s", problem.text);
    return socket_path;
}

Test(socket_path, the_flag_beats_the_variable) {
    setenv("GPUPROC_SOCKET", "/from/variable", 1);
    SocketPath by_flag = resolved("/from/flag"), by_variable = resolved(nullptr);
    cr_expect_str_eq(by_flag.path, "/from/flag");
    cr_expect_str_eq(by_flag.lock_path, "/from/flag.lock");
    cr_expect_str_eq(by_variable.path, "/from/variable");
    cr_expect(by_flag.named && by_variable.named);
}

Test(socket_path, the_default_depends_on_the_home_folder_alone) {
    setenv("HOME", scratch_folder(), 1);
    setenv("GPUPROC_SOCKET", "", 1);
    setenv("TMPDIR", "/elsewhere", 1);
    setenv("XDG_RUNTIME_DIR", "/elsewhere", 1);
    SocketPath socket_path = resolved(nullptr);
    cr_expect_not(socket_path.named);
    cr_expect_str_eq(socket_path.path, scratch_format("%s/%s/gpuprocd.sock", scratch_folder(),
                                                      SOCKET_FOLDER_IN_HOME));
    cr_expect_not(socket_path_is_locked(&socket_path));
    cr_expect_str_empty(RUN("ls", "-d", scratch_path(SOCKET_FOLDER_IN_HOME)).out, "made a folder");
}

Test(socket_path, without_a_usable_home_it_asks_the_account) {
    const struct passwd *account = getpwuid(geteuid());
    if (!account)
        cr_skip_test("this uid has no account");
    const char *home = scratch_format("%s", account->pw_dir);
    setenv("HOME", "relative", 1);
    cr_expect_str_eq(socket_path_home(), home);
    unsetenv("HOME");
    cr_expect_str_eq(socket_path_home(), home);
}

Test(socket_path, a_path_that_macos_would_cut_is_refused) {
    cr_expect_eq(strlen(resolved(scratch_format("/%0102d", 0)).lock_path), 108);
    SocketPath socket_path;
    Problem problem;
    cr_expect_not(socket_path_resolve(&socket_path, scratch_format("/%0103d", 0), &problem));
    EXPECT_CONTAINS(problem.text, "too long (104 bytes");
    cr_expect_not(socket_path_resolve(&socket_path, "", &problem));

    unsetenv("GPUPROC_SOCKET");
    setenv("HOME", scratch_format("/%090d", 0), 1);
    cr_expect_not(socket_path_resolve(&socket_path, nullptr, &problem));
    EXPECT_CONTAINS(problem.text, "GPUPROC_SOCKET");
}

Test(socket_path, only_an_owner_holds_the_lock) {
    SocketPath socket_path = resolved(scratch_path("socket"));
    int lock = open(socket_path.lock_path, O_RDWR | O_CREAT, 0600);
    cr_assert(lock >= 0);
    cr_expect_not(socket_path_is_locked(&socket_path), "a file left behind");
    cr_assert_eq(flock(lock, LOCK_SH | LOCK_NB), 0);
    cr_expect_not(socket_path_is_locked(&socket_path), "another client's probe");
    cr_assert_eq(flock(lock, LOCK_EX | LOCK_NB), 0, "the probe kept its lock");
    cr_expect(socket_path_is_locked(&socket_path));
    close(lock);
    cr_expect_not(socket_path_is_locked(&socket_path));
}

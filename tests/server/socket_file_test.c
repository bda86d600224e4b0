#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/socket_path.h"
#include "tests/server/stub.h"

TestSuite(socket_file, .timeout = 120);

constexpr int STRANGER_UID = 54321;

static TestDaemon *start_at(const char *path) {
    return test_daemon_start(ARGS(STUB_SERVER, "--socket", path));
}

static void expect_refusal(const char *path, const char *cause) {
    Outcome outcome = RUN(STUB_SERVER, "--socket", path);
    cr_expect_eq(outcome.status, 1);
    EXPECT_CONTAINS(outcome.err, cause);
}

static void expect_served(const char *path) {
    Connection *client;
    WAIT_UNTIL((client = connection_try(path)));
    EXPECT_TEXT(connection_request(client, "pad", nullptr), "result", "");
}

static unsigned mode_of(const char *path) {
    struct stat found;
    cr_assert_eq(lstat(path, &found), 0, "%s is missing", path);
    return found.st_mode & 07777;
}

static const char *make_folder(const char *name, mode_t mode) {
    const char *path = scratch_path(name);
    cr_assert(mkdir(path, 0700) == 0 && chmod(path, mode) == 0);
    return path;
}

static bool is_locked(const char *path) {
    SocketPath names;
    Problem problem;
    cr_assert(socket_path_resolve(&names, path, &problem));
    return socket_path_is_locked(&names);
}

Test(socket_file, is_private_whatever_the_umask_and_leaves_no_file) {
    umask(0);
    TestDaemon *stub = start_at(scratch_path("a/b/s"));
    cr_expect_eq(mode_of(scratch_path("a")), 0700);
    cr_expect_eq(mode_of(scratch_path("a/b")), 0700);
    cr_expect_eq(mode_of(scratch_path("a/b/s")), 0600);
    cr_expect_eq(mode_of(scratch_path("a/b/s.lock")), 0600);
    test_daemon_stop(stub);
    cr_expect_eq(rmdir(scratch_path("a/b")), 0);
}

Test(socket_file, leaves_an_existing_folder_as_it_is) {
    const char *home = make_folder("home", 0755);
    const char *sticky = make_folder("sticky", 01777);
    start_at(scratch_path("home/s"));
    start_at(scratch_path("sticky/s"));
    cr_expect_eq(mode_of(home), 0755);
    cr_expect_eq(mode_of(sticky), 01777);
}

Test(socket_file, refuses_a_folder_where_others_could_replace_it) {
    make_folder("world", 0757);
    make_folder("group", 0770);
    expect_refusal(scratch_path("world/s"), "could replace the socket");
    expect_refusal(scratch_path("group/s"), "could replace the socket");
}

Test(socket_file, keeps_other_users_out) {
    if (geteuid() != 0)
        cr_skip_test("only root can act as another user");
    cr_assert_eq(chown(make_folder("theirs", 0755), STRANGER_UID, 0), 0);
    expect_refusal(scratch_path("theirs/s"), "another user");

    TestDaemon *stub = start_at(scratch_path("s"));
    cr_assert(chdir(scratch_folder()) == 0 && chmod(".", 0711) == 0 && chmod("s", 0666) == 0);
    cr_assert_eq(seteuid(STRANGER_UID), 0);
    Connection *stranger = connection_try("s");
    cr_assert_eq(seteuid(0), 0);
    cr_assert_not_null(stranger);
    connection_send(stranger, "{\"method\":\"echo\"}\n");
    cr_expect_null(connection_line(stranger));
    cr_expect_eq(stub_count(stub, "requests"), 0);
}

Test(socket_file, is_left_alone_by_a_second_daemon) {
    const char *path = stub_start()->socket_path;
    expect_refusal(path, "already running");
    cr_expect(is_locked(path));
    expect_served(path);
}

Test(socket_file, is_replaced_when_stale) {
    TestDaemon *stub = stub_start();
    program_stop(stub->program, SIGKILL);
    cr_expect_not(is_locked(stub->socket_path));
    expect_served(start_at(stub->socket_path)->socket_path);
}

Test(socket_file, outwaits_a_client_that_probes_the_lock) {
    int lock = open(scratch_write("s.lock", ""), O_RDONLY | O_CLOEXEC);
    cr_assert_eq(flock(lock, LOCK_SH), 0);
    program_start((Launch){.argv = ARGS(STUB_SERVER, "--socket", scratch_path("s"))});
    wait_sleep_s(0.05);
    close(lock);
    expect_served(scratch_path("s"));
}

Test(socket_file, never_removes_what_is_not_its_own) {
    const char *notes = scratch_write("notes", "keep me");
    const char *lookalike = scratch_write("notes.lock", "me too");
    expect_refusal(notes, "not a socket");
    expect_refusal(scratch_path("notes/s"), "not a folder");
    cr_assert(symlink(notes, scratch_path("link")) == 0 &&
              symlink(notes, scratch_path("t.lock")) == 0);
    expect_refusal(scratch_path("link"), "not a socket");
    expect_refusal(scratch_path("t"), "cannot open the lock");
    cr_expect_str_eq(scratch_read(scratch_path("link")), "keep me");
    cr_expect_str_eq(scratch_read(lookalike), "me too");

    cr_assert_eq(rename(stub_start()->socket_path, scratch_path("live")), 0);
    expect_refusal(scratch_path("live"), "in use by another program");
    cr_expect_eq(mode_of(scratch_path("live")), 0600);
}

Test(socket_file, comes_back_with_its_lock_and_folder) {
    const char *path = scratch_path("run/s");
    TestDaemon *stub = start_at(path);
    stub_count(stub, "requests");
    cr_assert_eq(unlink(path), 0);
    expect_served(path);
    cr_assert_eq(unlink(scratch_path("run/s.lock")), 0);
    WAIT_UNTIL(is_locked(path));
    cr_assert_eq(rename(scratch_path("run"), scratch_path("trash")), 0);
    expect_served(path);
    cr_expect(is_locked(path));
    cr_expect_eq(mode_of(scratch_path("run")), 0700);
    cr_expect_eq(stub_count(stub, "requests"), 2);
    test_daemon_stop(stub);
}

Test(socket_file, waits_while_a_file_stands_in_its_place) {
    TestDaemon *stub = stub_start();
    cr_assert_eq(rename(scratch_write("notes", "keep me"), stub->socket_path), 0);
    WAIT_UNTIL(*program_err(stub->program));
    EXPECT_CONTAINS(test_daemon_stop(stub).err, "not a socket");
    cr_expect_str_eq(scratch_read(stub->socket_path), "keep me");
}

/* Against a stand-in for the daemon, which can misbehave. */
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "client/core/channel.h"
#include "tests/client/fixture.h"

TestSuite(channel, .timeout = 300);

static SocketPath scratch_socket() {
    SocketPath socket_path;
    Problem problem;
    cr_assert(socket_path_resolve(&socket_path, scratch_path("s.sock"), &problem));
    return socket_path;
}

static int listen_at(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(listener, 4) == 0,
            "cannot listen at %s", path);
    return listener;
}

static void put(int peer, const char *text) {
    cr_assert_eq(write(peer, text, strlen(text)), (ssize_t)strlen(text));
}

Test(channel, replies_are_cut_at_lines_however_they_arrive) {
    SocketPath socket_path = scratch_socket();
    int listener = listen_at(socket_path.path);
    Channel channel;
    Failure failure;
    json_t *result;
    cr_assert(channel_open(&channel, &socket_path, &failure));
    int peer = accept(listener, nullptr, nullptr);

    put(peer, "{\"result\":{\"n\"");
    cr_expect_eq(channel_receive(&channel, 0, &result, &failure), RECEIVE_TIMEOUT);
    cr_expect_eq(failure.status, EXIT_EXCEEDED);
    put(peer,
        ":1}}\n{\"error\":{\"code\":\"invalid_params\",\"message\":\"no\"}}\nHTTP/1.1\n{\"re");
    close(peer);

    cr_assert_eq(channel_receive(&channel, NO_DEADLINE, &result, &failure), RECEIVE_RESULT);
    EXPECT_NUMBER(scratch_keep_json(result), "n", 1);
    cr_expect_eq(channel_receive(&channel, NO_DEADLINE, &result, &failure), RECEIVE_ERROR);
    cr_expect_eq(failure.status, EXIT_USAGE);
    cr_expect_str_eq(failure.problem.text, "no");
    cr_expect_eq(channel_receive(&channel, NO_DEADLINE, &result, &failure), RECEIVE_ERROR);
    EXPECT_CONTAINS(failure.problem.text, "not gpuprocd");
    cr_expect_eq(channel_receive(&channel, NO_DEADLINE, &result, &failure), RECEIVE_CLOSED);
    cr_expect_eq(failure.status, EXIT_NO_DAEMON);
}

Test(channel, a_late_reply_is_never_taken_for_the_next) {
    SocketPath socket_path = scratch_socket();
    listen_at(socket_path.path);
    Channel channel;
    Failure failure;
    cr_assert(channel_open(&channel, &socket_path, &failure));
    cr_expect_null(channel_call(&channel, "status", nullptr, 1, &failure));
    cr_expect_eq(failure.status, EXIT_EXCEEDED);
    cr_expect_not(channel.is_open);
}

Test(channel, a_daemon_that_holds_the_lock_is_waited_for) {
    SocketPath socket_path = scratch_socket();
    int lock = open(socket_path.lock_path, O_CREAT | O_RDWR | O_CLOEXEC, 0600);
    cr_assert_eq(flock(lock, LOCK_EX), 0);
    Program *client = program_start(
        (Launch){.argv = ARGS(GPUPROCCTL, "--socket", socket_path.path, "get", "gpu_percent")});
    wait_sleep_s(0.2);
    cr_assert_not(program_has_ended(client), "%s", program_err(client));
    put(accept(listen_at(socket_path.path), nullptr, nullptr),
        "{\"result\":{\"system\":{\"gpu_percent\":7}}}\n");
    cr_expect_str_eq(program_wait(client).out, "7\n");
}

Test(channel, another_users_socket_is_not_trusted) {
    if (geteuid() != 0)
        cr_skip_test("only root can give a file away");
    SocketPath socket_path = scratch_socket();
    listen_at(socket_path.path);
    cr_assert_eq(chown(socket_path.path, 54321, 54321), 0);
    Outcome outcome = RUN(GPUPROCCTL, "--socket", socket_path.path, "status");
    EXPECT_STATUS(outcome, 1);
    EXPECT_CONTAINS(outcome.err, "belongs to another user (uid 54321)");
}

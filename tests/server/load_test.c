#include <string.h>
#include <sys/resource.h>

#include "daemon/server/server.h"
#include "tests/server/stub.h"

TestSuite(load, .timeout = 120);

static const char *repeated(const char *text, int count) {
    Buffer all = {};
    for (int i = 0; i < count; i++)
        buffer_append_text(&all, text);
    buffer_append(&all, "", 1);
    return scratch_keep(all.items);
}

static void expect_connection_limit(const char *ulimit_flags, int limit) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 1024;
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &files), 0);
    const char *script = scratch_format("ulimit %s 256 && exec \"$0\" \"$@\"", ulimit_flags);
    const char *program = STUB_SERVER;
    TestDaemon *stub = test_daemon_start(ARGS("sh", "-c", script, program));
    WAIT_UNTIL(stub_count(stub, "connections") == 1);
    Connection *last = nullptr;
    for (int i = 1; i < limit; i++) {
        last = connection_open(stub->socket_path);
        EXPECT_TEXT(connection_request(last, "pad", nullptr), "result", "");
    }
    for (int i = 0; i < 100; i++) {
        Connection *extra = connection_open(stub->socket_path);
        EXPECT_TEXT(connection_reply(extra), "error.code", "busy");
        cr_expect_null(connection_line(extra));
        connection_close(extra);
    }
    connection_close(last);
    EXPECT_NUMBER(connection_request(connection_open(stub->socket_path), "counts", nullptr),
                  "result.connections", limit);
    test_daemon_stop(stub);
}

Test(load, serves_every_connection_under_the_file_limit_of_launchd) {
    expect_connection_limit("-S -n", MAX_CONNECTIONS);
}

Test(load, says_busy_sooner_when_that_limit_cannot_be_raised) {
    expect_connection_limit("-n", 128);
}

Test(load, forgets_clients_that_vanish) {
    TestDaemon *stub = stub_start();
    for (int i = 0; i < 300; i++) {
        Connection *client = connection_open(stub->socket_path);
        connection_send(client, i % 2 ? "{\"method\":\"pad\",\"params\":{\"bytes\":300000}}" : "{");
        connection_close(client);
        stub_count(stub, "connections"); /* keeps within the listening socket's queue */
    }
    WAIT_UNTIL(stub_count(stub, "connections") == 1);
    test_daemon_stop(stub);
}

Test(load, answers_a_client_no_further_than_it_reads) {
    TestDaemon *stub = stub_start();
    Connection *client =
        stub_pipe(stub, repeated("{\"method\":\"pad\",\"params\":{\"bytes\":1000000}}", 20));
    WAIT_UNTIL(stub_count(stub, "requests") > 0);
    for (int i = 0; i < 50; i++)
        cr_assert_eq(stub_count(stub, "requests"), 1);
    for (int i = 0; i < 20; i++)
        cr_assert_gt(strlen(connection_line(client)), 1000000);
    cr_expect_null(connection_line(client));
}

Test(load, drops_the_longest_stalled_once_too_much_is_held) {
    constexpr int FITTING = MAX_POOLED_BYTES / MAX_REPLY_BYTES;
    TestDaemon *stub = stub_start();
    Connection *modest =
        stub_pipe(stub, repeated("{\"method\":\"pad\",\"params\":{\"bytes\":100000}}", 9));
    Connection *greedy[FITTING + 1];
    for (int i = 0; i <= FITTING; i++) {
        greedy[i] = connection_open(stub->socket_path);
        connection_ask(greedy[i], "pad", scratch_format("{'bytes':%d}", MAX_REPLY_BYTES));
        cr_assert_eq(recv(greedy[i]->socket, &(char){}, 1, MSG_PEEK), 1);
    }
    WAIT_UNTIL(stub_count(stub, "connections") == 2 + FITTING);
    for (int i = 1; i <= FITTING; i++)
        cr_expect_gt(strlen(connection_line(greedy[i])), MAX_REPLY_BYTES);
    for (int i = 0; i < 9; i++)
        cr_expect_gt(strlen(connection_line(modest)), 100000);
    test_daemon_stop(stub);
}

/* Each `work` takes at least a millisecond, so a loaded machine only makes these counts smaller. */
Test(load, lets_timers_and_others_in_between_floods) {
    constexpr int FLOODERS = 40;
    constexpr int EACH = 1000;
    TestDaemon *stub = stub_start();
    for (int i = 0; i < FLOODERS; i++)
        stub_pipe(stub, repeated("{\"method\":\"work\"}", EACH));
    WAIT_UNTIL(stub_count(stub, "requests") > 5 * FLOODERS);

    /* On a loaded machine a quick turn can be taken for a slow one, and then waits a round. */
    double fewest = FLOODERS;
    for (int attempt = 0; attempt < 20 && fewest > 4; attempt++) {
        Connection *quick = stub_pipe(stub, "{\"method\":\"counts\"}{\"method\":\"counts\"}");
        double before = number_at(connection_reply(quick), "result.requests");
        double between = number_at(connection_reply(quick), "result.requests") - before;
        cr_expect_leq(between, FLOODERS);
        fewest = between < fewest ? between : fewest;
    }
    cr_expect_leq(fewest, 4);
    cr_expect_leq(stub_count(stub, "most_work_between_ticks"), 8);
    test_daemon_stop(stub);
}

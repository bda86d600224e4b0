#include <string.h>

#include "daemon/server/call.h"
#include "tests/server/stub.h"

TestSuite(replies, .timeout = 120);

Test(replies, echo_ids_as_they_were_typed) {
    const char *ids[] = {
        "7",    "-0",   "1.50",        "0.30000000000000004", "18446744073709551616",
        "null", "true", "\"\\u00e9\"", "[1, {\"id\":2}]"};
    TestDaemon *stub = stub_start();
    Connection *client = connection_open(stub->socket_path);
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        connection_send(client, scratch_format("{\"method\":\"pad\", \"id\" : %s }", ids[i]));
        cr_expect_str_eq(connection_line(client),
                         scratch_format("{\"id\":%s,\"result\":\"\"}", ids[i]));
    }
    connection_send(client, "{\"id\":1,\"id\":[\n2],\"params\":{\"id\":3},\"method\":\"pad\"}");
    EXPECT_JSON(connection_reply(client), "id", "[2]");
    connection_send(client, "{\"\\u0069d\":4,\"method\":\"pad\"}");
    EXPECT_JSON(connection_reply(client), "id", "4");
    test_daemon_stop(stub);
}

Test(replies, name_what_is_wrong_with_a_request) {
    const char *cases[][3] = {
        {"hello", "parse_error", "null"},
        {"{\"method\":\"\xff\xfe\"}", "parse_error", "null"},
        {"{\"method\":\"echo\\u0000\"}", "parse_error", "null"},
        {"{\"a\":\"\\\xc3\xa9\"}", "parse_error", "null"},
        {"[1]", "invalid_request", "null"},
        {"7", "invalid_request", "null"},
        {"{\"id\":1}", "invalid_request", "1"},
        {"{\"id\":2,\"method\":5}", "invalid_request", "2"},
        {"{\"id\":3,\"method\":\"echo\",\"params\":[]}", "invalid_params", "3"},
        {"{\"id\":4,\"method\":\"echo\",\"params\":false}", "invalid_params", "4"},
        {"{\"id\":5,\"method\":\"nope\"}", "unknown_method", "5"},
    };
    TestDaemon *stub = stub_start();
    Connection *client = connection_open(stub->socket_path);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        connection_send(client, scratch_format("%s\n", cases[i][0]));
        json_t *reply = connection_reply(client);
        EXPECT_TEXT(reply, "error.code", cases[i][1]);
        EXPECT_JSON(reply, "id", cases[i][2]);
    }
    connection_send(client, "{\"jsonrpc\":\"2.0\",\"method\":\"echo\",\"params\":null}");
    EXPECT_TEXT(connection_reply(client), "result", "no params");
    test_daemon_stop(stub);
}

Test(replies, cut_a_long_message_at_a_character) {
    TestDaemon *stub = stub_start();
    const char *method = "";
    for (int i = 0; i < 600; i++)
        method = scratch_format("%s\xc3\xa9", method);
    const char *message = text_at(ask_refused(stub, method, "{}"), "message");
    cr_expect(strlen(message) > 100 && strncmp(message, method, strlen(message)) == 0);
}

Test(replies, reach_a_client_that_waits_behind_an_unfinished_object) {
    Connection *client = connection_open(stub_start()->socket_path);
    connection_send(client, "{\"method\":\n{\"method\":\"echo\",\"id\":1}\n");
    EXPECT_TEXT(connection_reply(client), "error.code", "parse_error");
    EXPECT_JSON(connection_reply(client), "id", "1");
}

Test(replies, keep_order_behind_a_deferred_one_and_after_a_half_close) {
    TestDaemon *stub = stub_start();
    const char *batch = "{\"method\":\"hold\",\"id\":0}";
    for (int id = 1; id < 500; id++)
        batch = scratch_format("%s\n{\"method\":\"echo\",\"id\":%d}", batch, id);
    Connection *client = stub_pipe(stub, batch);
    WAIT_UNTIL(stub_count(stub, "requests") > 0);
    cr_expect_eq(stub_count(stub, "requests"), 1);
    ask(stub, "release", "{}");
    for (int id = 0; id < 500; id++)
        EXPECT_NUMBER(connection_reply(client), "id", id);
    cr_expect_null(connection_line(client));
    test_daemon_stop(stub);
}

Test(replies, answer_what_is_unfinished_at_the_end) {
    Connection *client = stub_pipe(stub_start(), "{\"method\":");
    EXPECT_TEXT(connection_reply(client), "error.code", "parse_error");
    cr_expect_null(connection_line(client));
}

Test(replies, refuse_a_large_request_before_its_end_and_go_on) {
    Connection *client = connection_open(stub_start()->socket_path);
    cr_assert(connection_send(client, scratch_format("{\"method\":\"%*s", 1000000, "")));
    EXPECT_TEXT(connection_reply(client), "error.code", "too_large");
    connection_send(client, "\"}\n");
    EXPECT_JSON(connection_request(client, "echo", "{'x':1}"), "result.x", "1");
}

Test(replies, arrive_whole_up_to_the_limit) {
    TestDaemon *stub = stub_start();
    const char *text = text_at(ask(stub, "pad", "{'bytes':%d}", MAX_REPLY_BYTES), "");
    size_t right = 0;
    while (text[right] == (char)('a' + (right + 1) % 26))
        right++;
    cr_expect_eq(right, MAX_REPLY_BYTES - 2);
    EXPECT_TEXT(ask_refused(stub, "pad", "{'bytes':%d}", MAX_REPLY_BYTES + 1), "code", "too_large");
    test_daemon_stop(stub);
}

TestSuite(streams, .timeout = 120);

Test(streams, outlast_a_half_close_but_not_the_client) {
    TestDaemon *stub = stub_start();
    Connection *client = stub_pipe(stub, "{\"method\":\"stream\",\"id\":9}\n");
    connection_reply(client);
    Connection *gone = stub_pipe(stub, "{\"method\":\"hold\"}\n");
    WAIT_UNTIL(stub_count(stub, "requests") == 2);
    connection_close(gone);
    WAIT_UNTIL(stub_count(stub, "abandoned") == 1); /* so a sweep has passed over both */

    ask(stub, "publish", "{'bytes':3}");
    EXPECT_JSON(connection_reply(client), "", "{'id':9,'result':'b'}");
    connection_close(client);
    WAIT_UNTIL(stub_count(stub, "abandoned") == 2);
    cr_expect_eq(stub_count(stub, "connections"), 1);
}

Test(streams, share_a_connection_with_requests_and_give_way_to_the_next) {
    TestDaemon *stub = stub_start();
    Connection *client =
        stub_pipe(stub, "{\"method\":\"stream\",\"id\":1}{\"method\":\"echo\",\"id\":2}"
                        "{\"method\":\"stream\",\"id\":3}{\"method\":\"publish\",\"id\":4}");
    const int ids[] = {1, 2, 3, 3, 4};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        EXPECT_NUMBER(connection_reply(client), "id", ids[i]);
    cr_expect_eq(stub_count(stub, "abandoned"), 1);

    ask(stub, "end", "{}");
    EXPECT_TEXT(connection_reply(client), "error.message", "bad \xEF\xBF\xBD byte");
    cr_expect_null(connection_line(client));
    cr_expect_eq(stub_count(stub, "abandoned"), 1);
}

Test(streams, tell_their_backlog_and_when_it_has_drained) {
    TestDaemon *stub = stub_start();
    Connection *client = connection_open(stub->socket_path);
    connection_ask(client, "stream", "{'bytes':2000000}");
    WAIT_UNTIL(stub_count(stub, "backlog") > 0);
    ask(stub, "publish", "{'bytes':3}");
    cr_expect_eq(stub_count(stub, "drains"), 0);
    cr_expect_eq(strlen(text_at(connection_reply(client), "result")), 1999998);
    EXPECT_TEXT(connection_reply(client), "result", "b");
    cr_expect_eq(stub_count(stub, "drains"), 1);
    cr_expect_eq(stub_count(stub, "backlog"), 0);
}

Test(streams, end_with_a_reply_that_is_too_large) {
    TestDaemon *stub = stub_start();
    EXPECT_TEXT(ask_refused(stub, "stream", "{'bytes':%d}", MAX_REPLY_BYTES + 1), "code",
                "too_large");
    cr_expect_eq(stub_count(stub, "abandoned"), 1);
}

Test(streams, are_abandoned_when_the_server_stops) {
    TestDaemon *stub = stub_start();
    Connection *client = stub_pipe(stub, "{\"method\":\"stream\"}{\"method\":\"hold\"}");
    WAIT_UNTIL(stub_count(stub, "requests") == 2);
    EXPECT_CONTAINS(test_daemon_stop(stub).out, "abandoned 2");
    connection_reply(client);
    cr_expect_null(connection_line(client));
}

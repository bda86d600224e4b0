/* Talking to stub_server.c. */
#pragma once

#include <sys/socket.h>

#include "tests/support/support.h"

#define STUB_SERVER BUILD_ROOT "/tests/server/stub-server"

static inline TestDaemon *stub_start() {
    return test_daemon_start(ARGS(STUB_SERVER));
}

static inline int stub_count(TestDaemon *stub, const char *name) {
    return (int)number_at(ask(stub, "counts", "{}"), name);
}

/* Connects, sends and half-closes, as nc does. */
static inline Connection *stub_pipe(TestDaemon *stub, const char *text) {
    Connection *connection = connection_open(stub->socket_path);
    cr_assert(connection_send(connection, text));
    cr_assert_eq(shutdown(connection->socket, SHUT_WR), 0);
    return connection;
}

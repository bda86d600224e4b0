#include "tests/support/connection.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"

Connection *connection_try(const char *path) {
    signal(SIGPIPE, SIG_IGN);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int end = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(end >= 0, "socket: %s", strerror(errno));
    fcntl(end, F_SETFD, FD_CLOEXEC);
    struct timeval limit = {.tv_sec = WAIT_LIMIT_S};
    setsockopt(end, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(end, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (connect(end, (const struct sockaddr *)&address, sizeof address) != 0) {
        close(end);
        return nullptr;
    }
    Connection *connection = scratch_keep(alloc_zeroed(1, sizeof *connection));
    connection->socket = end;
    return connection;
}

Connection *connection_open(const char *path) {
    /* macOS refuses a connection while the listener's backlog is full. */
    Connection *connection;
    WAIT_UNTIL((connection = connection_try(path)));
    return connection;
}

void connection_close(Connection *connection) {
    close(connection->socket);
    connection->socket = -1;
    ARRAY_FREE(&connection->unread);
}

bool connection_send_bytes(Connection *connection, const void *bytes, size_t size) {
    for (size_t sent = 0; sent < size;) {
        ssize_t count = write(connection->socket, (const char *)bytes + sent, size - sent);
        if (count < 0 && errno == EAGAIN)
            cr_assert_fail("the other end took nothing for %d s", WAIT_LIMIT_S);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? (size_t)count : 0;
    }
    return true;
}

bool connection_send(Connection *connection, const char *text) {
    return connection_send_bytes(connection, text, strlen(text));
}

static bool receive(Connection *connection) {
    char block[16384];
    ssize_t count;
    do
        count = read(connection->socket, block, sizeof block);
    while (count < 0 && errno == EINTR);
    if (count < 0 && errno == EAGAIN)
        cr_assert_fail("no reply within %d s", WAIT_LIMIT_S);
    if (count > 0)
        buffer_append(&connection->unread, block, (size_t)count);
    return count > 0;
}

const char *connection_line(Connection *connection) {
    Buffer *unread = &connection->unread;
    for (size_t length = 0; length < unread->count || receive(connection); length++) {
        if (unread->items[length] == '\n') {
            const char *line = scratch_format("%.*s", (int)length, unread->items);
            ARRAY_REMOVE(unread, 0, length + 1);
            return line;
        }
    }
    return nullptr;
}

json_t *connection_reply(Connection *connection) {
    const char *line = connection_line(connection);
    REQUIRE(line, "the connection closed without a reply");
    return parse_json(line);
}

void connection_ask(Connection *connection, const char *method, const char *params) {
    const char *encoded = params ? show_json(parse_quoted(params)) : "{}";
    connection_send(connection,
                    scratch_format("{\"method\":\"%s\",\"params\":%s}\n", method, encoded));
}

json_t *connection_request(Connection *connection, const char *method, const char *params) {
    connection_ask(connection, method, params);
    return connection_reply(connection);
}

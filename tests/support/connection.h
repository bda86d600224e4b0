/* The client's end of a Unix socket, independent of gpuprocctl's. */
#pragma once

#include "common/buffer.h"

typedef struct {
    int socket;
    Buffer unread;
} Connection;

/* nullptr if nothing listens there. */
Connection *connection_try(const char *path);
Connection *connection_open(const char *path);
void connection_close(Connection *connection);

/* Sends exactly these bytes. False if the other end has closed. */
bool connection_send(Connection *connection, const char *text);
bool connection_send_bytes(Connection *connection, const void *bytes, size_t size);
/* The next line without its newline, or nullptr once the other end has closed. */
const char *connection_line(Connection *connection);
/* The next whole reply, with its `id` and its `result` or `error`. */
json_t *connection_reply(Connection *connection);
/* Sends one request. `params` is as for parse_quoted, or nullptr. */
void connection_ask(Connection *connection, const char *method, const char *params);
/* The same, and returns its whole reply. */
json_t *connection_request(Connection *connection, const char *method, const char *params);

/* The socket: who may connect, framing, order and limits. It knows no method. */
#pragma once

#include <uv.h>

#include "common/socket_path.h"
#include "daemon/server/call.h"

typedef struct Server Server;

constexpr int MAX_CONNECTIONS = 512;

/* `params` is an object or nullptr. Both it and `method` are borrowed until the call ends. */
typedef void ServerHandler(void *context, Call *call, const char *method, json_t *params);

/* Makes the folder, takes the lock and listens. */
Server *server_start(uv_loop_t *loop, const SocketPath *path, ServerHandler *handler, void *context,
                     Problem *problem);
/* Abandons every call and removes the socket. Not for a handler or a hook to call. The server frees
 * itself as the loop runs out. */
void server_stop(Server *server);
size_t server_connection_count(const Server *server);

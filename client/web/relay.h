/* The requests that the daemon answers. Each has a connection of its own, so any thread may make
 * one, and none is ever answered from an earlier reply. */
#pragma once

#include "common/socket_path.h"

typedef struct {
    unsigned status; /* of HTTP */
    const char *type;
    char *body; /* to free */
} Reply;

Reply reply_error(unsigned status, const char *message);

Reply relay_metrics(const SocketPath *socket_path);
/* Only for the methods that read. `params` is JSON, or nullptr. */
Reply relay_method(const SocketPath *socket_path, const char *method, const char *params);

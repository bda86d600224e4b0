/* The whole daemon inside the fuzzer's process, on a socket in a folder of its own. */
#pragma once

#include <jansson.h>

/* Replays the recording to its end. False if the daemon refuses it. */
bool embedded_daemon_start(const void *recording, size_t size);
void embedded_daemon_stop();

/* Sends the bytes on a new connection, in pieces, and returns a new array of the replies. Checks
 * that each is well formed, and that a good request after those bytes is still answered
 * unless the daemon has ended. */
json_t *embedded_daemon_exchange(const void *bytes, size_t size, size_t piece_bytes);
/* The result of one request, as a new reference, or nullptr for an error. */
json_t *embedded_daemon_ask(const char *request);

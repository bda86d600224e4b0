/* What the `service` commands print. */
#pragma once

#include "client/service/agent.h"

/* One line on stdout. The arguments may be anybody's text. */
[[gnu::format(printf, 1, 2)]]
void report_line(const char *format, ...);
/* `words` ends with nullptr. Quoted for a shell. */
Path report_command_line(const char *const *words);
/* Its state and its files. `socket_path` is for the daemon. Returns whether it runs. */
bool report_agent(const Agent *agent, const SocketPath *socket_path);

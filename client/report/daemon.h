/* What `status` and `doctor` tell of a daemon, from the result of the method `status`. */
#pragma once

#include <jansson.h>

#include "client/show/terminal.h"

/* The daemon, its socket if that is not nullptr, and the machine. */
void daemon_print_identity(const Terminal *terminal, const json_t *status, const char *socket_path);
/* Each source, and for those that do not work, the reason and what to do. */
void daemon_print_sources(const Terminal *terminal, const json_t *status);

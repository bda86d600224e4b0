/* The daemon says little: that it started, and why it could not go on. */
#pragma once

#include "common/alloc.h"

void log_line(const char *format, ...) PRINTF_LIKE(1);
/* launchd appends to one file for ever, so each start empties it once it has grown. */
void log_keep_small(void);

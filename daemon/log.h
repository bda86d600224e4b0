/* The daemon says little: that it started, and why it could not go on. */
#pragma once

#include "common/alloc.h"

[[gnu::format(printf, 1, 2)]]
void log_line(const char *format, ...);
/* launchd appends to one file for ever, so each start empties it once it has grown. */
void log_keep_small();

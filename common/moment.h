/* Points in the past as people type them. */
#pragma once

#include <stdbool.h>

/* Takes a duration before `now_s`, Unix seconds, an ISO 8601 time (local without a zone), or a
 * local clock time, which means the latest one not after `now_s`. All in Unix seconds. */
bool moment_parse(const char *text, double now_s, double *moment_s);

/* Values of flags and arguments, as people type them. */
#pragma once

#include "client/core/command.h"
#include "common/problem.h"

/* A new reference: true for a switch, an integer for a count, an array for pids or a list, and
 * otherwise a string, in which a choice is spelt as in its table. nullptr if `text` does not fit.
 * A file's name need not be UTF-8, so its string must not be encoded. */
json_t *value_parse(const Value *value, const char *text, Problem *problem);

/* Whether this is a time that means the same in every time zone, and that only the daemon can
 * place: a duration before its newest sample, or "unplugged". */
bool value_is_relative_time(const char *text);

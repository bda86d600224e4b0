/* Remarks and errors, beside the output. */
#pragma once

#include <stdarg.h>

/* Writes "gpuprocctl: " and one line to stderr. The arguments may be anybody's text. */
[[gnu::format(printf, 1, 2)]]
void say(const char *format, ...);
[[gnu::format(printf, 1, 0)]]
void say_list(const char *format, va_list arguments);

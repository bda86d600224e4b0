#pragma once

#include <jansson.h>
#include <stdarg.h>

/* Formats and parses JSON that a test wrote with ' for ". A new reference; aborts if it is bad. */
json_t *quoted_json(const char *format, va_list arguments);

/* Growable bytes. Free with ARRAY_FREE. */
#pragma once

#include <jansson.h>

#include "common/array.h"

typedef ARRAY(char) Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(Buffer *buffer, const char *text);
/* Compact, on one line, with reals at 15 significant digits. Borrows `value`. */
void buffer_append_json(Buffer *buffer, const json_t *value);

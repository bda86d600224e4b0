#include "tests/simmac/quoted_json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *quoted_json(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    if (!value) {
        fprintf(stderr, "%s, at byte %d of %s\n", error.text, error.position, text);
        abort();
    }
    free(text);
    return value;
}

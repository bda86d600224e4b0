#include "common/buffer.h"

#include <string.h>

void buffer_append(Buffer *buffer, const void *bytes, size_t size) {
    if (size == 0)
        return;
    ARRAY_RESERVE(buffer, buffer->count + size);
    memcpy(buffer->items + buffer->count, bytes, size);
    buffer->count += size;
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

static int append_piece(const char *bytes, size_t size, void *buffer) {
    buffer_append(buffer, bytes, size);
    return 0;
}

void buffer_append_json(Buffer *buffer, const json_t *value) {
    json_dump_callback(value, append_piece, buffer,
                       JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

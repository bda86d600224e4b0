/* What the libFuzzer targets share. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_CHECK(condition) \
    ((condition) \
         ? (void)0 \
         : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), abort()))

/* The input up to its first NUL, in a block of just that size, which the caller frees. */
static inline char *fuzz_text(const uint8_t *data, size_t size) {
    char *text = strndup(size ? (const char *)data : "", size);
    FUZZ_CHECK(text);
    return text;
}

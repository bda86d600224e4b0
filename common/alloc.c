#include "common/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *block) {
    if (!block) {
        fputs("gpuproc: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *alloc_zeroed(size_t count, size_t item_bytes) {
    return checked(calloc(count ? count : 1, item_bytes));
}

void *alloc_resize(void *block, size_t count, size_t item_bytes) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes))
        return checked(NULL);
    return checked(realloc(block, bytes ? bytes : 1));
}

char *alloc_string(const char *text) {
    return checked(strdup(text));
}

#include "common/alloc.h"

#include <stdckdint.h>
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
    if (ckd_mul(&bytes, count, item_bytes))
        return checked(nullptr);
    return checked(realloc(block, bytes ? bytes : 1));
}

char *alloc_string(const char *text) {
    return checked(strdup(text));
}

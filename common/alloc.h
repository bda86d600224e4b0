/* Allocation that cannot fail: running out of memory ends the program. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

void *alloc_zeroed(size_t count, size_t item_bytes);
void *alloc_resize(void *block, size_t count, size_t item_bytes);
char *alloc_string(const char *text);

#include "common/array.h"

#include <string.h>

#include "common/alloc.h"

void *array_reserve(void *items, size_t *capacity, size_t wanted, size_t item_bytes) {
    if (wanted <= *capacity)
        return items;
    size_t grown = *capacity + *capacity / 2 + 4;
    *capacity = wanted > grown ? wanted : grown;
    return alloc_resize(items, *capacity, item_bytes);
}

void *array_open_gap(void *items, size_t *count, size_t *capacity, size_t index,
                     size_t item_bytes) {
    char *bytes = array_reserve(items, capacity, *count + 1, item_bytes);
    char *gap = bytes + index * item_bytes;
    memmove(gap + item_bytes, gap, (*count - index) * item_bytes);
    memset(gap, 0, item_bytes);
    ++*count;
    return bytes;
}

void array_close_gap(void *items, size_t *count, size_t index, size_t removed, size_t item_bytes) {
    if (removed == 0)
        return;
    char *gap = (char *)items + index * item_bytes;
    *count -= removed;
    memmove(gap, gap + removed * item_bytes, (*count - index) * item_bytes);
}

void array_sort(void *items, size_t count, size_t item_bytes,
                int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, item_bytes, compare);
}

size_t array_lower_bound(const void *items, size_t count, size_t item_bytes, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_bytes) < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

int array_compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

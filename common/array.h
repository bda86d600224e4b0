/* Growable arrays. A zeroed one is empty; setting `count` to 0 keeps its storage for reuse.
 * The macros evaluate their array argument more than once. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ARRAY(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

/* Inserts one zeroed item and yields its address, which is good until the array next grows. */
#define ARRAY_INSERT(array, index) \
    ((array)->items = array_open_gap((array)->items, &(array)->count, &(array)->capacity, (index), \
                                     sizeof *(array)->items), \
     (array)->items + (index))
#define ARRAY_PUSH(array) \
    ((array)->items = array_open_gap((array)->items, &(array)->count, &(array)->capacity, \
                                     (array)->count, sizeof *(array)->items), \
     (array)->items + (array)->count - 1)
#define ARRAY_RESERVE(array, wanted) \
    ((array)->items = \
         array_reserve((array)->items, &(array)->capacity, (wanted), sizeof *(array)->items))
#define ARRAY_REMOVE(array, index, removed) \
    array_close_gap((array)->items, &(array)->count, (index), (removed), sizeof *(array)->items)
#define ARRAY_SORT(array, compare) \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, (compare))
#define ARRAY_FREE(array) \
    (free((array)->items), (array)->items = nullptr, (array)->count = (array)->capacity = 0)

/* For arrays sorted by a leading uint64_t member: the index of the first item not below `key`. */
#define ARRAY_LOWER_BOUND(array, key) \
    array_lower_bound((array)->items, (array)->count, sizeof *(array)->items, (key))

void *array_reserve(void *items, size_t *capacity, size_t wanted, size_t item_bytes);
void *array_open_gap(void *items, size_t *count, size_t *capacity, size_t index, size_t item_bytes);
void array_close_gap(void *items, size_t *count, size_t index, size_t removed, size_t item_bytes);
void array_sort(void *items, size_t count, size_t item_bytes,
                int (*compare)(const void *, const void *));
size_t array_lower_bound(const void *items, size_t count, size_t item_bytes, uint64_t key);
/* Orders items by their leading uint64_t member. */
int array_compare_keys(const void *left, const void *right);

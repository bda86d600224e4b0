#include "daemon/heap.h"

/* The system's allocator does so by itself. */
void heap_keep_small() {
}

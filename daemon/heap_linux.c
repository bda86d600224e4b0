#include <malloc.h>

#include "daemon/heap.h"

/* Unless it is set, glibc raises this to the size of each mapped block that is freed. */
void heap_keep_small() {
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

/* CPU ticks, memory, swap and the two kinds of pressure. */
#pragma once

#include <mach/mach.h>

#include "daemon/source/reading.h"

/* A zeroed one is ready. */
typedef struct {
    host_t port;
    vm_size_t page_bytes;
    bool thermal_registered;
    int thermal_token;
} Host;

void host_read(Host *host, Reading *reading);
void host_finish(Host *host);

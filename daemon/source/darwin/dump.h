/* A machine file of this Mac, for the simulator. It is meant to be sent to others, so everything
 * in it is chosen by name, and nothing is copied whole. It opens its own handles. */
#pragma once

#include "daemon/source/darwin/accelerator.h"
#include "daemon/source/reading.h"

/* What every process is called in a dump. */
#define DUMP_PROCESS_NAME "process"

/* Takes about a second. These all return a new reference. */
json_t *dump_machine();

/* The numbers among the accelerator's PerformanceStatistics. */
json_t *dump_statistics(const Accelerator *accelerator);
/* A frame's `registry`. Borrows `statistics`; `reading` has the accelerator's clients. */
json_t *dump_registry(const Accelerator *accelerator, json_t *statistics, const Reading *reading);
json_t *dump_hex(const uint8_t *bytes, size_t count);

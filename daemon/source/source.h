/* All that the daemon knows of a platform. The build links one implementation. */
#pragma once

#include "daemon/source/request.h"

typedef struct Source Source;

extern const char source_name[];
/* False where the source reads no GPU, which makes --scope all the default. */
extern const bool source_reads_gpu;

/* Any thread may call this. */
Clocks source_clocks();

/* Runs on the loop, so it opens nothing: each thread opens what it reads, when first asked, and
 * tries again after a failure. */
Source *source_create();
/* Only while no read is under way. */
void source_destroy(Source *source);

/* Fills a cleared reading whose clocks are set, and marks each part that was wanted as read or
 * failed. A request wants either fast or slow parts. The two kinds run at once on two threads, so
 * they share no state. Only a fast read sets `machine`. */
void source_read(Source *source, const SourceRequest *request, Reading *reading);

/* On the slow thread: a machine file of this Mac with nothing private in it, as a new reference,
 * or nullptr where the platform is not a Mac. */
json_t *source_dump(Source *source);

/* Facts about the running kernel. */
#pragma once

#include "daemon/source/reading.h"

/* A sysctl of 32 or 64 bits. */
bool system_integer(const char *name, uint64_t *value);
/* Empty on failure. */
bool system_text(const char *name, char *text, size_t text_bytes);
/* The Darwin major version (24 is macOS 15), or 0. */
int system_darwin_version();
/* Sets `*counted` if the kernel says that it attributes CPU energy; Intel and virtual Macs give
 * zeros. False if it is worth asking again. */
bool system_counts_energy(bool *counted);

/* The unit of the kernel's times. A zeroed one finds it when first used. */
typedef struct {
    uint64_t ns;
    uint64_t ticks;
} Timebase;

/* UNREAD if `ticks` is, or if the unit is not known. */
uint64_t timebase_ns(Timebase *timebase, uint64_t ticks);

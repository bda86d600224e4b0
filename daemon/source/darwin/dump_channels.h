/* IOReport's part of a machine file. A new chip renames groups as well as channels, so the groups
 * are found by what they hold. The others are left out, since they name devices and programs. */
#pragma once

#include "daemon/source/darwin/ioreport.h"

/* It points into itself, so it may not be moved. */
typedef struct {
    char groups[MAX_QUERIES][NAME_BYTES];
    ChannelQuery queries[MAX_QUERIES];
    Subscription subscription;
} DumpedChannels;

void dump_channels_init(DumpedChannels *channels, uint64_t now_ns);
void dump_channels_finish(DumpedChannels *channels);

/* Takes a sample, and returns a frame's `ioreport`. */
json_t *dump_channels(DumpedChannels *channels, uint64_t now_ns);

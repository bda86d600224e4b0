/* A slice as bytes, for memory only: masks say which fields follow, and integers are varints. */
#pragma once

#include "common/buffer.h"
#include "daemon/history/slice.h"

/* `awake_ns` is the slice's length, which most weights and measured spans equal. */
void slice_pack(const Slice *slice, uint64_t awake_ns, Buffer *out);
void slice_unpack(Slice *slice, uint64_t awake_ns, const char *bytes, size_t size);

/* Unpacks in one pass, without storing: the system's part, then each entry. */
typedef struct {
    const unsigned char *at, *end;
    uint64_t serial;
} Unpacker;

Unpacker unpack_system(SystemUse *system, uint64_t awake_ns, const char *bytes, size_t size);
bool unpack_entry(Unpacker *unpacker, Entry *entry);

/* What the caller holds in the kernel: port names, and things that are counted the same way. */
#pragma once

#include <mach/mach.h>

#include "common/array.h"

typedef enum {
    PORT_ENTRY = 1 << 0,
    PORT_ITERATOR = 1 << 1,
    PORT_CONNECTION = 1 << 2,
    PORT_TASK_NAME = 1 << 3,
    PORT_HOST = 1 << 4,
    PORT_NOTIFY_TOKEN = 1 << 5,
    PORT_BUFFER = 1 << 6,
} PortKind;

typedef struct {
    mach_port_t name;
    PortKind kind;
    size_t references;
    uint64_t object;
    bool dead;             /* its object has ended; the name must still be released */
    bool undying;          /* made after its object began to end */
    ARRAY(uint64_t) queue; /* an iterator's entries */
    size_t position;       /* in the queue; a buffer's size */
    void *memory;          /* freed with the port */
} Port;

/* A port is good until the next is made. */
Port *port_create(PortKind kind, uint64_t object);
/* The held, living port of this object, or nullptr. */
Port *port_find(PortKind kind, uint64_t object);
/* One more reference: an object that is held comes back under the same name. */
mach_port_t port_share(PortKind kind, uint64_t object);
/* nullptr for MACH_PORT_NULL. Aborts on a name that is not held, or is of none of `kinds`. */
Port *port_checked(mach_port_t name, unsigned kinds, const char *caller);
void port_release(Port *port);
void ports_mark_dead(unsigned kinds, bool (*is_alive)(uint64_t object));
size_t ports_held();

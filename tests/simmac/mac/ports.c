#include "tests/simmac/mac/ports.h"

#include "tests/simmac/mac/cf.h"

/* As on a Mac, a name is an index and a short generation, so names are soon recycled. */
constexpr int FIRST_INDEX = 16;
constexpr int INDEX_SHIFT = 8;
constexpr int GENERATION_STEP = 4;
constexpr int GENERATION_MASK = 0xf;

static ARRAY(Port) ports;

Port *port_create(PortKind kind, uint64_t object) {
    size_t index = 0;
    while (index < ports.count && ports.items[index].references)
        index++;
    Port *port = index < ports.count ? &ports.items[index] : ARRAY_PUSH(&ports);
    mach_port_t generation = (port->name + GENERATION_STEP) & GENERATION_MASK;
    *port = (Port){
        .name = (mach_port_t)(index + FIRST_INDEX) << INDEX_SHIFT | generation | 3,
        .kind = kind,
        .references = 1,
        .object = object,
    };
    return port;
}

Port *port_find(PortKind kind, uint64_t object) {
    for (size_t i = 0; i < ports.count; i++) {
        Port *port = &ports.items[i];
        if (port->object == object && port->kind == kind && port->references && !port->dead)
            return port;
    }
    return nullptr;
}

mach_port_t port_share(PortKind kind, uint64_t object) {
    Port *port = port_find(kind, object);
    if (!port)
        return port_create(kind, object)->name;
    port->references++;
    return port->name;
}

Port *port_checked(mach_port_t name, unsigned kinds, const char *caller) {
    if (name == MACH_PORT_NULL)
        return nullptr;
    size_t index = (size_t)(name >> INDEX_SHIFT) - FIRST_INDEX;
    if (index >= ports.count || ports.items[index].name != name || !ports.items[index].references)
        misuse("%s was given port %#x, which is not held", caller, name);
    if (!(ports.items[index].kind & kinds))
        misuse("%s was given a port of the wrong kind", caller);
    return &ports.items[index];
}

void port_release(Port *port) {
    if (--port->references)
        return;
    ARRAY_FREE(&port->queue);
    free(port->memory);
    port->memory = nullptr;
}

void ports_mark_dead(unsigned kinds, bool (*is_alive)(uint64_t object)) {
    for (size_t i = 0; i < ports.count; i++) {
        Port *port = &ports.items[i];
        if (port->references && port->kind & kinds && !port->undying && !is_alive(port->object))
            port->dead = true;
    }
}

size_t ports_held() {
    size_t held = 0;
    for (size_t i = 0; i < ports.count; i++)
        held += ports.items[i].references;
    return held;
}

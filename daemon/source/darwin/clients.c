#include "daemon/source/darwin/clients.h"

#include <string.h>

#include "common/text.h"

typedef enum { CHILD_CLIENT, CHILD_NOT_A_CLIENT, CHILD_UNREADABLE } ChildKind;

static const io_name_t service_plane = kIOServicePlane;

/* "pid 427, WindowServer" */
static bool parse_creator(CFTypeRef property, ClientReading *client) {
    char creator[NAME_BYTES];
    if (!cf_text(property, creator, sizeof creator) || strncmp(creator, "pid ", 4) != 0)
        return false;
    char *end = nullptr;
    long pid = strtol(creator + 4, &end, 10);
    if (end == creator + 4 || *end != ',' || pid < 0 || pid > INT32_MAX)
        return false;
    const char *name = end + (end[1] == ' ' ? 2 : 1);
    client->pid = (int32_t)pid;
    text_copy(client->name, sizeof client->name, name, strlen(name));
    return true;
}

static kern_return_t copy_creator(io_registry_entry_t child, CFTypeRef *creator) {
    CFStringRef key = CFSTR("IOUserClientCreator");
    *creator = io_copy_property(child, key);
    if (*creator)
        return KERN_SUCCESS;
    /* Only the read of all properties tells a failure from a property that is not there. */
    CFMutableDictionaryRef properties = nullptr;
    kern_return_t result = IORegistryEntryCreateCFProperties(child, &properties, nullptr, 0);
    if (result != KERN_SUCCESS)
        return result;
    CFTypeRef member = cf_member(properties, key);
    *creator = member ? CFRetain(member) : nullptr;
    cf_release(properties);
    return KERN_SUCCESS;
}

static ChildKind identify_child(io_registry_entry_t child, ClientReading *client) {
    CFTypeRef creator = nullptr;
    kern_return_t result = IORegistryEntryGetRegistryEntryID(child, &client->id);
    if (result == KERN_SUCCESS)
        result = copy_creator(child, &creator);
    if (result != KERN_SUCCESS) /* A listed child may have ended since. */
        return result == MACH_SEND_INVALID_DEST ? CHILD_NOT_A_CLIENT : CHILD_UNREADABLE;
    bool parsed = parse_creator(creator, client);
    cf_release(creator);
    return parsed ? CHILD_CLIENT : CHILD_NOT_A_CLIENT;
}

static bool append_queues(CFTypeRef usage, ClientReading *client, Reading *reading) {
    static const char *const api_names[] = {"", "Metal", "GL/CL", "Metal+GL/CL"};
    CFIndex count = cf_array_count(usage);
    unsigned apis = 0;
    for (CFIndex i = 0; i < count; i++) {
        CFTypeRef queue = CFArrayGetValueAtIndex(usage, i);
        uint64_t *time_ns = ARRAY_PUSH(&reading->queues_ns);
        if (!cf_unsigned(cf_member(queue, CFSTR("accumulatedGPUTime")), time_ns))
            return false;
        CFTypeRef api = cf_member(queue, CFSTR("API"));
        if (cf_is(api, CFSTR("Metal")))
            apis |= 1;
        else if (cf_is(api, CFSTR("GL/CL")))
            apis |= 2;
    }
    text_copy(client->api, sizeof client->api, api_names[apis], strlen(api_names[apis]));
    return count >= 0;
}

static bool read_client(const HeldClient *held, Reading *reading) {
    ClientReading *client = ARRAY_PUSH(&reading->clients);
    *client = held->identity;
    client->first_queue = reading->queues_ns.count;
    CFTypeRef usage = io_copy_property((io_registry_entry_t)held->handle, CFSTR("AppUsage"));
    client->queues_read = append_queues(usage, client, reading);
    cf_release(usage);
    if (!client->queues_read)
        reading->queues_ns.count = client->first_queue;
    client->queue_count = reading->queues_ns.count - client->first_queue;
    return client->queues_read;
}

/* Takes the reference to `child`. False if it may be a client and could not be read. */
static bool visit_child(Clients *clients, io_registry_entry_t child, Reading *reading) {
    size_t index = ARRAY_LOWER_BOUND(&clients->held, child);
    if (index < clients->held.count && clients->held.items[index].handle == child) {
        io_release(child);
    } else {
        HeldClient fresh = {.handle = child};
        ChildKind kind = identify_child(child, &fresh.identity);
        if (kind != CHILD_CLIENT) {
            io_release(child);
            return kind == CHILD_NOT_A_CLIENT;
        }
        *ARRAY_INSERT(&clients->held, index) = fresh;
    }
    clients->held.items[index].listed = true;
    clients->usage_seen |= read_client(&clients->held.items[index], reading);
    return true;
}

/* If a client that was not listed is still in the registry, the walk ended early, and this returns
 * false. That its port answers would not tell: one made while its client was ending never dies. */
static bool release_unlisted(Clients *clients) {
    bool complete = true;
    size_t kept = 0;
    for (size_t i = 0; i < clients->held.count; i++) {
        HeldClient *held = &clients->held.items[i];
        io_registry_entry_t handle = (io_registry_entry_t)held->handle;
        if (held->listed || IORegistryEntryInPlane(handle, service_plane)) {
            complete &= held->listed;
            clients->held.items[kept++] = *held;
        } else {
            io_release(handle);
        }
    }
    clients->held.count = kept;
    return complete;
}

/* Returns the reason for a failure, or nullptr. */
static const char *walk(Clients *clients, io_service_t accelerator, Reading *reading) {
    io_iterator_t children = IO_OBJECT_NULL;
    if (IORegistryEntryGetChildIterator(accelerator, service_plane, &children) != KERN_SUCCESS ||
        !children)
        return "the GPU driver did not list its clients";

    for (size_t i = 0; i < clients->held.count; i++)
        clients->held.items[i].listed = false;
    bool complete = true;
    size_t count = 0;
    for (io_registry_entry_t child; (child = io_next(children)); count++)
        complete &= visit_child(clients, child, reading);
    complete &= IOIteratorIsValid(children) != 0;
    io_release(children);
    complete &= release_unlisted(clients);
    if (!complete)
        return "the list of the GPU's clients was cut short";
    /* WindowServer is always one, so this is a new way of naming them and not an idle GPU. */
    return count > 0 && reading->clients.count == 0 ? "no client of the GPU names its process"
                                                    : nullptr;
}

/* Only held clients show that a walk ended early. Without them a second walk checks the first,
 * since a client that the first missed would later pass for a newborn, with all of its past. */
static const char *checked_walk(Clients *clients, io_service_t accelerator, Reading *reading) {
    bool has_witnesses = clients->held.count > 0;
    const char *failure = walk(clients, accelerator, reading);
    if (failure || has_witnesses)
        return failure;
    reading->clients.count = reading->queues_ns.count = 0;
    return walk(clients, accelerator, reading);
}

static const char *read_all(Clients *clients, const Accelerator *accelerator, Reading *reading) {
    if (!accelerator->service)
        return accelerator->absence;
    if (accelerator->is_apple || clients->usage_seen)
        return checked_walk(clients, accelerator->service, reading);

    /* Another driver's silence is not an idle GPU. */
    uint64_t now_ns = reading->clocks.awake_ns;
    if (retry_due(&clients->usage_retry, now_ns)) {
        const char *failure = checked_walk(clients, accelerator->service, reading);
        if (retry_note(&clients->usage_retry, clients->usage_seen, now_ns))
            return failure;
    }
    return "the GPU driver reports no time per process, as on Intel and virtual Macs";
}

void clients_read(Clients *clients, const Accelerator *accelerator, Reading *reading) {
    const char *failure = read_all(clients, accelerator, reading);
    if (failure) {
        reading->clients.count = reading->queues_ns.count = 0;
        reading_fail(reading, PART_CLIENTS, "%s", failure);
    } else {
        reading_mark_read(reading, PART_CLIENTS);
    }
}

void clients_finish(Clients *clients) {
    for (size_t i = 0; i < clients->held.count; i++)
        io_release((io_registry_entry_t)clients->held.items[i].handle);
    ARRAY_FREE(&clients->held);
}

/* The I/O Registry: matching, iterators, entries and connections. */
#include "tests/simmac/mac/registry.h"

#include <stdio.h>
#include <string.h>

#include "tests/simmac/mac/machine.h"
#include "tests/simmac/mac/ports.h"
#include "tests/simmac/simmac.h"

#define SMC_ID 4294967552LL
#define IO_OBJECTS (PORT_ENTRY | PORT_ITERATOR | PORT_CONNECTION)

typedef struct {
    uint64_t id;
    json_t *json;
} Entry;

static struct {
    ARRAY(Entry) by_id;
    ARRAY(Entry) services; /* those that matching finds, in the file's order */
    json_t *smc;
    size_t next_walk_limit;
} registry = {.next_walk_limit = SIZE_MAX};

const mach_port_t kIOMainPortDefault = MACH_PORT_NULL;

static uint64_t entry_id(const json_t *entry) {
    return (uint64_t)json_integer_value(json_object_get(entry, "id"));
}

static const char *entry_name(const json_t *entry) {
    return frame_text(entry, "name", frame_text(entry, "class", ""));
}

/* Its class, then those that it inherits. nullptr past the last. */
static const char *lineage(const json_t *entry, size_t depth) {
    return depth ? json_string_value(json_array_get(json_object_get(entry, "inherits"), depth - 1))
                 : frame_text(entry, "class", "");
}

static bool conforms(const json_t *entry, const char *class) {
    for (size_t depth = 0; lineage(entry, depth); depth++)
        if (strcmp(lineage(entry, depth), class) == 0)
            return true;
    return strcmp(class, "IOService") == 0 || strcmp(class, "IORegistryEntry") == 0;
}

static void index_entry(json_t *json) {
    Entry entry = {entry_id(json), json};
    *ARRAY_PUSH(&registry.by_id) = entry;
    if (!conforms(json, "IOUserClient") && !strstr(lineage(json, 0), "UserClient"))
        *ARRAY_PUSH(&registry.services) = entry;
    const json_t *children = json_object_get(json, "children");
    for (size_t i = 0; i < json_array_size(children); i++)
        index_entry(json_array_get(children, i));
}

static json_t *entry_find(uint64_t id) {
    size_t at = ARRAY_LOWER_BOUND(&registry.by_id, id);
    bool found = at < registry.by_id.count && registry.by_id.items[at].id == id;
    return found ? registry.by_id.items[at].json : nullptr;
}

/* The kernel kills an entry's port first, and takes it out of the registry a little later. */
static bool entry_is_active(uint64_t id) {
    const json_t *entry = entry_find(id);
    return entry && !json_is_true(json_object_get(entry, "ending"));
}

void registry_refresh() {
    registry.by_id.count = registry.services.count = 0;
    const json_t *entries = machine_section(SECTION_REGISTRY);
    for (size_t i = 0; i < json_array_size(entries); i++)
        index_entry(json_array_get(entries, i));
    if (!registry.smc)
        registry.smc = json_pack("{sss[s]sI}", "class", "AppleSMCKeysEndpoint", "inherits",
                                 "AppleSMC", "id", SMC_ID);
    if (machine_section(SECTION_SMC))
        index_entry(registry.smc);
    ARRAY_SORT(&registry.by_id, array_compare_keys);
    ports_mark_dead(PORT_ENTRY | PORT_CONNECTION, entry_is_active);
}

void registry_reset() {
    registry.next_walk_limit = SIZE_MAX;
}

void simmac_end_walk_after(size_t children) {
    KERNEL_LOCKED;
    registry.next_walk_limit = children;
}

const json_t *registry_properties_of(const char *class) {
    for (size_t i = 0; i < registry.services.count; i++)
        if (conforms(registry.services.items[i].json, class)) {
            const json_t *found = json_object_get(registry.services.items[i].json, "properties");
            return found ? found : json_null();
        }
    return nullptr;
}

/* Begins a call on an entry. nullptr, with the error, if the call fails or the entry has ended. */
static json_t *entry_call(Call call, const char *subject, io_object_t name, kern_return_t *error) {
    bool fails = call_fails(call, subject);
    const Port *port = port_checked(name, PORT_ENTRY, simmac_call_name(call));
    bool alive = port && !port->dead;
    if (error)
        *error = alive ? kIOReturnError : MACH_SEND_INVALID_DEST;
    return alive && !fails ? entry_find(port->object) : nullptr;
}

static CFMutableDictionaryRef matching_create(CFStringRef key, const char *value) {
    if (!value)
        return nullptr;
    CFMutableDictionaryRef matching = cf_dictionary();
    cf_set(matching, key, cf_string(value));
    return matching;
}

CFMutableDictionaryRef IOServiceMatching(const char *name) {
    return matching_create(CFSTR(kIOProviderClassKey), name);
}

CFMutableDictionaryRef IOServiceNameMatching(const char *name) {
    return matching_create(CFSTR(kIONameMatchKey), name);
}

static const char *matching_text(CFDictionaryRef matching, CFStringRef key) {
    CFTypeRef value = CFDictionaryGetValue(matching, key);
    return value ? CF_AS(CF_STRING, value)->bytes : nullptr;
}

/* Consumes `matching`. An iterator over what it finds, or nullptr if the call fails. */
static Port *match(Call call, CFDictionaryRef matching) {
    if (!matching)
        return nullptr;
    const char *class = matching_text(matching, CFSTR(kIOProviderClassKey));
    const char *name = matching_text(matching, CFSTR(kIONameMatchKey));
    if (CFDictionaryGetCount(matching) != (class != nullptr) + (name != nullptr))
        misuse("only matching by class and by name is simulated");
    Port *found = call_fails(call, class ? class : name) ? nullptr : port_create(PORT_ITERATOR, 0);
    for (size_t i = 0; found && i < registry.services.count; i++) {
        const Entry *entry = &registry.services.items[i];
        if ((!class || conforms(entry->json, class)) &&
            (!name || strcmp(entry_name(entry->json), name) == 0))
            *ARRAY_PUSH(&found->queue) = entry->id;
    }
    CFRelease(matching);
    return found;
}

kern_return_t IOServiceGetMatchingServices(mach_port_t mainPort, CFDictionaryRef matching,
                                           io_iterator_t *existing) {
    KERNEL_LOCKED;
    Port *found = match(CALL_IOServiceGetMatchingServices, matching);
    if (!found)
        return matching ? kIOReturnError : kIOReturnBadArgument;
    *existing = found->queue.count ? found->name : IO_OBJECT_NULL;
    if (!*existing)
        port_release(found);
    return KERN_SUCCESS;
}

io_service_t IOServiceGetMatchingService(mach_port_t mainPort, CFDictionaryRef matching) {
    KERNEL_LOCKED;
    Port *found = match(CALL_IOServiceGetMatchingService, matching);
    if (!found)
        return IO_OBJECT_NULL;
    bool any = found->queue.count > 0;
    uint64_t id = any ? found->queue.items[0] : 0;
    port_release(found);
    return any ? port_share(PORT_ENTRY, id) : IO_OBJECT_NULL;
}

/* An entry with no `path` of its own is taken to sit under arm-io. */
io_registry_entry_t IORegistryEntryFromPath(mach_port_t mainPort, const char *path) {
    KERNEL_LOCKED;
    if (call_fails(CALL_IORegistryEntryFromPath, path))
        return IO_OBJECT_NULL;
    for (size_t i = 0; i < registry.services.count; i++) {
        const Entry *entry = &registry.services.items[i];
        io_string_t usual = "";
        if (conforms(entry->json, "AppleARMIODevice"))
            snprintf(usual, sizeof usual, "IODeviceTree:/arm-io/%s", entry_name(entry->json));
        if (*path && strcmp(frame_text(entry->json, "path", usual), path) == 0)
            return port_share(PORT_ENTRY, entry->id);
    }
    return IO_OBJECT_NULL;
}

kern_return_t IORegistryEntryGetChildIterator(io_registry_entry_t entry, const char *plane,
                                              io_iterator_t *iterator) {
    KERNEL_LOCKED;
    kern_return_t error;
    const json_t *parent = entry_call(CALL_IORegistryEntryGetChildIterator, nullptr, entry, &error);
    if (!parent)
        return error;
    const json_t *children =
        strcmp(plane, kIOServicePlane) == 0 ? json_object_get(parent, "children") : nullptr;
    Port *walk = port_create(PORT_ITERATOR, 0);
    for (size_t i = 0; i < json_array_size(children) && i < registry.next_walk_limit; i++)
        *ARRAY_PUSH(&walk->queue) = entry_id(json_array_get(children, i));
    registry.next_walk_limit = SIZE_MAX;
    *iterator = walk->name;
    return KERN_SUCCESS;
}

io_object_t IOIteratorNext(io_iterator_t iterator) {
    KERNEL_LOCKED;
    bool fails = call_fails(CALL_IOIteratorNext, nullptr);
    Port *walk = port_checked(iterator, PORT_ITERATOR, __func__);
    if (fails || !walk || walk->position == walk->queue.count)
        return IO_OBJECT_NULL;
    uint64_t id = walk->queue.items[walk->position++];
    if (entry_find(id)) {
        mach_port_t name = port_share(PORT_ENTRY, id);
        port_find(PORT_ENTRY, id)->undying = !entry_is_active(id);
        return name;
    }
    Port *ended = port_create(PORT_ENTRY, id);
    ended->dead = true;
    return ended->name;
}

boolean_t IOIteratorIsValid(io_iterator_t iterator) {
    KERNEL_LOCKED;
    bool fails = call_fails(CALL_IOIteratorIsValid, nullptr);
    return port_checked(iterator, PORT_ITERATOR, __func__) && !fails;
}

void IOIteratorReset(io_iterator_t iterator) {
    KERNEL_LOCKED;
    calls_count(KIND_REGISTRY);
    Port *walk = port_checked(iterator, PORT_ITERATOR, __func__);
    if (walk)
        walk->position = 0;
}

kern_return_t IORegistryEntryGetRegistryEntryID(io_registry_entry_t entry, uint64_t *entryID) {
    KERNEL_LOCKED;
    kern_return_t error;
    const json_t *json = entry_call(CALL_IORegistryEntryGetRegistryEntryID, nullptr, entry, &error);
    const Port *port = port_checked(entry, PORT_ENTRY, __func__);
    bool answers = json || (port && port->undying);
    *entryID = answers ? port->object : 0;
    return answers ? KERN_SUCCESS : error;
}

boolean_t IORegistryEntryInPlane(io_registry_entry_t entry, const char *plane) {
    KERNEL_LOCKED;
    return entry_call(CALL_IORegistryEntryInPlane, nullptr, entry, nullptr) &&
           strcmp(plane, kIOServicePlane) == 0;
}

kern_return_t IORegistryEntryGetName(io_registry_entry_t entry, io_name_t name) {
    KERNEL_LOCKED;
    kern_return_t error;
    const json_t *json = entry_call(CALL_IORegistryEntryGetName, nullptr, entry, &error);
    if (json)
        snprintf(name, sizeof(io_name_t), "%s", entry_name(json));
    return json ? KERN_SUCCESS : error;
}

kern_return_t IOObjectGetClass(io_object_t object, io_name_t className) {
    KERNEL_LOCKED;
    kern_return_t error;
    const json_t *json = entry_call(CALL_IOObjectGetClass, nullptr, object, &error);
    if (json)
        snprintf(className, sizeof(io_name_t), "%s", lineage(json, 0));
    return json ? KERN_SUCCESS : error;
}

boolean_t IOObjectConformsTo(io_object_t object, const char *className) {
    KERNEL_LOCKED;
    const json_t *json = entry_call(CALL_IOObjectConformsTo, className, object, nullptr);
    return json && conforms(json, className);
}

CFStringRef IOObjectCopySuperclassForClass(CFStringRef classname) {
    KERNEL_LOCKED;
    const char *class = CF_AS(CF_STRING, classname)->bytes;
    if (call_fails(CALL_IOObjectCopySuperclassForClass, class))
        return nullptr;
    for (size_t i = 0; i < registry.by_id.count; i++) {
        const json_t *entry = registry.by_id.items[i].json;
        for (size_t depth = 0; lineage(entry, depth); depth++) {
            const char *parent = lineage(entry, depth + 1);
            if (!parent && strcmp(class, "IOService") != 0)
                parent = "IOService";
            if (parent && strcmp(lineage(entry, depth), class) == 0 && strcmp(parent, class) != 0)
                return cf_string(parent);
        }
    }
    return nullptr;
}

CFTypeRef IORegistryEntryCreateCFProperty(io_registry_entry_t entry, CFStringRef key,
                                          CFAllocatorRef allocator, IOOptionBits options) {
    KERNEL_LOCKED;
    const char *name = CF_AS(CF_STRING, key)->bytes;
    const json_t *json = entry_call(CALL_IORegistryEntryCreateCFProperty, name, entry, nullptr);
    return machine_property(json_object_get(json_object_get(json, "properties"), name));
}

kern_return_t IORegistryEntryCreateCFProperties(io_registry_entry_t entry,
                                                CFMutableDictionaryRef *properties,
                                                CFAllocatorRef allocator, IOOptionBits options) {
    KERNEL_LOCKED;
    kern_return_t error;
    const json_t *json = entry_call(CALL_IORegistryEntryCreateCFProperties, nullptr, entry, &error);
    if (!json)
        return error;
    CFTypeRef table = machine_property(json_object_get(json, "properties"));
    *properties = table ? (CFMutableDictionaryRef)table : cf_dictionary();
    CF_AS(CF_DICTIONARY, *properties)->is_mutable = true;
    return KERN_SUCCESS;
}

kern_return_t IOObjectRetain(io_object_t object) {
    KERNEL_LOCKED;
    calls_count(KIND_REGISTRY);
    Port *port = port_checked(object, IO_OBJECTS, __func__);
    if (port)
        port->references++;
    return KERN_SUCCESS;
}

static bool release(io_object_t object, unsigned kinds, const char *caller) {
    KERNEL_LOCKED;
    calls_count(KIND_REGISTRY);
    Port *port = port_checked(object, kinds, caller);
    bool alive = port && !port->dead;
    if (port)
        port_release(port);
    return alive;
}

kern_return_t IOObjectRelease(io_object_t object) {
    release(object, IO_OBJECTS, __func__);
    return KERN_SUCCESS;
}

kern_return_t IOServiceOpen(io_service_t service, task_port_t owningTask, uint32_t type,
                            io_connect_t *connect) {
    KERNEL_LOCKED;
    kern_return_t error;
    const json_t *json = entry_call(CALL_IOServiceOpen, nullptr, service, &error);
    if (!json)
        return error;
    if (owningTask != mach_task_self() || type != 0)
        return kIOReturnBadArgument;
    if (!conforms(json, "AppleSMC") || !machine_section(SECTION_SMC))
        return kIOReturnUnsupported;
    *connect = port_create(PORT_CONNECTION, entry_id(json))->name;
    return KERN_SUCCESS;
}

kern_return_t IOServiceClose(io_connect_t connect) {
    return release(connect, PORT_CONNECTION, __func__) ? KERN_SUCCESS : MACH_SEND_INVALID_DEST;
}

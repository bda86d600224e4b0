/* The I/O Registry's part of a machine file. */
#include <stdio.h>
#include <string.h>

#include "daemon/source/darwin/clock_tables.h"
#include "daemon/source/darwin/dump.h"
#include "daemon/source/darwin/private.h"

constexpr int MOST_TABLE_BYTES = 8192;
constexpr int MOST_CLIENTS = 512;
constexpr int MOST_QUEUES = 32;

/* For device tree nodes: below every real id, which count up from 2^32 + 255. */
constexpr int64_t FIRST_NODE_ID = INT64_C(1) << 32;

json_t *dump_hex(const uint8_t *bytes, size_t count) {
    char *digits = alloc_zeroed(2 * count + 1, 1);
    for (size_t i = 0; i < count; i++)
        snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    json_t *hex = json_string(digits);
    free(digits);
    return hex;
}

static void add_number(const void *key, const void *value, void *object) {
    char name[NAME_BYTES];
    uint64_t number = 0;
    if (cf_text(key, name, sizeof name) && cf_unsigned(value, &number))
        json_object_set_new(object, name, json_integer((json_int_t)number));
}

static void add_clock_table(const void *key, const void *value, void *object) {
    static const char *const prefixes[] = {"voltage-states", "perf-state", "perf-domains",
                                           "acc-clusters"};
    char name[NAME_BYTES];
    if (!cf_text(key, name, sizeof name) || CFGetTypeID(value) != CFDataGetTypeID() ||
        CFDataGetLength(value) > MOST_TABLE_BYTES)
        return;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) {
            json_t *hex = dump_hex(CFDataGetBytePtr(value), (size_t)CFDataGetLength(value));
            json_object_set_new(object, name, json_pack("{so}", "$hex", hex));
        }
    }
}

static json_t *chosen_members(CFTypeRef dictionary, CFDictionaryApplierFunction add_if_chosen) {
    json_t *object = json_object();
    if (cf_is_dictionary(dictionary))
        CFDictionaryApplyFunction(dictionary, add_if_chosen, object);
    return object;
}

json_t *dump_statistics(const Accelerator *accelerator) {
    CFTypeRef values = io_copy_property(accelerator->service, CFSTR("PerformanceStatistics"));
    json_t *statistics = chosen_members(values, add_number);
    cf_release(values);
    return statistics;
}

/* Takes `properties`. */
static json_t *entry_json(const char *class_name, const char *name, json_int_t id,
                          json_t *properties) {
    return json_pack("{ss s[] ss sI so s[]}", "class", class_name, "inherits", "name", name, "id",
                     id, "properties", properties, "children");
}

static json_t *client_json(const ClientReading *client, const Reading *reading) {
    json_t *properties = json_pack("{so}", "IOUserClientCreator",
                                   json_sprintf("pid %d, " DUMP_PROCESS_NAME, client->pid));
    json_t *usage = client->queues_read ? json_array() : nullptr;
    const char *api = strcmp(client->api, "GL/CL") == 0 ? "GL/CL" : "Metal";
    for (size_t i = 0; usage && i < client->queue_count && i < MOST_QUEUES; i++) {
        json_int_t time_ns = (json_int_t)reading->queues_ns.items[client->first_queue + i];
        json_array_append_new(usage,
                              json_pack("{ss sI}", "API", api, "accumulatedGPUTime", time_ns));
    }
    if (usage)
        json_object_set_new(properties, "AppUsage", usage);
    return entry_json("IOUserClient", "IOUserClient", (json_int_t)client->id, properties);
}

static json_t *accelerator_json(const Accelerator *accelerator, json_t *statistics,
                                const Reading *reading) {
    io_name_t class_name;
    uint64_t id = 0;
    if (!accelerator->service ||
        IOObjectGetClass(accelerator->service, class_name) != KERN_SUCCESS ||
        IORegistryEntryGetRegistryEntryID(accelerator->service, &id) != KERN_SUCCESS)
        return nullptr;

    json_t *properties = json_pack("{sO}", "PerformanceStatistics", statistics);
    char name[NAME_BYTES];
    CFTypeRef model = io_copy_property(accelerator->service, CFSTR("model"));
    if (cf_text(model, name, sizeof name))
        json_object_set_new(properties, "model", json_string(name));
    cf_release(model);
    CFTypeRef cores = io_copy_property(accelerator->service, CFSTR("gpu-core-count"));
    add_number(CFSTR("gpu-core-count"), cores, properties);
    cf_release(cores);

    json_t *entry = entry_json(class_name, class_name, (json_int_t)id, properties);
    json_t *inherits = json_object_get(entry, "inherits");
    if (accelerator->is_apple)
        json_array_append_new(inherits, json_string("AGXAccelerator"));
    json_array_append_new(inherits, json_string("IOAccelerator"));
    for (size_t i = 0; i < reading->clients.count && i < MOST_CLIENTS; i++)
        json_array_append_new(json_object_get(entry, "children"),
                              client_json(&reading->clients.items[i], reading));
    return entry;
}

static json_t *add_node(json_t *registry, const char *name, CFDictionaryRef properties) {
    json_int_t id = FIRST_NODE_ID + (json_int_t)json_array_size(registry);
    json_t *entry =
        entry_json("AppleARMIODevice", name, id, chosen_members(properties, add_clock_table));
    json_array_append_new(registry, entry);
    return entry;
}

json_t *dump_registry(const Accelerator *accelerator, json_t *statistics, const Reading *reading) {
    json_t *registry = json_array();
    PowerManager manager;
    power_manager_init(&manager);
    for (size_t i = 0; i < manager.count; i++)
        add_node(registry, manager.nodes[i].name, manager.nodes[i].properties);
    power_manager_finish(&manager);

    CFDictionaryRef gpu_node = gpu_node_copy_properties();
    if (gpu_node)
        json_object_set_new(add_node(registry, "sgx", gpu_node), "path",
                            json_string(GPU_NODE_PATH));
    cf_release(gpu_node);

    json_t *entry = accelerator_json(accelerator, statistics, reading);
    if (entry)
        json_array_append_new(registry, entry);
    return registry;
}

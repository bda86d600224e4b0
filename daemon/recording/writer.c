#include <string.h>

#include "daemon/recording/fields.h"
#include "daemon/recording/recording.h"

static json_t *clients_json(const Reading *reading) {
    json_t *clients = json_object();
    for (size_t i = 0; i < reading->clients.count; i++) {
        const ClientReading *client = &reading->clients.items[i];
        json_t *entry = fields_json(client_fields, client);
        if (client->queues_read) {
            json_t *queues = json_array();
            for (size_t queue = 0; queue < client->queue_count; queue++)
                json_array_append_new(
                    queues,
                    field_counter_json(reading->queues_ns.items[client->first_queue + queue]));
            json_object_set_new(entry, "queues_ns", queues);
        }
        json_object_set_new(clients, field_key(client->id).text, entry);
    }
    return clients;
}

static json_t *processes_json(const ProcessReadings *list) {
    json_t *processes = json_object();
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new(processes, field_key((uint64_t)list->items[i].pid).text,
                            fields_json(process_fields, &list->items[i]));
    return processes;
}

static json_t *apps_json(const AppReadings *list) {
    json_t *apps = json_object();
    for (size_t i = 0; i < list->count; i++)
        json_object_set_new(apps, field_key(list->items[i].id).text,
                            fields_json(app_fields, &list->items[i]));
    return apps;
}

/* An object holds a name once, so states that share one are added up. */
static json_t *states_json(const StateCounters *states) {
    json_t *object = json_object();
    for (size_t i = 0; i < states->count; i++) {
        const char *name = states->items[i].name;
        uint64_t ticks = 0;
        for (size_t other = 0; other <= i; other++)
            if (strcmp(states->items[other].name, name) == 0)
                ticks += states->items[other].ticks;
        json_object_set_new(object, name, field_counter_json(ticks));
    }
    return object;
}

/* A cluster's states find their clocks by position, which only a list keeps. */
static json_t *clusters_json(const Reading *reading) {
    json_t *clusters = json_object();
    for (size_t i = 0; i < reading->cpu_clusters.count; i++) {
        const ClusterReading *cluster = &reading->cpu_clusters.items[i];
        json_t *names = json_array();
        json_t *ticks = json_array();
        for (size_t state = 0; state < cluster->states.count; state++) {
            json_array_append_new(names, json_string(cluster->states.items[state].name));
            json_array_append_new(ticks, field_counter_json(cluster->states.items[state].ticks));
        }
        json_t *entry = fields_json(cluster_fields, cluster);
        json_object_set_new(entry, "states", names);
        json_object_set_new(entry, "ticks", ticks);
        json_object_set_new(clusters, cluster->name, entry);
    }
    return clusters;
}

static json_t *part_json(const Reading *reading, int part) {
    switch (part) {
    case PART_CLIENTS:
        return clients_json(reading);
    case PART_PROCESSES:
        return processes_json(&reading->processes);
    case PART_APPS:
        return apps_json(&reading->apps);
    case PART_ALL_APPS:
        return apps_json(&reading->all_apps);
    case PART_GPU_STATES:
        return states_json(&reading->gpu_states);
    case PART_GPU_THROTTLE_STATES:
        return states_json(&reading->gpu_throttle_states);
    case PART_GPU_LIMIT_STATES:
        return states_json(&reading->gpu_limit_states);
    case PART_CPU_TICKS:
        return json_pack("{sIsI}", "busy", (json_int_t)reading->cpu_busy_ticks, "idle",
                         (json_int_t)reading->cpu_idle_ticks);
    case PART_CPU_CLUSTERS:
        return clusters_json(reading);
    default:
        return part < PART_GAUGE ? fields_json(rail_fields, &reading->rails[part - PART_RAIL])
                                 : json_real(reading->gauges[part - PART_GAUGE]);
    }
}

/* The object under `key`, made if need be; `parent` itself for no key. */
static json_t *object_at(json_t *parent, const char *key) {
    if (!key)
        return parent;
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

/* `read_ns` and `errors` are laid out as the reading itself is. */
static void put_part(json_t *whole, const char *under, int part, json_t *value) {
    json_object_set_new(object_at(object_at(whole, under), field_section(part)),
                        reading_part_name(part), value);
}

static json_t *whole_json(const Reading *reading) {
    json_t *whole = fields_json(clock_fields, &reading->clocks);
    if (!reading->tick)
        json_object_set_new(whole, "tick", json_false());
    for (int part = 0; part < PART_COUNT; part++) {
        const Part *state = &reading->parts[part];
        if (state->state == PART_SKIPPED || !field_is_recorded(part))
            continue;
        if (state->state == PART_FAILED) {
            put_part(whole, "errors", part, json_string(state->reason));
            continue;
        }
        put_part(whole, nullptr, part, part_json(reading, part));
        if (state->read_ns != reading->clocks.awake_ns)
            put_part(whole, "read_ns", part, field_counter_json(state->read_ns));
    }
    return whole;
}

/* RFC 7396. No reading holds a null, so in a patch one always means "gone". The depth is that of
 * the format: three. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *patch_between(json_t *before, json_t *after) {
    json_t *patch = json_object();
    const char *key;
    json_t *value;
    json_object_foreach(after, key, value) {
        json_t *old = json_object_get(before, key);
        if (json_equal(old, value))
            continue;
        json_object_set_new(patch, key,
                            json_is_object(old) ? patch_between(old, value) : json_incref(value));
    }
    json_object_foreach(before, key, value) {
        if (!json_object_get(after, key))
            json_object_set_new(patch, key, json_null());
    }
    return patch;
}

void recording_write(RecordingWriter *writer, const Reading *reading, Buffer *out) {
    json_t *whole = whole_json(reading);
    fields_append_line(out, patch_between(writer->previous, whole));
    json_decref(writer->previous);
    writer->previous = whole;
}

void recording_writer_finish(RecordingWriter *writer) {
    json_decref(writer->previous);
    writer->previous = nullptr;
}

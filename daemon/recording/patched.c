#include "daemon/recording/patched.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "common/text.h"
#include "daemon/recording/recording.h"

typedef struct {
    ClientReading client;
    ARRAY(uint64_t) queues_ns;
} ClientEntry;

typedef struct {
    uint64_t pid;
    ProcessReading process;
} ProcessEntry;

typedef struct {
    ClusterReading cluster;
    size_t tick_count; /* the names and the ticks come as two lists */
} ClusterEntry;

typedef struct {
    uint64_t busy, idle;
} CpuTicks;

static const Field cpu_tick_fields[] = {
    FIELD("busy", FIELD_COUNTER, CpuTicks, busy),
    FIELD("idle", FIELD_COUNTER, CpuTicks, idle),
    {},
};

/* The three places in a line that have a key for each part. */
typedef enum { LAYER_VALUES, LAYER_READ_NS, LAYER_ERRORS, LAYER_COUNT } Layer;

struct Patched {
    Clocks clocks;
    bool between_ticks;
    bool present[PART_COUNT];
    uint64_t read_ns[PART_COUNT]; /* or UNREAD */
    char reasons[PART_COUNT][REASON_BYTES];
    bool shared[LAYER_COUNT][PART_COUNT]; /* by a section's first part: one value stood for all */

    Roster clients, processes, apps, all_apps;
    StateCounters gpu_states, gpu_throttle_states, gpu_limit_states;
    CpuTicks cpu_ticks;
    ARRAY(ClusterEntry) clusters;
    RailReading rails[RAIL_COUNT];
    double gauges[SYSTEM_METRIC_COUNT];
};

static bool patch_queues(ClientEntry *entry, const json_t *list, Problem *problem) {
    entry->client.queues_read = !json_is_null(list);
    if (entry->client.queues_read && !json_is_array(list))
        return field_refuse(problem, "a list", list);
    size_t count = json_array_size(list);
    if (count != entry->queues_ns.count)
        ARRAY_FREE(&entry->queues_ns);
    ARRAY_RESERVE(&entry->queues_ns, count);
    entry->queues_ns.count = count;
    for (size_t i = 0; i < count; i++)
        if (!field_read_counter(json_array_get(list, i), &entry->queues_ns.items[i], problem))
            return false;
    return true;
}

static bool patch_client(void *entry, json_t *patch, Problem *problem) {
    const json_t *queues = json_is_null(patch) ? patch : json_object_get(patch, "queues_ns");
    if (queues && !patch_queues(entry, queues, problem))
        return field_blame(problem, "queues_ns");
    return fields_patch(client_fields, entry, patch, problem);
}

static bool patch_process(void *entry, json_t *patch, Problem *problem) {
    ProcessEntry *keyed = entry;
    keyed->process.pid = (int32_t)keyed->pid;
    return fields_patch(process_fields, &keyed->process, patch, problem);
}

static bool patch_app(void *entry, json_t *patch, Problem *problem) {
    return fields_patch(app_fields, entry, patch, problem);
}

static const RosterKind client_kind = {sizeof(ClientEntry), UINT64_MAX, patch_client};
static const RosterKind process_kind = {sizeof(ProcessEntry), INT32_MAX, patch_process};
static const RosterKind app_kind = {sizeof(AppReading), UINT64_MAX, patch_app};

/* For items that start with a label. Sets `label` to `key` as it is stored, and returns `count` if
 * no item has it. */
static size_t find_label(const void *items, size_t count, size_t item_bytes, const char *key,
                         char label[LABEL_BYTES]) {
    text_copy(label, LABEL_BYTES, key, strlen(key));
    size_t index = 0;
    while (index < count && strcmp((const char *)items + index * item_bytes, label) != 0)
        index++;
    return index;
}

static bool patch_states(StateCounters *states, json_t *patch, Problem *problem) {
    if (json_is_null(patch))
        states->count = 0;
    const char *key;
    json_t *value;
    StateCounter state;
    /* Removals go first, to make room. */
    json_object_foreach(patch, key, value) {
        if (!json_is_null(value))
            continue;
        size_t index = find_label(states->items, states->count, sizeof state, key, state.name);
        if (index < states->count)
            array_close_gap(states->items, &states->count, index, 1, sizeof state);
    }
    json_object_foreach(patch, key, value) {
        if (json_is_null(value))
            continue;
        size_t index = find_label(states->items, states->count, sizeof state, key, state.name);
        if (index == MAX_STATES)
            return problem_set(problem, " has more than %d states", MAX_STATES);
        if (!field_read_counter(value, &state.ticks, problem))
            return field_blame(problem, key);
        states->items[index] = state;
        states->count += index == states->count;
    }
    return true;
}

/* A cluster's list of names or of ticks. */
static bool patch_cluster_list(ClusterEntry *entry, json_t *patch, bool names, Problem *problem) {
    const char *key = names ? "states" : "ticks";
    const json_t *list = json_object_get(patch, key);
    if (!list)
        return true;
    size_t count = json_array_size(list);
    bool valid = json_is_null(list) || (json_is_array(list) && count <= MAX_STATES) ||
                 field_refuse(problem, "a list of at most 64", list);
    for (size_t i = 0; valid && i < count; i++) {
        StateCounter *state = &entry->cluster.states.items[i];
        const json_t *value = json_array_get(list, i);
        valid = names ? field_read_text(value, state->name, sizeof state->name, problem)
                      : field_read_counter(value, &state->ticks, problem);
    }
    *(names ? &entry->cluster.states.count : &entry->tick_count) = count;
    return valid || field_blame(problem, key);
}

static bool patch_cluster(ClusterEntry *entry, json_t *patch, Problem *problem) {
    return fields_patch(cluster_fields, &entry->cluster, patch, problem) &&
           patch_cluster_list(entry, patch, true, problem) &&
           patch_cluster_list(entry, patch, false, problem) &&
           (entry->tick_count == entry->cluster.states.count ||
            problem_set(problem, " must have as many ticks as states"));
}

static bool patch_clusters(Patched *patched, json_t *patch, Problem *problem) {
    if (json_is_null(patch))
        ARRAY_FREE(&patched->clusters);
    const char *key;
    json_t *value;
    json_object_foreach(patch, key, value) {
        char name[LABEL_BYTES];
        size_t count = patched->clusters.count;
        size_t index = find_label(patched->clusters.items, count, sizeof(ClusterEntry), key, name);
        if (json_is_null(value)) {
            ARRAY_REMOVE(&patched->clusters, index, index < count ? 1 : 0);
            continue;
        }
        if (index == MAX_STATES)
            return problem_set(problem, " has more than %d clusters", MAX_STATES);
        ClusterEntry *entry =
            index < count ? &patched->clusters.items[index] : ARRAY_PUSH(&patched->clusters);
        memcpy(entry->cluster.name, name, strlen(name) + 1);
        if (!patch_cluster(entry, value, problem))
            return field_blame(problem, key);
    }
    return true;
}

static bool patch_value(Patched *patched, int part, json_t *patch, Problem *problem) {
    patched->present[part] = !json_is_null(patch);
    if (part >= PART_GAUGE) {
        patched->gauges[part - PART_GAUGE] = json_number_value(patch);
        return json_is_null(patch) || json_is_number(patch) ||
               field_refuse(problem, "a number", patch);
    }
    if (!json_is_null(patch) && !json_is_object(patch))
        return field_refuse(problem, "an object", patch);
    switch (part) {
    case PART_CLIENTS:
        return roster_patch(&patched->clients, &client_kind, patch, problem);
    case PART_PROCESSES:
        return roster_patch(&patched->processes, &process_kind, patch, problem);
    case PART_APPS:
        return roster_patch(&patched->apps, &app_kind, patch, problem);
    case PART_ALL_APPS:
        return roster_patch(&patched->all_apps, &app_kind, patch, problem);
    case PART_GPU_STATES:
        return patch_states(&patched->gpu_states, patch, problem);
    case PART_GPU_THROTTLE_STATES:
        return patch_states(&patched->gpu_throttle_states, patch, problem);
    case PART_GPU_LIMIT_STATES:
        return patch_states(&patched->gpu_limit_states, patch, problem);
    case PART_CPU_CLUSTERS:
        return patch_clusters(patched, patch, problem);
    case PART_CPU_TICKS:
        if (!fields_patch(cpu_tick_fields, &patched->cpu_ticks, patch, problem))
            return false;
        patched->present[part] =
            patched->cpu_ticks.busy != UNREAD && patched->cpu_ticks.idle != UNREAD;
        return true;
    default:
        if (!fields_patch(rail_fields, &patched->rails[part - PART_RAIL], patch, problem))
            return false;
        patched->present[part] = patched->rails[part - PART_RAIL].nj != UNREAD;
        return true;
    }
}

static bool patch_part(Patched *patched, Layer layer, int part, json_t *patch, Problem *problem) {
    if (layer == LAYER_VALUES)
        return patch_value(patched, part, patch, problem);
    if (layer == LAYER_ERRORS)
        return field_read_text(patch, patched->reasons[part], REASON_BYTES, problem);
    patched->read_ns[part] = UNREAD;
    return json_is_null(patch) || field_read_counter(patch, &patched->read_ns[part], problem);
}

/* Gives each part from `first` to before `end` its key's value in an object, or else the patch
 * itself: null removes them all, and one time or reason can stand for a whole section. */
static bool patch_parts(Patched *patched, Layer layer, int first, int end, json_t *patch,
                        Problem *problem) {
    bool by_key = json_is_object(patch);
    bool was_shared = patched->shared[layer][first];
    patched->shared[layer][first] = !by_key;
    for (int part = first; part < end; part++) {
        json_t *value = by_key ? json_object_get(patch, reading_part_name(part)) : patch;
        if (!value && was_shared)
            value = json_null();
        if (value && field_is_recorded(part) && !patch_part(patched, layer, part, value, problem))
            return by_key && field_blame(problem, reading_part_name(part));
    }
    return true;
}

static bool patch_section(Patched *patched, Layer layer, int first, int end, json_t *parent,
                          Problem *problem) {
    const char *key = field_section(first);
    json_t *patch = json_is_null(parent) ? parent : json_object_get(parent, key);
    if (!patch)
        return true;
    bool valid = layer != LAYER_VALUES || json_is_null(patch) || json_is_object(patch) ||
                 field_refuse(problem, "an object", patch);
    return (valid && patch_parts(patched, layer, first, end, patch, problem)) ||
           field_blame(problem, key);
}

static bool patch_layer(Patched *patched, Layer layer, json_t *patch, Problem *problem) {
    if (!patch)
        return true;
    if (!json_is_null(patch) && !json_is_object(patch))
        return field_refuse(problem, "an object", patch);
    return patch_parts(patched, layer, 0, PART_RAIL, patch, problem) &&
           patch_section(patched, layer, PART_RAIL, PART_GAUGE, patch, problem) &&
           patch_section(patched, layer, PART_GAUGE, PART_COUNT, patch, problem);
}

static bool check_clock(const char *key, uint64_t before_ns, uint64_t now_ns, Problem *problem) {
    if (now_ns == UNREAD)
        return problem_set(problem, "%s is missing", key);
    return before_ns == UNREAD || now_ns >= before_ns ||
           problem_set(problem, "%s runs back, from %" PRIu64 " to %" PRIu64, key, before_ns,
                       now_ns);
}

static bool patch_clocks(Patched *patched, json_t *patch, Problem *problem) {
    const json_t *tick = json_object_get(patch, "tick");
    if (tick && !json_is_null(tick) && !json_is_boolean(tick))
        return field_refuse(problem, "true or false", tick) || field_blame(problem, "tick");
    if (tick)
        patched->between_ticks = json_is_false(tick);
    Clocks before = patched->clocks;
    Clocks *now = &patched->clocks;
    return fields_patch(clock_fields, now, patch, problem) &&
           (!isnan(now->time_s) || problem_set(problem, "time is missing")) &&
           check_clock("awake_ns", before.awake_ns, now->awake_ns, problem) &&
           check_clock("elapsed_ns", before.elapsed_ns, now->elapsed_ns, problem);
}

static bool copy_clients(const Roster *roster, Reading *reading, Problem *problem) {
    const ClientEntry *entries = roster->entries;
    ARRAY_RESERVE(&reading->clients, roster->count);
    reading->clients.count = roster->count;
    reading->queues_ns.count = 0;
    for (size_t i = 0; i < roster->count; i++) {
        ClientReading *client = &reading->clients.items[i];
        *client = entries[i].client;
        client->first_queue = reading->queues_ns.count;
        client->queue_count = entries[i].queues_ns.count;
        if (client->first_queue + client->queue_count > RECORDING_MAX_QUEUES)
            return problem_set(problem, "clients have more than %d queues", RECORDING_MAX_QUEUES);
        ARRAY_RESERVE(&reading->queues_ns, client->first_queue + client->queue_count);
        for (size_t queue = 0; queue < client->queue_count; queue++)
            reading->queues_ns.items[reading->queues_ns.count++] =
                entries[i].queues_ns.items[queue];
    }
    return true;
}

static void copy_apps(const Roster *roster, AppReadings *apps) {
    ARRAY_RESERVE(apps, roster->count);
    apps->count = roster->count;
    if (roster->count)
        memcpy(apps->items, roster->entries, roster->count * sizeof *apps->items);
}

static void copy_parts(const Patched *patched, Reading *reading) {
    for (int index = 0; index < PART_COUNT; index++) {
        Part *part = &reading->parts[index];
        const char *reason = patched->reasons[index];
        part->read_ns = patched->clocks.awake_ns;
        if (!field_is_recorded(index)) {
            part->state = PART_SKIPPED;
        } else if (patched->present[index]) {
            reading_mark_read(reading, index);
            if (patched->read_ns[index] != UNREAD)
                part->read_ns = patched->read_ns[index];
        } else {
            part->state = PART_FAILED;
            reason = reason[0] ? reason : "the recording does not hold it";
            memcpy(part->reason, reason, strlen(reason) + 1);
        }
    }
}

static bool copy_out(const Patched *patched, Reading *reading, Problem *problem) {
    reading->clocks = patched->clocks;
    reading->tick = !patched->between_ticks;
    copy_parts(patched, reading);
    const ProcessEntry *processes = patched->processes.entries;
    ARRAY_RESERVE(&reading->processes, patched->processes.count);
    reading->processes.count = patched->processes.count;
    for (size_t i = 0; i < patched->processes.count; i++)
        reading->processes.items[i] = processes[i].process;
    copy_apps(&patched->apps, &reading->apps);
    copy_apps(&patched->all_apps, &reading->all_apps);
    reading->gpu_states = patched->gpu_states;
    reading->gpu_throttle_states = patched->gpu_throttle_states;
    reading->gpu_limit_states = patched->gpu_limit_states;
    reading->cpu_busy_ticks = (uint32_t)patched->cpu_ticks.busy;
    reading->cpu_idle_ticks = (uint32_t)patched->cpu_ticks.idle;
    reading->cpu_clusters.count = reading->inspected.count = 0;
    for (size_t i = 0; i < patched->clusters.count; i++)
        *ARRAY_PUSH(&reading->cpu_clusters) = patched->clusters.items[i].cluster;
    memcpy(reading->rails, patched->rails, sizeof reading->rails);
    memcpy(reading->gauges, patched->gauges, sizeof reading->gauges);
    return copy_clients(&patched->clients, reading, problem);
}

bool patched_advance(Patched *patched, json_t *patch, Reading *reading, Problem *problem) {
    return patch_clocks(patched, patch, problem) &&
           patch_layer(patched, LAYER_VALUES, patch, problem) &&
           (patch_layer(patched, LAYER_READ_NS, json_object_get(patch, "read_ns"), problem) ||
            field_blame(problem, "read_ns")) &&
           (patch_layer(patched, LAYER_ERRORS, json_object_get(patch, "errors"), problem) ||
            field_blame(problem, "errors")) &&
           copy_out(patched, reading, problem);
}

static void remove_everything(Patched *patched) {
    Problem never;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        patch_layer(patched, layer, json_null(), &never);
}

Patched *patched_create() {
    Patched *patched = alloc_zeroed(1, sizeof *patched);
    fields_clear(clock_fields, &patched->clocks);
    remove_everything(patched);
    return patched;
}

void patched_destroy(Patched *patched) {
    remove_everything(patched);
    free(patched);
}

#include "daemon/methods/snapshot_cache.h"

#include <inttypes.h>

#include "common/units.h"
#include "daemon/source/source.h"

constexpr int CACHED_QUERIES = 8;
constexpr int MOST_CACHED_BYTES = 1 << 20;

typedef struct {
    RowQuery query;
    uint64_t seq;
    uint64_t used; /* by the cache's count of lookups */
    Buffer encoded;
} CachedSnapshot;

struct SnapshotCache {
    CachedSnapshot entries[CACHED_QUERIES];
    uint64_t lookups;
    char head[48];
};

void snapshot_cache_destroy(SnapshotCache *cache) {
    for (size_t i = 0; cache && i < CACHED_QUERIES; i++)
        ARRAY_FREE(&cache->entries[i].encoded);
    free(cache);
}

static json_t *shares_json(const SampleShares *shares, const char *name_key) {
    if (shares->count == 0)
        return json_null();
    json_t *list = json_array();
    for (size_t i = 0; i < shares->count; i++) {
        json_t *share = json_object();
        result_set_text(share, name_key, shares->items[i].name);
        result_set(share, "freq_mhz", UNIT_MHZ, shares->items[i].freq_mhz);
        result_set(share, "percent", UNIT_PERCENT, shares->items[i].percent);
        json_array_append_new(list, share);
    }
    return list;
}

static json_t *system_json(const Sample *sample, bool detail) {
    json_t *system = json_object();
    for (int metric = 0; metric < SYSTEM_METRIC_COUNT; metric++)
        if (detail || !(system_metrics.metrics[metric].flags & METRIC_DETAIL))
            result_set_metric(system, &system_metrics.metrics[metric], sample->system[metric]);
    if (detail) {
        json_object_set_new(system, "gpu_states", shares_json(&sample->gpu_states, "state"));
        json_object_set_new(system, "cpu_clusters", shares_json(&sample->cpu_clusters, "name"));
    }
    return system;
}

/* A group is listed if one of its processes was active, and then counts them all: an app's memory
 * must not depend on which of its helpers happened to run. */
static void choose_rows(Rows *rows, const Sample *sample, const RowQuery *query) {
    for (size_t i = 0; i < sample->processes.count; i++) {
        const SampleProcess *process = &sample->processes.items[i];
        if (!(process->active || query->all || query->by != BY_PROCESS) ||
            !filter_matches(&query->filter, process->pid, process->name, process->script,
                            process->app))
            continue;
        Row *row = ARRAY_PUSH(rows);
        row->pid = process->pid;
        row->idle = !process->active;
        row->slight = process->ended ? ~0U : 0; /* it holds nothing now, and cannot be read again */
        row->name = process->name;
        row->script = process->script;
        row->app = process->app;
        for (int metric = 0; metric < PROCESS_METRIC_COUNT; metric++)
            row_set(row, metric, process->values[metric]);
    }
}

static void encode(Buffer *out, const Engine *engine, const RowQuery *query) {
    const Sample *sample = &engine->meter.sample;
    Rows rows = {};
    choose_rows(&rows, sample, query);
    size_t shown = rows_arrange(&rows, &process_metrics, query);

    json_t *head = result_create(engine);
    result_set_count(head, "seq", sample->seq);
    result_set(head, "time", UNIT_SECONDS, sample->clocks.time_s);
    result_set_seconds(head, "window_s", sample->window_ns);
    json_object_set_new(head, "system", system_json(sample, query->detail));
    json_t *unavailable = result_unavailable(sample, query->detail);
    rows_explain(&rows, shown, &process_metrics, query->detail, unavailable);
    json_object_set_new(head, "unavailable", unavailable);
    result_set_count(head, "omitted", rows.count - shown);

    out->count = 0;
    ResultList list = result_list_begin(out, head, "processes");
    for (size_t i = 0; i < shown; i++)
        result_list_add(&list, row_json(&rows.items[i], &process_metrics, query->detail, engine));
    result_list_end(&list);
    ARRAY_FREE(&rows);
}

static CachedSnapshot *look_up(SnapshotCache *cache, const RowQuery *query) {
    CachedSnapshot *stalest = &cache->entries[0];
    for (size_t i = 0; i < CACHED_QUERIES; i++) {
        CachedSnapshot *entry = &cache->entries[i];
        if (row_query_equals(&entry->query, query))
            return entry;
        if (entry->used < stalest->used)
            stalest = entry;
    }
    stalest->query = *query;
    stalest->seq = 0;
    return stalest;
}

static void make_room(SnapshotCache *cache) {
    size_t bytes = 0;
    for (size_t i = 0; i < CACHED_QUERIES; i++) {
        CachedSnapshot *entry = &cache->entries[i];
        if (bytes + entry->encoded.capacity <= MOST_CACHED_BYTES) {
            bytes += entry->encoded.capacity;
        } else {
            ARRAY_FREE(&entry->encoded);
            entry->seq = 0;
        }
    }
}

Encoded snapshot_encode(Service *service, const RowQuery *query) {
    if (!service->snapshots)
        service->snapshots = alloc_zeroed(1, sizeof *service->snapshots);
    SnapshotCache *cache = service->snapshots;
    const Engine *engine = service->engine;
    CachedSnapshot *entry = look_up(cache, query);
    entry->used = ++cache->lookups;
    if (entry->seq != engine->meter.sample.seq) {
        make_room(cache);
        encode(&entry->encoded, engine, query);
    }
    entry->seq = engine->meter.sample.seq;

    /* The age is all that changes between ticks, so it replaces the opening brace. */
    uint64_t age_ms = (source_clocks().elapsed_ns - engine->sampled_elapsed_ns) / NS_PER_MS;
    int head_bytes = snprintf(cache->head, sizeof cache->head, "{\"age_s\":%" PRIu64 ".%03u,",
                              age_ms / 1000, (unsigned)(age_ms % 1000));
    return (Encoded){cache->head, (size_t)head_bytes, entry->encoded.items + 1,
                     entry->encoded.count - 1};
}

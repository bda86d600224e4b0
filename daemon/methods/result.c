#include "daemon/methods/result.h"

#include <math.h>

#include "common/units.h"

void result_set(json_t *object, const char *key, MetricUnit unit, double value) {
    json_object_set_new_nocheck(object, key, metric_json(unit, value));
}

void result_set_metric(json_t *object, const Metric *metric, double value) {
    result_set(object, metric->name, metric->unit, value);
}

void result_set_count(json_t *object, const char *key, uint64_t count) {
    result_set(object, key, UNIT_COUNT, (double)count);
}

void result_set_seconds(json_t *object, const char *key, uint64_t duration_ns) {
    result_set(object, key, UNIT_SECONDS, from_nano(duration_ns));
}

void result_set_text(json_t *object, const char *key, const char *text) {
    json_t *value = text && text[0] ? json_string(text) : nullptr;
    json_object_set_new_nocheck(object, key, value ? value : json_null());
}

json_t *result_moment(const Engine *engine, int64_t elapsed_ns) {
    return metric_json(UNIT_SECONDS, round(engine_time_s(engine, elapsed_ns) * 1e4) / 1e4);
}

void result_set_moment(json_t *object, const char *key, const Engine *engine, int64_t elapsed_ns) {
    json_object_set_new_nocheck(object, key, result_moment(engine, elapsed_ns));
}

void result_set_names(json_t *object, const char *name, const char *script, const char *app) {
    result_set_text(object, "name", name);
    result_set_text(object, "script", script);
    result_set_text(object, "app", app);
}

json_t *result_create(const Engine *engine) {
    return json_pack("{sb}", "simulated", engine->feed->simulated);
}

static void add_reason(json_t *unavailable, const char *prefix, const char *name,
                       const char *reason) {
    char key[NAME_BYTES];
    if (!reason[0])
        return;
    snprintf(key, sizeof key, "%s%s", prefix, name);
    result_set_text(unavailable, key, reason);
}

json_t *result_unavailable(const Sample *sample, bool detail) {
    json_t *unavailable = json_object();
    unsigned hidden = detail ? 0 : METRIC_DETAIL;
    for (int i = 0; i < SYSTEM_METRIC_COUNT; i++)
        if (!(system_metrics.metrics[i].flags & hidden))
            add_reason(unavailable, "", system_metrics.metrics[i].name, sample->system_reasons[i]);
    if (detail) {
        add_reason(unavailable, "", "gpu_states", sample->gpu_states_reason);
        add_reason(unavailable, "", "cpu_clusters", sample->cpu_clusters_reason);
    }
    for (int i = 0; i < PROCESS_METRIC_COUNT; i++)
        if (!(process_metrics.metrics[i].flags & hidden))
            add_reason(unavailable, "process.", process_metrics.metrics[i].name,
                       sample->process_reasons[i]);
    return unavailable;
}

json_t *result_source_name(int part) {
    bool is_rail = part >= PART_RAIL && part < PART_GAUGE;
    return json_sprintf("%s%s", is_rail ? "energy." : "", reading_part_name(part));
}

double result_round_stat(double value) {
    double scale = fabs(value) < 1 ? 1e6 : fabs(value) < 100 ? 1e4 : 1e3;
    return round(value * scale) / scale;
}

/* Encodes the head with the empty list last, then takes the two closing brackets back. */
static ResultList begin(Buffer *out, json_t *head, const char *key, json_t *empty) {
    ResultList list = {out, 0, json_is_array(empty) ? "]}" : "}}"};
    json_object_set_new(head, key, empty);
    buffer_append_json(out, head);
    out->count -= 2;
    json_decref(head);
    return list;
}

ResultList result_list_begin(Buffer *out, json_t *head, const char *key) {
    return begin(out, head, key, json_array());
}

ResultList result_map_begin(Buffer *out, json_t *head, const char *key) {
    return begin(out, head, key, json_object());
}

void result_map_add(ResultList *list, const char *key, json_t *value) {
    if (list->rows++ > 0)
        buffer_append_text(list->out, ",");
    if (key) {
        buffer_append_text(list->out, "\"");
        buffer_append_text(list->out, key);
        buffer_append_text(list->out, "\":");
    }
    if (list->out->count <= MAX_REPLY_BYTES) /* past that it is refused anyway */
        buffer_append_json(list->out, value);
    json_decref(value);
}

void result_list_add(ResultList *list, json_t *row) {
    result_map_add(list, nullptr, row);
}

void result_list_end(ResultList *list) {
    buffer_append_text(list->out, list->closing);
}

void result_list_reply(ResultList *list, Call *call) {
    result_list_end(list);
    call_reply_encoded(call, (Encoded){"", 0, list->out->items, list->out->count});
    ARRAY_FREE(list->out);
}

#include <math.h>

#include "daemon/methods/fresh.h"
#include "daemon/methods/result.h"

static json_t *client_json(const Reading *reading, const ClientReading *client) {
    json_t *queues = client->queues_read ? json_array() : json_null();
    double sum_ns = client->queues_read ? 0 : NAN;
    for (size_t i = 0; client->queues_read && i < client->queue_count; i++) {
        double queue_ns = (double)reading->queues_ns.items[client->first_queue + i];
        json_array_append_new(queues, metric_json(UNIT_NANOSECONDS, queue_ns));
        sum_ns += queue_ns;
    }
    json_t *object = json_object();
    result_set_count(object, "id", client->id);
    result_set_count(object, "pid", (uint64_t)client->pid);
    result_set_text(object, "name", client->name);
    result_set_text(object, "api", client->api);
    result_set(object, "gpu_ns", UNIT_NANOSECONDS, sum_ns);
    json_object_set_new(object, "queues_ns", queues);
    return object;
}

static void answer(const Fresh *fresh) {
    const Reading *reading = &fresh->service->engine->feed->reading;
    if (!reading_has(reading, PART_CLIENTS)) {
        call_fail(fresh->call, ERROR_UNAVAILABLE, "cannot read GPU clients: %s",
                  meter_part_reason(reading, PART_CLIENTS));
        return;
    }
    json_t *head = result_create(fresh->service->engine);
    result_set(head, "time", UNIT_SECONDS, reading->clocks.time_s);
    Buffer out = {};
    ResultList list = result_list_begin(&out, head, "clients");
    for (size_t i = 0; i < reading->clients.count; i++)
        result_list_add(&list, client_json(reading, &reading->clients.items[i]));
    result_list_reply(&list, fresh->call);
}

static bool run(Service *service, Call *call, const json_t *, Problem *) {
    Fresh fresh = {.service = service, .call = call, .pid = -1, .answer = answer};
    if (service->engine->feed->has_reading)
        answer(&fresh);
    else
        fresh_wait(&fresh);
    return true;
}

const Method clients_method = {
    "clients", "The raw connections to the GPU driver, with their queues", NO_PARAMS, run};

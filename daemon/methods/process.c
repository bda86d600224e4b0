#include <math.h>

#include "daemon/methods/fresh.h"
#include "daemon/methods/params.h"
#include "daemon/methods/result.h"

static const Param process_pid_param = {"pid", "The process to read"};

static uint64_t gpu_ns(const Meter *meter, const Process *tracked, int32_t pid) {
    if (!meter->clients_fresh || (tracked && tracked->gpu_unreadable))
        return UNREAD;
    if (tracked)
        return tracked->gpu_before_ns + tracked->flows[USE_GPU_NS].total;
    /* Every process with a client is tracked, unless its own read has just failed. */
    const Process *holder = process_table_holder(&meter->processes, pid);
    return holder && !holder->gone && holder->clients > 0 ? UNREAD : 0;
}

static json_t *process_json(const Engine *engine, const ProcessReading *read) {
    const Meter *meter = &engine->meter;
    const Process *tracked = process_table_holder(&meter->processes, read->pid);
    if (tracked && !(tracked->identified && tracked->reading.id == read->id))
        tracked = nullptr;

    json_t *result = result_create(engine);
    result_set_count(result, "pid", (uint64_t)read->pid);
    result_set(result, "ppid", UNIT_COUNT, read->ppid < 0 ? NAN : (double)read->ppid);
    result_set_names(result, read->name, read->script, app_table_name(&meter->apps, read->app_id));
    result_set(result, "start_time", UNIT_SECONDS, read->start_time_s);

    json_t *unavailable = json_object();
    for (int i = 0; i < LIFETIME_METRIC_COUNT; i++) {
        const Metric *metric = &lifetime_metrics.metrics[i];
        uint64_t value = i == LIFETIME_GPU   ? gpu_ns(meter, tracked, read->pid)
                         : i == LIFETIME_CPU ? process_cpu_ns(read)
                                             : read->counters[i];
        result_set_metric(result, metric, value == UNREAD ? NAN : (double)value);
        if (i == LIFETIME_GPU && !meter->clients_fresh)
            result_set_text(unavailable, metric->name,
                            meter_part_reason(&engine->feed->reading, PART_CLIENTS));
        else if (i == LIFETIME_GPU && value == UNREAD)
            result_set_text(unavailable, metric->name, "a GPU client's time could not be read");
        else if (value == UNREAD)
            result_set_text(unavailable, metric->name, process_unread_reason(read, metric));
        else if (value >= UINT64_C(1) << 53)
            result_set_text(unavailable, metric->name, "it has reached 2^53");
    }
    json_object_set_new(result, "unavailable", unavailable);
    return result;
}

static void answer(const Fresh *fresh) {
    const Reading *reading = &fresh->service->engine->feed->reading;
    for (size_t i = 0; i < reading->inspected.count; i++) {
        if (reading->inspected.items[i].pid == fresh->pid) {
            call_reply(fresh->call,
                       process_json(fresh->service->engine, &reading->inspected.items[i]));
            return;
        }
    }
    if (reading_has(reading, PART_PROCESSES))
        call_fail(fresh->call, ERROR_NOT_FOUND, "no process has pid %d", (int)fresh->pid);
    else
        call_fail(fresh->call, ERROR_UNAVAILABLE, "cannot read processes: %s",
                  meter_part_reason(reading, PART_PROCESSES));
}

static bool run(Service *service, Call *call, const json_t *params, Problem *problem) {
    Fresh fresh = {.service = service, .call = call, .answer = answer};
    size_t count = 0;
    if (!param_pids(params, &process_pid_param, &fresh.pid, 1, &count, problem))
        return false;
    if (count == 0)
        return problem_set(problem, "pid: is required");
    fresh_wait(&fresh);
    return true;
}

const Method process_method = {"process", "The lifetime counters of any process, read now",
                               PARAMS(&process_pid_param), run};

#include "daemon/engine.h"

#include <math.h>

#include "daemon/source/source.h"

void engine_take_reading(Engine *engine) {
    const Reading *reading = &engine->feed->reading;
    bool sampled = meter_add(&engine->meter, reading, engine->feed->taken.count > 0);
    jobs_add(&engine->jobs, &engine->meter);
    if (reading->tick)
        events_watch_reading(&engine->history.events, reading);
    if (sampled) {
        counters_add(&engine->counters, &engine->meter);
        history_add(&engine->history, &engine->meter);
        engine->sampled_elapsed_ns =
            engine->feed->is_replay ? source_clocks().elapsed_ns : reading->clocks.elapsed_ns;
    }
    engine_tell(engine, sampled ? NEWS_SAMPLE : NEWS_READING);
}

/* From the back, so that a listener can leave as it hears. */
void engine_tell(Engine *engine, News news) {
    for (size_t i = engine->listeners.count; i-- > 0;)
        engine->listeners.items[i]->hear(engine->listeners.items[i]->context, news);
}

void engine_listen(Engine *engine, Listener *listener) {
    *ARRAY_PUSH(&engine->listeners) = listener;
}

void engine_stop_listening(Engine *engine, Listener *listener) {
    for (size_t i = engine->listeners.count; i-- > 0;)
        if (engine->listeners.items[i] == listener)
            ARRAY_REMOVE(&engine->listeners, i, 1);
}

void engine_finish(Engine *engine) {
    jobs_finish(&engine->jobs);
    counters_finish(&engine->counters);
    history_finish(&engine->history);
    meter_finish(&engine->meter);
    ARRAY_FREE(&engine->listeners);
}

double engine_time_s(const Engine *engine, int64_t elapsed_ns) {
    const Clocks *now = &engine->meter.clocks;
    if (elapsed_ns == NO_TIME)
        return NAN;
    return now->time_s - (double)((int64_t)now->elapsed_ns - elapsed_ns) / 1e9;
}

int64_t engine_elapsed_ns(const Engine *engine, double time_s) {
    const Clocks *now = &engine->meter.clocks;
    double offset_ns = fmin(fmax((time_s - now->time_s) * 1e9, -0x1p61), 0x1p61);
    return (int64_t)now->elapsed_ns + (int64_t)offset_ns;
}

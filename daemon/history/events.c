#include "daemon/history/events.h"

#include <math.h>

#include "common/units.h"

constexpr int MOST_EVENTS = 2048;

/* Apart, so that a share that hovers near one of them does not make a stream of events. */
constexpr int THROTTLE_START_PERCENT = 5;
constexpr int THROTTLE_END_PERCENT = 1;
/* Less is the two clocks being read a moment apart. */
constexpr uint64_t SHORTEST_SLEEP_NS = NS_PER_S;
/* Sensors come and go with their cores' power. */
constexpr uint64_t GAUGE_PATIENCE_NS = 30 * NS_PER_S;

const char *event_type_name(EventType type) {
    static const char *const names[EVENT_TYPE_COUNT] = {
        [EVENT_PROCESS_START] = "process_start",   [EVENT_PROCESS_EXIT] = "process_exit",
        [EVENT_THROTTLE_START] = "throttle_start", [EVENT_THROTTLE_END] = "throttle_end",
        [EVENT_GPU_RECOVERY] = "gpu_recovery",     [EVENT_SLEEP] = "sleep",
        [EVENT_SOURCE_FAILED] = "source_failed",   [EVENT_SOURCE_RECOVERED] = "source_recovered",
        [EVENT_ON_BATTERY] = "on_battery",         [EVENT_ON_MAINS] = "on_mains",
    };
    return names[type];
}

static void remove_events(Events *events, size_t at, size_t count) {
    for (size_t i = at; i < at + count; i++)
        free(events->all.items[i].reason);
    ARRAY_REMOVE(&events->all, at, count);
}

/* The most common type gives way, so that a flapping source cannot push out last night's sleep. */
static void make_room(Events *events) {
    size_t counts[EVENT_TYPE_COUNT] = {};
    EventType commonest = 0;
    for (size_t i = 0; i < events->all.count; i++)
        if (++counts[events->all.items[i].type] > counts[commonest])
            commonest = events->all.items[i].type;
    size_t oldest = 0;
    while (events->all.items[oldest].type != commonest)
        oldest++;
    remove_events(events, oldest, 1);
}

static Event *record(Events *events, EventType type, uint64_t elapsed_ns) {
    if (events->all.count == MOST_EVENTS)
        make_room(events);
    size_t at = ARRAY_LOWER_BOUND(&events->all, elapsed_ns + 1);
    Event *event = ARRAY_INSERT(&events->all, at);
    *event = (Event){.elapsed_ns = elapsed_ns, .type = type};
    return event;
}

static void watch_part(Events *events, const Reading *reading, int part) {
    PartHealth *health = &events->parts[part];
    uint64_t now_ns = reading->clocks.elapsed_ns;
    if (reading_has(reading, part)) {
        if (health->reported)
            record(events, EVENT_SOURCE_RECOVERED, now_ns)->part = part;
        *health = (PartHealth){.has_worked = true};
        return;
    }
    if (!health->has_worked || health->reported)
        return;
    if (!health->failing_since_ns)
        health->failing_since_ns = now_ns;
    if (part < PART_GAUGE || now_ns - health->failing_since_ns >= GAUGE_PATIENCE_NS) {
        Event *event = record(events, EVENT_SOURCE_FAILED, health->failing_since_ns);
        event->part = part;
        event->reason = alloc_string(meter_part_reason(reading, part));
        health->reported = true;
    }
}

static double gauge(const Reading *reading, SystemMetric metric) {
    return reading_has(reading, PART_GAUGE + (int)metric) ? reading->gauges[metric] : NAN;
}

void events_watch_reading(Events *events, const Reading *reading) {
    uint64_t now_ns = reading->clocks.elapsed_ns;
    for (int part = 0; part < PART_COUNT; part++)
        watch_part(events, reading, part);

    double recoveries = gauge(reading, SYSTEM_GPU_RECOVERIES);
    if (!isnan(recoveries)) {
        if (events->has_recoveries && recoveries > events->recoveries)
            record(events, EVENT_GPU_RECOVERY, now_ns);
        events->has_recoveries = true;
        events->recoveries = recoveries;
    }

    double on_battery = gauge(reading, SYSTEM_ON_BATTERY);
    if (!isnan(on_battery)) {
        if (events->has_power_source && (on_battery != 0) != events->on_battery)
            record(events, on_battery != 0 ? EVENT_ON_BATTERY : EVENT_ON_MAINS, now_ns)->value =
                gauge(reading, SYSTEM_BATTERY);
        events->has_power_source = true;
        events->on_battery = on_battery != 0;
    }
}

void events_watch_sample(Events *events, const Sample *sample) {
    uint64_t now_ns = sample->clocks.elapsed_ns;
    if (sample->slept_ns >= SHORTEST_SLEEP_NS)
        record(events, EVENT_SLEEP, now_ns - sample->window_ns - sample->slept_ns)->value =
            from_nano(sample->slept_ns);

    double throttled = sample->system[SYSTEM_GPU_THROTTLED];
    if (events->throttled ? throttled < THROTTLE_END_PERCENT
                          : throttled >= THROTTLE_START_PERCENT) {
        events->throttled = !events->throttled;
        record(events, events->throttled ? EVENT_THROTTLE_START : EVENT_THROTTLE_END, now_ns);
    }
}

void events_drop_before(Events *events, uint64_t elapsed_ns) {
    remove_events(events, 0, ARRAY_LOWER_BOUND(&events->all, elapsed_ns));
}

const Event *events_newest(const Events *events, EventType type) {
    for (size_t i = events->all.count; i-- > 0;)
        if (events->all.items[i].type == type)
            return &events->all.items[i];
    return nullptr;
}

void events_finish(Events *events) {
    remove_events(events, 0, events->all.count);
    ARRAY_FREE(&events->all);
}

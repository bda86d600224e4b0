/* Things that happened to the machine. Starts and exits of processes are in the roster instead. */
#pragma once

#include "daemon/meter/meter.h"

typedef enum {
    EVENT_PROCESS_START,
    EVENT_PROCESS_EXIT,
    EVENT_THROTTLE_START,
    EVENT_THROTTLE_END,
    EVENT_GPU_RECOVERY,
    EVENT_SLEEP,
    EVENT_SOURCE_FAILED,
    EVENT_SOURCE_RECOVERED,
    EVENT_ON_BATTERY,
    EVENT_ON_MAINS,
    EVENT_TYPE_COUNT,
} EventType;

typedef struct {
    uint64_t elapsed_ns;
    EventType type;
    int part;     /* of a source */
    double value; /* seconds asleep, or the battery's charge */
    char *reason; /* of a failure */
} Event;

typedef struct {
    bool has_worked, reported;
    uint64_t failing_since_ns; /* elapsed; 0 while it works */
} PartHealth;

typedef struct {
    ARRAY(Event) all; /* oldest first */
    bool throttled;
    bool has_recoveries, has_power_source;
    double recoveries;
    bool on_battery;
    PartHealth parts[PART_COUNT];
} Events;

const char *event_type_name(EventType type);

void events_watch_reading(Events *events, const Reading *reading);
void events_watch_sample(Events *events, const Sample *sample);
void events_drop_before(Events *events, uint64_t elapsed_ns);
const Event *events_newest(const Events *events, EventType type);
void events_finish(Events *events);

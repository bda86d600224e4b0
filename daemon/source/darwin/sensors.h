/* Temperatures, fans and the whole machine's power, from the SMC. */
#pragma once

#include "daemon/source/darwin/retry.h"
#include "daemon/source/darwin/smc.h"

constexpr int SENSOR_KINDS = 4;

/* The keys behind one metric. */
typedef struct {
    SmcKeys keys;
    bool search_failed;
    Retry retry;
} SensorKeys;

/* A zeroed one is ready. */
typedef struct {
    Smc smc;
    Retry retry;
    SensorKeys found[SENSOR_KINDS];
} Sensors;

void sensors_read(Sensors *sensors, Reading *reading);
void sensors_finish(Sensors *sensors);

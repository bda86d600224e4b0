/* The internal battery, as the menu bar shows it. */
#pragma once

#include "daemon/source/darwin/retry.h"
#include "daemon/source/reading.h"

/* A zeroed one is ready. */
typedef struct {
    bool seen;
    Retry retry;
} Battery;

void battery_read(Battery *battery, Reading *reading);

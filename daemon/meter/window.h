/* Closes a window: the meter's amounts become a sample's rates. */
#pragma once

#include "daemon/meter/meter.h"

/* Fills in the sample's system metrics. The first reading needs it too, for its baselines. */
void window_measure_system(Meter *meter, const Reading *reading);
/* Fills in the rest. */
void window_close(Meter *meter, const Reading *reading);

/* The kernel's totals for each app, which keep what its exited processes used. */
#pragma once

#include "daemon/source/darwin/app_names.h"
#include "daemon/source/darwin/private.h"
#include "daemon/source/darwin/system.h"

/* False if the call failed. Slots that this kernel lacks are UNREAD, as all are then. */
bool coalition_read_slots(uint64_t id, uint64_t slots[COALITION_SLOTS]);

/* The apps of the tracked processes. A zeroed one is ready. */
typedef struct {
    ARRAY(uint64_t) ids; /* sorted */
    AppNames names;
    bool kernel_lacks_gpu_energy;
} TrackedApps;

/* Takes the apps from the reading's processes, if those were read. */
void tracked_apps_update(TrackedApps *apps, const Reading *reading);
void tracked_apps_read(TrackedApps *apps, Reading *reading);
void tracked_apps_finish(TrackedApps *apps);

/* Every app. A zeroed one is ready. */
typedef struct {
    ARRAY(ListedCoalition) listed;
    AppNames names;
    Timebase timebase;
    bool counts_energy;
} AllApps;

void all_apps_read(AllApps *apps, Reading *reading);
void all_apps_finish(AllApps *apps);

#include "daemon/source/darwin/coalitions.h"

#include <string.h>

constexpr int USUAL_COALITION_COUNT = 1024;

bool coalition_read_slots(uint64_t id, uint64_t slots[COALITION_SLOTS]) {
    /* The kernel copies as much as it has, and does not say how much. */
    memset(slots, UINT8_MAX, COALITION_SLOTS * sizeof *slots);
    return coalition_info_resource_usage(id, slots, COALITION_SLOTS * sizeof *slots) == 0;
}

/* An app that cannot be read stays listed. Left out, it would come back with its whole past. */
static AppReading *add_app(AppReadings *apps, uint64_t id) {
    AppReading *app = ARRAY_PUSH(apps);
    app->id = id;
    app->gpu_energy_nj = app->cpu_ns = app->cpu_energy_nj = app->ane_energy_nj = UNREAD;
    return app;
}

void tracked_apps_update(TrackedApps *apps, const Reading *reading) {
    if (!reading_has(reading, PART_PROCESSES))
        return;
    apps->ids.count = 0;
    for (size_t i = 0; i < reading->processes.count; i++) {
        uint64_t id = reading->processes.items[i].app_id;
        size_t index = ARRAY_LOWER_BOUND(&apps->ids, id);
        if (id && (index == apps->ids.count || apps->ids.items[index] != id))
            *ARRAY_INSERT(&apps->ids, index) = id;
    }
}

void tracked_apps_read(TrackedApps *apps, Reading *reading) {
    for (size_t i = 0; i < apps->ids.count; i++) {
        AppReading *app = add_app(&reading->apps, apps->ids.items[i]);
        uint64_t slots[COALITION_SLOTS];
        if (!apps->kernel_lacks_gpu_energy && coalition_read_slots(app->id, slots)) {
            app->gpu_energy_nj = slots[COALITION_GPU_ENERGY_NJ];
            apps->kernel_lacks_gpu_energy = app->gpu_energy_nj == UNREAD;
        }
        app_names_want(&apps->names, app->id, true, reading->clocks.awake_ns);
    }
    app_names_fill(&apps->names, &reading->apps, reading->clocks.awake_ns);
    reading_mark_read(reading, PART_APPS);
}

void tracked_apps_finish(TrackedApps *apps) {
    ARRAY_FREE(&apps->ids);
    app_names_finish(&apps->names);
}

static bool list_coalitions(AllApps *apps) {
    /* As with pids, a list that fills its buffer may have been cut. */
    for (size_t wanted = USUAL_COALITION_COUNT;; wanted = 2 * apps->listed.capacity) {
        ARRAY_RESERVE(&apps->listed, wanted);
        int bytes =
            proc_listcoalitions(LIST_COALITIONS_OF_TYPE, RESOURCE_COALITION, apps->listed.items,
                                (int)(apps->listed.capacity * sizeof(ListedCoalition)));
        apps->listed.count = bytes > 0 ? (size_t)bytes / sizeof(ListedCoalition) : 0;
        if (apps->listed.count < apps->listed.capacity)
            break;
    }
    ARRAY_SORT(&apps->listed, array_compare_keys);
    return apps->listed.count > 0;
}

/* Returns whether any was read. */
static bool read_listed(AllApps *apps, Reading *reading) {
    bool any_read = false;
    for (size_t i = 0; i < apps->listed.count; i++) {
        const ListedCoalition *listed = &apps->listed.items[i];
        AppReading *app = add_app(&reading->all_apps, listed->id);
        uint64_t slots[COALITION_SLOTS];
        if (coalition_read_slots(listed->id, slots)) {
            any_read = true;
            app->cpu_ns = timebase_ns(&apps->timebase, slots[COALITION_CPU_TICKS]);
            app->cpu_energy_nj = slots[COALITION_CPU_ENERGY_NJ];
            app->ane_energy_nj = slots[COALITION_ANE_ENERGY_NJ];
            apps->counts_energy |= app->cpu_energy_nj > 0;
        }
        app_names_want(&apps->names, listed->id, listed->task_count > 0, reading->clocks.awake_ns);
    }
    return any_read;
}

/* Where energy is not collected its slots read 0. */
static void drop_uncollected_energy(AllApps *apps, AppReadings *read) {
    if (!apps->counts_energy)
        system_counts_energy(&apps->counts_energy);
    for (size_t i = 0; i < read->count && !apps->counts_energy; i++) {
        read->items[i].cpu_energy_nj = UNREAD;
        if (read->items[i].ane_energy_nj == 0)
            read->items[i].ane_energy_nj = UNREAD;
    }
}

void all_apps_read(AllApps *apps, Reading *reading) {
    if (!list_coalitions(apps)) {
        reading_fail(reading, PART_ALL_APPS, "the kernel did not list its coalitions");
        return;
    }
    if (!read_listed(apps, reading)) {
        reading->all_apps.count = 0;
        reading_fail(reading, PART_ALL_APPS, "the kernel gave no coalition's totals");
        return;
    }
    drop_uncollected_energy(apps, &reading->all_apps);
    app_names_fill(&apps->names, &reading->all_apps, reading->clocks.awake_ns);
    reading_mark_read(reading, PART_ALL_APPS);
}

void all_apps_finish(AllApps *apps) {
    ARRAY_FREE(&apps->listed);
    app_names_finish(&apps->names);
}

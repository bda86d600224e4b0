/* The kernel's per-app counters: how dear each app's GPU time is, and what an app used beyond the
 * processes that are tracked. */
#pragma once

#include "daemon/meter/process.h"

typedef struct {
    uint64_t id;
    char name[NAME_BYTES];
    bool has_process; /* that is tracked */
    bool in_all_apps; /* at their last good read */
    bool just_listed; /* by the read under way */

    Counter gpu_energy;
    uint64_t gpu_ns;             /* since that counter was last read */
    double lagging_ns;           /* GPU time whose energy the counter does not hold yet */
    double recent_nj, recent_ns; /* over the same last seconds */

    uint64_t serial;                 /* of its remainder; 0 until it has one */
    uint64_t cpu_ns, cpu_nj, ane_nj; /* baselines, or UNREAD */
    /* What its tracked processes used and the app's counters have not been set against. */
    uint64_t tracked_cpu_ns, tracked_cpu_nj;
} App;

/* An app's use beyond its tracked processes. Serial 0 gathers the small ones. */
typedef struct {
    uint64_t serial;
    char name[NAME_BYTES];
    Amount uses[USE_COUNT];
} Remainder;

typedef struct {
    ARRAY(App) all;   /* by id */
    double mean_cost; /* joules per GPU-second of all apps; 0 where none is known */
    bool has_energy;  /* some app has a GPU energy counter */
    uint64_t costs_read_ns;
    uint64_t gpu_energy_nj; /* all that the apps' counters have gained */

    bool all_ever_read;
    uint64_t all_read_ns;
    uint64_t highest_id;
    ARRAY(Remainder) remainders; /* found in the open window */
} AppTable;

void app_table_finish(AppTable *table);
/* nullptr if there is none. */
App *app_table_find(const AppTable *table, uint64_t id);
/* Adds it if it is new. `name` may be nullptr. Both pointers are good until the next one is added.
 */
App *app_table_enter(AppTable *table, uint64_t id, const char name[NAME_BYTES]);
/* Empty if unknown. */
const char *app_table_name(const AppTable *table, uint64_t id);
/* Names the processes' apps, and credits the apps with this reading's steps. */
void app_table_credit(AppTable *table, ProcessTable *processes, const Reading *reading);
/* For fresh `apps`, after app_table_credit. */
void app_table_read_costs(AppTable *table, const Reading *reading);
/* The weight of one of the process's GPU-seconds: 1 for an average app, and where it is unknown. */
double app_table_cost(const AppTable *table, const Process *process, uint64_t now_ns);
void app_table_drop_unused(AppTable *table, const ProcessTable *processes);
/* For `all_apps`, after app_table_credit. Returns the span newly accounted for. */
Amount app_table_read_all(AppTable *table, ProcessTable *processes, const Reading *reading);

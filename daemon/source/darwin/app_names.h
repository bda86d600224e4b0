/* Names coalitions as users know them: after the .app bundle of the oldest member, else after that
 * process. Older kernels cannot list a coalition's members, so a name takes a walk over all pids.
 * One walk names all that are new, and a name is kept for as long as it is asked for. */
#pragma once

#include "daemon/source/darwin/retry.h"
#include "daemon/source/processes/kernel.h"

typedef struct {
    uint64_t id;
    char name[NAME_BYTES];
    bool wanted;
    bool sought; /* by the coming walk */
    Retry retry;
    int32_t leader_pid; /* these two only during a walk */
    uint64_t leader_id;
} AppName;

/* A zeroed one is ready. */
typedef struct {
    ARRAY(AppName) apps; /* sorted by id */
    PidList pids;
} AppNames;

/* Call this for each app, then app_names_fill. One without members cannot be named now. */
void app_names_want(AppNames *names, uint64_t id, bool has_members, uint64_t now_ns);
/* Names the apps, and forgets those that were not wanted since the last call. */
void app_names_fill(AppNames *names, AppReadings *apps, uint64_t now_ns);
void app_names_finish(AppNames *names);

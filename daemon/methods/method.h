/* What a method is. Each is one file and one line in methods.c. */
#pragma once

#include "daemon/engine.h"
#include "daemon/server/server.h"

typedef struct SnapshotCache SnapshotCache;

typedef struct {
    Engine *engine;
    Server *server;
    Clocks started;
    SnapshotCache *snapshots;
} Service;

typedef struct {
    const char *name;
    const char *help;
} Param;

typedef struct {
    const char *name;
    const char *help;
    const Param *const *params; /* ends with nullptr; any other is refused before `run` */
    /* Ends the call now or later. Returning false fails it as `invalid_params`. */
    bool (*run)(Service *service, Call *call, const json_t *params, Problem *problem);
} Method;

#define PARAMS(...) ((const Param *const[]){__VA_ARGS__, nullptr})
#define NO_PARAMS ((const Param *const[]){nullptr})

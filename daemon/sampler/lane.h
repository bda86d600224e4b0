/* A thread that reads a source. The loop lends it a request and a reading, and must not touch
 * either until it has them back. */
#pragma once

#include <uv.h>

#include "daemon/source/source.h"

typedef struct {
    SourceRequest request; /* with no wants, it makes a dump */
    Reading reading;
    json_t *dump;
    bool lent; /* the loop's own note */

    Source *source;
    uv_thread_t thread;
    uv_mutex_t mutex; /* guards the next four */
    bool has_work, stopping, abandoned;
    uv_async_t *returned;
    uv_cond_t work;
    uint64_t usual_ns; /* how long its last read took */
} Lane;

/* Signals `returned` after each piece of work. */
Lane *lane_create(Source *source, uv_async_t *returned);
void lane_lend(Lane *lane);
/* Returns true once for each piece of work that is done. */
bool lane_collect(Lane *lane);
/* Never waits for a read: a lane that is in one is left to the process's exit, and false says that
 * its source must be too. */
bool lane_destroy(Lane *lane);

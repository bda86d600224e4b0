/* The feed of a live machine: ticks on a fixed grid, and readings between them on request. */
#pragma once

#include "daemon/sampler/feed.h"

/* The first reading is taken once the loop runs. */
Feed *sampler_start(uv_loop_t *loop, uint64_t interval_ns, bool all_processes);

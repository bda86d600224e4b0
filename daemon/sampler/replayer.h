/* The feed of a recording. */
#pragma once

#include "daemon/sampler/feed.h"

/* `speed` is recorded awake time over real time; INFINITY plays it as fast as it can be read. */
Feed *replayer_start(uv_loop_t *loop, const char *path, double speed, Problem *problem);

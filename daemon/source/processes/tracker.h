/* Chooses the processes to read, the same way on every platform: those with a GPU client, those
 * that a job follows, or all. Once tracked, a process is read until it ends, so that leaving a
 * reading always means an exit. */
#pragma once

#include "daemon/source/request.h"

typedef struct Tracker Tracker;

Tracker *tracker_create();
void tracker_destroy(Tracker *tracker);

/* Fills PART_PROCESSES and `inspected`. Read the clients into `reading` first. */
void tracker_read(Tracker *tracker, const SourceRequest *request, Reading *reading);

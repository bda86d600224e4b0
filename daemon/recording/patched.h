/* The reading that a recording's patches have built so far. It is kept in the reading's own types,
 * so a line costs only what it changes, and unknown fields take no room. */
#pragma once

#include "daemon/recording/roster.h"

typedef struct Patched Patched;

Patched *patched_create();
void patched_destroy(Patched *patched);

/* Applies one line and, if the result is a valid reading, copies it to `reading`. After a failure,
 * only destroy it. */
bool patched_advance(Patched *patched, json_t *patch, Reading *reading, Problem *problem);

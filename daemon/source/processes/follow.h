/* Tells which processes belong to which job, for readings that no tracker made. */
#pragma once

#include "daemon/source/request.h"

typedef struct Followers Followers;

Followers *followers_create(void);
void followers_destroy(Followers *followers);

/* Sets `follows` of each process. Call it for every reading, in order. */
void followers_mark(Followers *followers, const Follow follows[MAX_FOLLOWS],
                    ProcessReadings *processes);

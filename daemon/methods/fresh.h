/* A call that is answered on a fresh reading. */
#pragma once

#include "daemon/methods/method.h"

typedef struct Fresh Fresh;

struct Fresh {
    Service *service;
    Call *call;
    unsigned wants; /* beyond the processes and clients; 0 may do */
    int32_t pid;    /* to inspect, or -1 */
    bool dump;      /* it waits for a machine file instead */
    char job[NAME_BYTES], label[NAME_BYTES];
    void (*answer)(const Fresh *fresh);  /* ends the call */
    void (*abandon)(const Fresh *fresh); /* or nullptr */
};

/* Copies `fresh`. */
void fresh_wait(const Fresh *fresh);

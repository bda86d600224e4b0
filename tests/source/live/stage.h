/* The host's source, watching processes that a test directs. */
#pragma once

#include "daemon/source/source.h"
#include "tests/support/support.h"

#define ACTOR (BUILD_ROOT "/tests/source/live/actor")
#define ACT(...) \
    program_start((Launch){.argv = ARGS(ACTOR, __VA_ARGS__), .environment = ARGS("GPUPROC_JOB=j")})

typedef struct {
    Source *source;
    SourceRequest request;
    Reading reading;
} Stage;

extern Stage stage;

void stage_open();
void stage_close();
void stage_read();
/* In the last reading, or nullptr. */
const ProcessReading *stage_find(int32_t pid);
/* Reads first, and fails the test if the process is not there. */
const ProcessReading *stage_read_process(int32_t pid);
void stage_follow(int32_t pid);

uint64_t cpu_ns_of(const ProcessReading *process);

typedef struct {
    int32_t pid;
    uint64_t cpu_ns;
} Said;

/* Waits for the actor's line of that number, from 1. */
Said actor_said(const Program *actor, int number);

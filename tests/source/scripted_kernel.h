/* A kernel whose processes a test makes up, with a tracker on top. */
#pragma once

#include "daemon/source/processes/kernel.h"
#include "daemon/source/processes/tracker.h"

typedef struct {
    ProcessReading now;
    const char *command; /* words parted by spaces; nullptr if they cannot be read */
    const char *environment;
    bool exists, failing, replaced;
} Scripted;

constexpr int SCRIPTED_PIDS = 200;

typedef struct {
    Scripted processes[SCRIPTED_PIDS];
    bool like_linux; /* no parent ids */
    bool listing_fails, clients_fail;
    uint64_t births;
    int lists, identifies, argument_reads, open_handles;
    Tracker *tracker;
    SourceRequest request;
    Reading reading; /* its clients stay from one reading to the next */
} World;

extern World world;

/* Starts with pid 1. */
void world_open();
void world_close();

/* The name is the command's first word. The environment is inherited. */
Scripted *world_spawn(int32_t pid, int32_t ppid, const char *command);
void world_exec(int32_t pid, const char *command);
/* Its children go to pid 1. */
void world_reap(int32_t pid);
void world_connect(uint64_t client_id, int32_t pid);

void world_read();
/* In the last reading, or nullptr. */
const ProcessReading *world_find(int32_t pid);
/* Reads, and lists the tracked pids, with their follows in hexadecimal if any: "7 10:1 11:3". */
const char *world_tracked();

#define EXPECT_TRACKED(wanted) \
    do { \
        const char *tracked = world_tracked(); \
        cr_expect_str_eq(tracked, wanted, "tracked \"%s\", not \"%s\"", tracked, wanted); \
    } while (0)

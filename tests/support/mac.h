/* A made-up Mac whose true usage is known, written down as a recording. Change its counters, then
 * take a reading:
 *
 *     Mac *mac = mac_create();
 *     uint64_t client = mac_spawn(mac, 42, "python");
 *     mac_baseline(mac);
 *     mac_use_gpu(mac, client, 0.5);
 *     mac_read(mac, (MacStep){.gpu_j = 10});
 *     TestDaemon *daemon = mac_replay(mac);
 *
 * It starts with a GPU rail, four GPU states at 400, 800, 1000 and 1600 MHz, and no process. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "tests/support/test_daemon.h"

constexpr double MAC_EPOCH_S = 1893456000.0; /* the baseline's wall clock: 2030-01-01T00:00:00Z */
constexpr double MAC_UPTIME_S = 2000.0;      /* and its awake clock */

typedef struct {
    json_t *header; /* may be changed until the baseline */
    json_t *now;    /* the next reading */
    json_t *written;
    const char *path;
    FILE *file;
    uint64_t serial;
} Mac;

typedef struct {
    double after_s; /* awake time since the last reading; 1 if left out */
    double asleep_s;
    double gpu_j;       /* added to the GPU rail */
    bool gpu_silent;    /* the GPU rail is not published: see mac_publish */
    double gpu_busy;    /* the share of `after_s` spent in `gpu_state`; the rest is OFF */
    int gpu_state;      /* 1 if left out */
    bool between_ticks; /* "tick":false */
    Args failing;       /* the sections that cannot be read this time */
} MacStep;

Mac *mac_create();

/* Paths are as for find_at, in `now`. `value` is as for parse_quoted, and "null" removes the key.
 * Both make the objects on the way, and mac_add takes a missing counter for 0. */
[[gnu::format(printf, 3, 4)]]
void mac_set(Mac *mac, const char *path, const char *value_format, ...);
[[gnu::format(printf, 3, 4)]]
void mac_add(Mac *mac, int64_t amount, const char *path_format, ...);

/* A process with no GPU client. It is born just after the last reading, or an hour before the
 * baseline. */
void mac_start_process(Mac *mac, int pid, const char *name);
/* Gives it one more client, with one unused queue, and returns that client's id. */
uint64_t mac_connect(Mac *mac, int pid);
/* Both of the above. */
uint64_t mac_spawn(Mac *mac, int pid, const char *name);
void mac_join_app(Mac *mac, int pid, int app_id, const char *app_name);
/* With its clients. */
void mac_kill(Mac *mac, int pid);

void mac_use_gpu(Mac *mac, uint64_t client, double seconds);
void mac_use_cpu(Mac *mac, int pid, double seconds, double joules);
/* mac_set_queues(mac, client, "[10, 0.5]"), in seconds. "null" makes them unreadable. */
void mac_set_queues(Mac *mac, uint64_t client, const char *seconds);
/* Adds to the rail "gpu", "cpu", "ane" or "dram", published `at_s` awake after the baseline. */
void mac_publish(Mac *mac, const char *rail, double joules, double at_s);

/* Takes a reading without moving the clocks. */
void mac_baseline(Mac *mac);
void mac_read(Mac *mac, MacStep step);
/* The wall clock, and the awake time since the baseline, at the last reading. */
double mac_time_s(const Mac *mac);
double mac_awake_s(const Mac *mac);

/* The path of the recording so far. */
const char *mac_recording(Mac *mac);
/* A gpuprocd that has replayed the recording so far. */
TestDaemon *mac_replay(Mac *mac);

/* The simulated laptop of tests/simmac/driver.h, on which tests start and end processes whose true
 * use is known. They run in its terminal, beside pid 700, and cost what that does. */
#pragma once

#include "tests/simmac/driver.h"
#include "tests/support/support.h"

#define ACTOR BUILD_ROOT "/tests/jobs/actor"
#define CLIENT_WALK "IORegistryEntryGetChildIterator"

constexpr double J_PER_GPU_S = 18;
constexpr double J_PER_CPU_S = 2;
constexpr double READING_S = 0.1; /* of a young job */

typedef struct {
    int pid;
    int ppid;         /* the terminal, if left out */
    const char *name; /* "bench", if left out */
    double cores;     /* its use of the CPU */
    const char *more; /* further keys of the machine file's process, as for parse_quoted */

    double born_s, cpu_s, children_cpu_s, gpu_share;
    uint64_t client;
    bool exited;
} LabProcess;

typedef struct {
    SimDaemon *sim;
    TestDaemon *daemon;
    double now_s;
    double gpu_share, gpu_s; /* of all its processes: now, and so far */
    LabProcess processes[256];
    int process_count;
    uint64_t last_client;
} Lab;

/* After so many ticks. */
Lab *lab_open(int seconds);
/* The same on a changed sim_machine. */
Lab *lab_open_on(json_t *machine, int seconds);
/* In steps of 10 ms. */
void lab_pass(Lab *lab, double seconds);

void lab_spawn(Lab *lab, LabProcess process);
/* Opens its client, which is busy for this share of the time. */
void lab_use_gpu(Lab *lab, int pid, double share);
/* Patches its client's entry in the registry. */
void lab_patch_client(Lab *lab, int pid, const char *patch);
/* Its work ends, and its client stays. */
void lab_halt(Lab *lab, int pid);
/* It halts, and becomes a zombie with no client. */
void lab_exit(Lab *lab, int pid);
/* It exits, and its parent reaps it. */
void lab_reap(Lab *lab, int pid);

/* These are about the job "j", and return its report. */
json_t *lab_start(Lab *lab, int pid);
json_t *lab_mark(Lab *lab, const char *label);
json_t *lab_stop(Lab *lab);

/* A real `gpuprocctl run --job j FLAGS` whose command, `*pid`, is on the simulated Mac too. */
Program *lab_run(Lab *lab, Args flags, int *pid);
/* Ends that command with status 0, in both worlds. */
Outcome lab_end_run(Lab *lab, Program *run, int pid);

/* A gpuprocd on this machine, and a `gpuprocctl run` against it. */
TestDaemon *live_daemon();
Args run_argv(const TestDaemon *daemon, Args arguments);
#define START_RUN(daemon, ...) program_start((Launch){.argv = run_argv(daemon, ARGS(__VA_ARGS__))})

/* For `sh -c`: says "ready", and goes on once open_gate is called. */
const char *gate_script();
void await_ready(const Program *program);
void open_gate();

/* A daemon that a test starts, on a socket in the scratch folder. */
#pragma once

#include "common/alloc.h"
#include "tests/support/connection.h"
#include "tests/support/program.h"

typedef struct {
    Program *program;
    const char *socket_path;
    Connection *connection; /* opened by the first request, and kept */
} TestDaemon;

/* Adds --socket unless `argv` has it, and returns once the daemon listens. */
TestDaemon *test_daemon_start(Args argv);
TestDaemon *test_daemon_launch(Launch launch);
/* Starts gpuprocd on a recording, and returns once it has replayed all of it. */
TestDaemon *test_daemon_replay(const char *recording_path);
/* Sends SIGTERM, and asserts that it exits with 0. */
Outcome test_daemon_stop(TestDaemon *daemon);

/* ask(daemon, "summary", "{'since':'%dm'}", 5) returns the result, and fails on an error. */
[[gnu::format(printf, 3, 4)]]
json_t *ask(TestDaemon *daemon, const char *method, const char *params_format, ...);
/* Returns the error, with its `code` and `message`, and fails on a result. */
[[gnu::format(printf, 3, 4)]]
json_t *ask_refused(TestDaemon *daemon, const char *method, const char *params_format, ...);

/* CTL(daemon, "get", "gpu_percent") runs gpuprocctl against it. */
#define CTL(daemon, ...) RUN(GPUPROCCTL, "--socket", (daemon)->socket_path, __VA_ARGS__)

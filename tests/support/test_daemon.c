#include "tests/support/test_daemon.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/support/wait.h"

static bool listens(TestDaemon *daemon) {
    if (program_has_ended(daemon->program))
        cr_assert_fail("the daemon exited with %d: %.4000s", daemon->program->status,
                       program_err(daemon->program));
    Connection *probe = connection_try(daemon->socket_path);
    if (probe)
        connection_close(probe);
    return probe;
}

TestDaemon *test_daemon_launch(Launch launch) {
    TestDaemon *daemon = scratch_keep(alloc_zeroed(1, sizeof *daemon));
    for (Args argument = launch.argv; *argument; argument++)
        if (strcmp(*argument, "--socket") == 0)
            daemon->socket_path = argument[1];
    if (!daemon->socket_path) {
        daemon->socket_path = scratch_unique("socket");
        launch.argv = args_join(launch.argv, ARGS("--socket", daemon->socket_path));
    }
    daemon->program = program_start(launch);
    WAIT_UNTIL(listens(daemon));
    return daemon;
}

TestDaemon *test_daemon_start(Args argv) {
    return test_daemon_launch((Launch){.argv = argv});
}

TestDaemon *test_daemon_replay(const char *recording_path) {
    const char *program = GPUPROCD;
    TestDaemon *daemon =
        test_daemon_start(ARGS(program, "--replay", recording_path, "--speed", "max"));
    WAIT_UNTIL_WITHIN(WAIT_LIMIT_S * 5,
                      json_is_true(value_at(ask(daemon, "status", "{}"), "replay.done")));
    return daemon;
}

Outcome test_daemon_stop(TestDaemon *daemon) {
    if (daemon->connection)
        connection_close(daemon->connection);
    daemon->connection = nullptr;
    Outcome outcome = program_stop(daemon->program, SIGTERM);
    REQUIRE(outcome.status == 0, "the daemon exited with %d: %.4000s", outcome.status, outcome.err);
    return outcome;
}

static json_t *ask_for(const char *key, TestDaemon *daemon, const char *method,
                       const char *params) {
    if (!daemon->connection)
        daemon->connection = connection_open(daemon->socket_path);
    connection_ask(daemon->connection, method, params);
    const char *line = connection_line(daemon->connection);
    REQUIRE(line, "%s %s: the daemon hung up: %.4000s", method, params,
            program_err(daemon->program));
    json_t *answer = json_object_get(parse_json(line), key);
    REQUIRE(answer, "%s %s: no %s in %.2000s", method, params, key, line);
    return answer;
}

json_t *ask(TestDaemon *daemon, const char *method, const char *params_format, ...) {
    va_list arguments;
    va_start(arguments, params_format);
    const char *params = scratch_vformat(params_format, arguments);
    va_end(arguments);
    return ask_for("result", daemon, method, params);
}

json_t *ask_refused(TestDaemon *daemon, const char *method, const char *params_format, ...) {
    va_list arguments;
    va_start(arguments, params_format);
    const char *params = scratch_vformat(params_format, arguments);
    va_end(arguments);
    return ask_for("error", daemon, method, params);
}

#include "tests/simmac/driver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/support/expect.h"
#include "tests/support/scratch.h"

json_t *sim_machine(const char *start) {
    json_t *machine = parse_json(scratch_read(SOURCE_ROOT "/tests/simmac/laptop.json"));
    if (start)
        json_object_set(machine, "start", parse_quoted(start));
    return machine;
}

/* Neither end's open waits for the other. */
static FILE *fifo_open(const char *path, int access, const char *mode) {
    REQUIRE(mkfifo(path, 0600) == 0, "cannot make %s", path);
    int descriptor = open(path, access | O_NONBLOCK | O_CLOEXEC);
    REQUIRE(descriptor >= 0 && fcntl(descriptor, F_SETFL, 0) == 0, "cannot open %s", path);
    return fdopen(descriptor, mode);
}

SimDaemon *sim_start(const json_t *machine, Args flags) {
    const char *machine_path = scratch_unique("machine.json");
    const char *commands_path = scratch_unique("commands");
    const char *replies_path = scratch_unique("replies");
    REQUIRE(json_dump_file(machine, machine_path, 0) == 0, "cannot write %s", machine_path);

    SimDaemon *sim = scratch_keep(alloc_zeroed(1, sizeof *sim));
    sim->commands = fifo_open(commands_path, O_RDWR, "w");
    sim->replies = fifo_open(replies_path, O_RDONLY, "r");
    const char *redirect = scratch_format("exec \"$@\" <'%s' >'%s'", commands_path, replies_path);
    const char *program = SIMMAC_PROGRAM("gpuprocd-sim");
    sim->daemon = test_daemon_start(
        args_join(ARGS("sh", "-c", redirect, "sh", program, machine_path), flags));
    sim_do(sim, "{}");
    return sim;
}

json_t *sim_send(SimDaemon *sim, const json_t *command) {
    json_dumpf(command, sim->commands, JSON_COMPACT);
    fputc('\n', sim->commands);
    fflush(sim->commands);
    json_t *reply = json_loadf(sim->replies, JSON_DISABLE_EOF_CHECK, nullptr);
    REQUIRE(reply, "gpuprocd-sim ended: %s", program_err(sim->daemon->program));
    scratch_keep_json(reply);
    REQUIRE(!find_at(reply, "error"), "gpuprocd-sim: %s", text_at(reply, "error"));
    return reply;
}

json_t *sim_do(SimDaemon *sim, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = scratch_vformat(format, arguments);
    va_end(arguments);
    return sim_send(sim, parse_quoted(command));
}

json_t *sim_tick(SimDaemon *sim, int seconds) {
    return sim_do(sim, "{'advance_s':1,'repeat':%d}", seconds);
}

double sim_uses(SimDaemon *sim, const char *call) {
    return number_at(sim_do(sim, "{'uses':'%s'}", call), "uses");
}

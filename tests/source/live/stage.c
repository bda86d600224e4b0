#include "tests/source/live/stage.h"

#include <string.h>

Stage stage;

void stage_open() {
    stage.source = source_create();
    stage.request.wants = WANT_USAGE;
}

void stage_close() {
    source_destroy(stage.source);
    reading_finish(&stage.reading);
    ARRAY_FREE(&stage.request.inspect_pids);
}

void stage_read() {
    reading_clear(&stage.reading);
    stage.reading.clocks = source_clocks();
    source_read(stage.source, &stage.request, &stage.reading);
}

const ProcessReading *stage_find(int32_t pid) {
    for (size_t i = 0; i < stage.reading.processes.count; i++)
        if (stage.reading.processes.items[i].pid == pid)
            return &stage.reading.processes.items[i];
    return nullptr;
}

const ProcessReading *stage_read_process(int32_t pid) {
    stage_read();
    REQUIRE(stage_find(pid), "pid %d is not in the reading", pid);
    return stage_find(pid);
}

void stage_follow(int32_t pid) {
    stage.request.follows[0] =
        (Follow){.id = 1, .pids = {pid}, .pid_count = 1, .children = true, .job = "j"};
    stage_read();
}

uint64_t cpu_ns_of(const ProcessReading *process) {
    return process->counters[LIFETIME_CPU_USER] + process->counters[LIFETIME_CPU_SYSTEM];
}

static const char *find_line(const char *text, int number) {
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        if (--number == 0)
            return text;
    return nullptr;
}

Said actor_said(const Program *actor, int number) {
    const char *line;
    WAIT_UNTIL((line = find_line(program_out(actor), number)));
    char *rest;
    Said said = {.pid = (int32_t)strtol(line, &rest, 10)};
    said.cpu_ns = strtoull(rest, nullptr, 10);
    return said;
}

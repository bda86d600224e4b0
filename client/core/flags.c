#include "client/core/flags.h"

#include "client/core/invocation.h"

const Flag flag_socket = {
    .name = "socket",
    .value = {.kind = VALUE_FILE, .name = "PATH"},
    .help = "The daemon's socket (default: $GPUPROC_SOCKET, or your own)",
};
const Flag flag_replay = {
    .name = "replay",
    .value = {.kind = VALUE_FILE, .name = "FILE"},
    .help = "Answer from a recording, not from this machine",
};
const Flag flag_speed = {
    .name = "speed",
    .value = {.kind = VALUE_TEXT, .name = "N|max"},
    .help = "Play the recording at N times real time (default: all at once)",
};
const Flag flag_help = {.name = "help", .letter = 'h', .help = "Show help"};
const Flag flag_version = {.name = "version", .letter = 'V', .help = "Show the version"};

const Flag *const global_flags[] = {
    &flag_socket, &flag_replay, &flag_speed, &flag_help, &flag_version, nullptr,
};

const Flag flag_json = {.name = "json", .help = "Print the daemon's result as JSON"};
const Flag flag_csv = {.name = "csv", .help = "Print rows as CSV, with a header"};
const Flag flag_force = {.name = "force", .letter = 'f', .help = "Replace the file if it exists"};

const Flag flag_pid = {
    .name = "pid",
    .letter = 'p',
    .value = {.kind = VALUE_PIDS, .name = "PID,..."},
    .help = "Only these processes",
    .is_param = true,
};
const Flag flag_name = {
    .name = "name",
    .value = {.kind = VALUE_TEXT, .name = "TEXT"},
    .help = "Only processes with TEXT in their name or script, in any case",
    .is_param = true,
};
const Flag flag_job = {
    .name = "job",
    .value = {.kind = VALUE_TEXT, .name = "NAME"},
    .help = "Only this job's span and processes",
    .is_param = true,
};
const Flag flag_by = {
    .name = "by",
    .value = {.kind = VALUE_CHOICE, .name = "GROUP", .choices = CHOICES("process", "name", "app")},
    .help = "One row for each process (the default), name or app",
    .is_param = true,
};
const Flag flag_sort = {
    .name = "sort",
    .value = {VALUE_CHOICE, "FIELD", CHOICES("pid", "name", "script", "app"),
              METRICS(&process_metrics)},
    .help = "Order the rows by a field, such as cpu_percent (default: GPU use)",
    .is_param = true,
};
const Flag flag_sort_range = {
    .name = "sort",
    .value = {VALUE_CHOICE, "FIELD",
              CHOICES("pid", "name", "script", "app", "start_time", "end_time"),
              METRICS(&account_metrics)},
    .help = "Order the rows by a field, such as energy_j (default: GPU use)",
    .is_param = true,
};
const Flag flag_limit = {
    .name = "limit",
    .letter = 'n',
    .value = {.kind = VALUE_COUNT, .name = "N"},
    .help = "At most N rows; 0 for all",
    .is_param = true,
};
const Flag flag_all = {
    .name = "all",
    .letter = 'a',
    .help = "List idle processes too",
    .is_param = true,
};
const Flag flag_detail = {
    .name = "detail",
    .letter = 'd',
    .help = "Add the detail metrics, GPU states and CPU clusters",
    .is_param = true,
};
const Flag flag_since = {
    .name = "since",
    .value = {.kind = VALUE_TIME, .name = "TIME"},
    .help = "From when: 90s, 1h30m, 02:00, '2027-01-15 08:00' or unplugged (default: all that is "
            "held)",
    .is_param = true,
};
const Flag flag_until = {
    .name = "until",
    .value = {.kind = VALUE_TIME, .name = "TIME"},
    .help = "Up to when, in the same forms (default: now)",
    .is_param = true,
};

bool flags_filter_processes(const Invocation *invocation) {
    return invocation_has(invocation, &flag_pid) || invocation_has(invocation, &flag_name);
}

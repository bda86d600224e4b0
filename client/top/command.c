#include "client/top/command.h"

#include "client/core/flags.h"

const Flag top_flag_by = {
    .name = "by",
    .value = {.kind = VALUE_CHOICE, .name = "GROUP", .choices = CHOICES("process", "app")},
    .help = "One row for each process (the default), or for each app, with its energy",
};
const Flag top_flag_sort = {
    .name = "sort",
    .value = {.kind = VALUE_CHOICE,
              .name = "FIELD",
              .choices = CHOICES("gpu_percent", "gpu_power_w", "cpu_percent", "cpu_power_w",
                                 "memory_bytes", "resident_bytes", "gpu_memory_bytes", "energy_j",
                                 "pid", "name")},
    .help = "Order the rows by a column (default: GPU use, and for apps energy)",
};
const Flag top_flag_span = {
    .name = "span",
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "Open with at least this much time in the charts, such as 1h",
};
const Flag top_flag_interval = {
    .name = "interval",
    .letter = 'i',
    .value = {.kind = VALUE_DURATION, .name = "DURATION"},
    .help = "Refresh at most this often (default: 1s)",
};

const Command command_top = {
    .name = "top",
    .group = GROUP_PRESENT,
    .summary = "Watch charts and processes, and scroll back in time",
    .description = "The left and right arrows move a cursor through the history, and the table "
                   "then shows who was running at that moment. + and - zoom from seconds to the "
                   "week. ? lists every key, and q quits.",
    .flags = FLAGS(&flag_pid, &flag_name, &top_flag_by, &top_flag_sort, &top_flag_span,
                   &top_flag_interval),
    .examples = EXAMPLES({"gpuprocctl top", "What uses the GPU, now and before"},
                         {"gpuprocctl top --by app --span 1h", "Where the battery went"},
                         {"gpuprocctl top --pid 4245 --interval 5s", "One process, at leisure"}),
    .about_present = true,
    .program = "gpuproc-top",
};

#include <strings.h>

#include "client/core/help.h"
#include "client/core/session.h"

static int run(const Invocation *invocation, Session *) {
    if (invocation->argument_count == 0) {
        help_print_overview(invocation->table);
        return EXIT_DONE;
    }
    if (strcasecmp(invocation->arguments[0], "metric-names") == 0) {
        help_print_metrics();
        return EXIT_DONE;
    }
    const Command *parent = nullptr;
    const Command *command = nullptr;
    for (char **name = invocation->arguments; *name; name++) {
        Problem problem;
        parent = command;
        command = command_choose(parent ? parent->subcommands : invocation->table, *name, &problem);
        if (!command)
            return fail(EXIT_USAGE, "%s", problem.text);
    }
    help_print_command(parent, command);
    return EXIT_DONE;
}

const Command command_help = {
    .name = "help",
    .group = GROUP_UPKEEP,
    .summary = "Explain a command, or list the metrics",
    .arguments = {.kind = VALUE_COMMAND,
                  .name = "[COMMAND | metric-names]",
                  .choices = CHOICES("metric-names")},
    .max_arguments = 2,
    .examples = EXAMPLES({"gpuprocctl help summary", "A command's flags, with examples"},
                         {"gpuprocctl help metric-names", "Every metric, and what it means"}),
    .run = run,
};

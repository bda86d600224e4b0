#include "client/core/program.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/help.h"
#include "client/core/session.h"
#include "client/core/sibling.h"
#include "client/show/output.h"

static int hand_over(const Command *command, char **argv) {
    char path[PATH_MAX];
    Problem problem;
    if (!sibling_find(command->program, path, &problem)) {
        if (command->program_needs)
            problem_set(&problem, "%s; building it needs %s", problem.text, command->program_needs);
        return fail(EXIT_FAILED, "%s", problem.text);
    }
    argv[0] = path;
    execv(path, argv);
    return fail(EXIT_FAILED, "cannot run %s: %s", path, strerror(errno));
}

static int refuse_usage(const Invocation *invocation, const Problem *problem) {
    say("%s", problem->text);
    if (!invocation->command || invocation->command_implied)
        fputs("See `gpuprocctl help`.\n", stderr);
    else if (invocation->parent)
        fprintf(stderr, "See `gpuprocctl help %s %s`.\n", invocation->parent->name,
                invocation->command->name);
    else
        fprintf(stderr, "See `gpuprocctl help %s`.\n", invocation->command->name);
    return EXIT_USAGE;
}

static int obey(const Invocation *invocation, char **argv) {
    const Command *command = invocation->command;
    if (invocation_has(invocation, &flag_help)) {
        if (invocation->command_implied && invocation->table[1])
            help_print_overview(invocation->table);
        else
            help_print_command(invocation->parent, command);
        return EXIT_DONE;
    }
    if (invocation_has(invocation, &flag_version)) {
        puts("gpuprocctl " GPUPROC_VERSION);
        return EXIT_DONE;
    }
    if (!command->run)
        return hand_over(command, argv);
    Session session;
    session_init(&session, invocation);
    int status = command->run(invocation, &session);
    session_finish(&session);
    return status;
}

int program_dispatch(const Command *const *table, const Command *implied, int argc, char **argv) {
    Invocation invocation;
    Problem problem;
    int status = invocation_parse(&invocation, table, implied, argc, argv, &problem)
                     ? obey(&invocation, argv)
                     : refuse_usage(&invocation, &problem);
    invocation_finish(&invocation);
    if (!output_flush() && status == EXIT_DONE)
        return EXIT_FAILED;
    return status;
}

int program_main(const Command *command, CommandRun *run, int argc, char **argv) {
    Command own = *command;
    own.run = run;
    return program_dispatch((const Command *const[]){&own, nullptr}, &own, argc, argv);
}

/* make-manual PROGRAM TEMPLATE prints the template, filled in for gpuprocctl or gpuprocd. */
#include <string.h>
#include <time.h>

#include "client/core/flags.h"
#include "client/manual/manual.h"
#include "common/socket_path.h"
#include "common/text.h"

static const struct {
    const char *line;
    void (*print)(const Tree *);
} sections[] = {
    {"@COMMANDS@\n", roff_print_commands}, {"@FLAGS@\n", roff_print_flags},
    {"@METRICS@\n", roff_print_metrics},   {"# @BASH@\n", bash_print_table},
    {"# @FISH@\n", fish_print_table},      {"# @ZSH@\n", zsh_print_table},
};

static void add_nodes(Tree *tree, const char *above, const Command *command,
                      const Flag *const *shared) {
    Node node = {.command = command};
    snprintf(node.path, sizeof node.path, "%.90s%s%.30s", above, *above ? " " : "", command->name);
    for (const Flag *const *flag = command->flags; flag && *flag; flag++)
        *ARRAY_PUSH(&node.flags) = *flag;
    for (const Flag *const *flag = shared; *flag; flag++)
        *ARRAY_PUSH(&node.flags) = *flag;
    *ARRAY_PUSH(tree) = node;
    for (const Command *const *sub = command->subcommands; sub && *sub; sub++)
        add_nodes(tree, node.path, *sub, shared);
}

static void print_date() {
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t now = fixed ? (time_t)strtoll(fixed, nullptr, 10) : time(nullptr);
    char date[16];
    strftime(date, sizeof date, "%Y-%m-%d", gmtime(&now));
    fputs(date, stdout);
}

static void print_line(const Tree *tree, const char *line) {
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (text_skip(&line, sections[i].line))
            sections[i].print(tree);
    while (*line) {
        if (text_skip(&line, "@PROGRAM@"))
            fputs(tree->items[0].path, stdout);
        else if (text_skip(&line, "@VERSION@"))
            fputs(GPUPROC_VERSION, stdout);
        else if (text_skip(&line, "@SOCKET_FOLDER@"))
            fputs(SOCKET_FOLDER_IN_HOME, stdout);
        else if (text_skip(&line, "@DATE@"))
            print_date();
        else
            putchar(*line++);
    }
}

int main(int argc, char **argv) {
    FILE *template = argc == 3 ? fopen(argv[2], "r") : nullptr;
    if (!template) {
        fputs("usage: make-manual gpuprocctl|gpuprocd TEMPLATE\n", stderr);
        return 2;
    }
    bool is_daemon = strcmp(argv[1], "gpuprocd") == 0;
    const Flag **daemon_flags = daemon_flags_create();
    Command program = {.name = argv[1], .subcommands = is_daemon ? nullptr : commands};
    Tree tree = {};
    add_nodes(&tree, "", &program, is_daemon ? daemon_flags : global_flags);

    char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, template) > 0;)
        print_line(&tree, line);

    free(line);
    fclose(template);
    for (size_t i = 0; i < tree.count; i++)
        ARRAY_FREE(&tree.items[i].flags);
    ARRAY_FREE(&tree);
    free(daemon_flags);
    return fflush(stdout) == 0 && !ferror(stdout) ? 0 : 1;
}

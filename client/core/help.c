#include "client/core/help.h"

#include <string.h>

#include "client/core/flags.h"
#include "client/show/terminal.h"

constexpr int COMMAND_COLUMN = 15;
constexpr int FLAG_COLUMN = 24;
constexpr int METRIC_COLUMN = 30;

/* Help is for people even in a pipe, which may lead to a pager. */
static Terminal help_terminal() {
    Terminal terminal = terminal_of(stdout);
    if (!terminal.columns)
        terminal.columns = 80;
    return terminal;
}

static void print_title(const Terminal *terminal, const char *title) {
    putchar('\n');
    terminal_print(terminal, STYLE_BOLD, title);
    putchar('\n');
}

static void print_entry(const Terminal *terminal, int column, const char *term, const char *text) {
    int width = printf("  %s", term);
    if (width < column)
        printf("%*s", column - width, "");
    else
        printf("\n%*s", column, "");
    terminal_wrap(terminal, STYLE_PLAIN, column, text);
}

static void print_flags(const Terminal *terminal, const char *title, const Flag *const *flags) {
    print_title(terminal, title);
    for (; *flags; flags++) {
        const Flag *flag = *flags;
        char letter[] = {'-', flag->letter, ',', '\0'};
        char term[64];
        snprintf(term, sizeof term, "%3s --%s%s%s", flag->letter ? letter : "", flag->name,
                 flag->value.name ? " " : "", flag->value.name ? flag->value.name : "");
        print_entry(terminal, FLAG_COLUMN, term, flag->help);
    }
}

static void print_examples(const Terminal *terminal, const Example *examples) {
    for (; examples && examples->line; examples++) {
        printf("  %s\n      ", examples->line);
        terminal_wrap(terminal, STYLE_DIM, 6, examples->meaning);
    }
}

void help_print_overview(const Command *const *table) {
    Terminal terminal = help_terminal();
    puts("gpuprocctl shows what uses a Mac's GPU, CPU and power, now and in the past.\n\n"
         "Usage: gpuprocctl [COMMAND] [FLAGS]\n"
         "With no command: top on a terminal, snapshot in a pipe.");
    for (CommandGroup group = 0; group < GROUP_COUNT; group++) {
        int listed = 0;
        for (const Command *const *command = table; *command; command++) {
            if ((*command)->group != group)
                continue;
            if (listed++ == 0)
                print_title(&terminal, command_group_title(group));
            print_entry(&terminal, COMMAND_COLUMN, (*command)->name, (*command)->summary);
        }
    }
    print_flags(&terminal, "Flags of every command", global_flags);
    puts("\n`gpuprocctl help COMMAND` gives a command's flags, with examples.\n"
         "Exit status: 0 done, 1 failed, 2 usage, 3 no daemon, 4 timeout or over budget.");
}

void help_print_command(const Command *parent, const Command *command) {
    Terminal terminal = help_terminal();
    const char *arguments = command->subcommands ? "COMMAND" : command->arguments.name;
    printf("%s.\n\nUsage: gpuprocctl %s%s%s [FLAGS]%s%s\n", command->summary,
           parent ? parent->name : "", parent ? " " : "", command->name, arguments ? " " : "",
           arguments ? arguments : "");
    if (command->description) {
        char *paragraphs = alloc_string(command->description);
        char *rest;
        for (char *text = strtok_r(paragraphs, "\n", &rest); text;
             text = strtok_r(nullptr, "\n", &rest)) {
            putchar('\n');
            terminal_wrap(&terminal, STYLE_PLAIN, 0, text);
        }
        free(paragraphs);
    }
    if (command->subcommands)
        print_title(&terminal, "Commands");
    for (const Command *const *sub = command->subcommands; sub && *sub; sub++)
        print_entry(&terminal, COMMAND_COLUMN, (*sub)->name, (*sub)->summary);
    if (command->flags)
        print_flags(&terminal, "Flags", command->flags);
    print_flags(&terminal, "Flags of every command", global_flags);
    if (command->examples || command->subcommands)
        print_title(&terminal, "Examples");
    print_examples(&terminal, command->examples);
    for (const Command *const *sub = command->subcommands; !command->examples && sub && *sub; sub++)
        print_examples(&terminal, (*sub)->examples);
}

void help_print_metrics() {
    static const struct {
        const MetricTable *table;
        const char *title;
    } sections[] = {
        {&system_metrics, "The machine (get, history, wait)"},
        {&process_metrics, "A process, now (snapshot --sort, get --pid)"},
        {&account_metrics, "A process, over a range (summary --sort)"},
        {&lifetime_metrics, "A process, since it started (process)"},
    };
    Terminal terminal = help_terminal();
    puts("Each metric's name ends in its unit.");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        print_title(&terminal, sections[i].title);
        const MetricTable *table = sections[i].table;
        for (int row = 0; row < table->count; row++)
            print_entry(&terminal, METRIC_COLUMN, table->metrics[row].name,
                        table->metrics[row].help);
    }
}

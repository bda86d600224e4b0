/* The generated parts of the manual pages, in man(7). */
#include <string.h>

#include "client/manual/manual.h"

/* With its escapes, a line of the source should stay under 80 bytes. */
constexpr int WRAP_BYTES = 56;

/* Prints one UTF-8 character, and returns its length. */
static int print_character(const char *text) {
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['"'] = "\\(dq", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    unsigned first = (unsigned char)*text;
    if (first < 0x80) {
        fputs(escapes[first] ? escapes[first] : (char[]){*text, '\0'}, stdout);
        return 1;
    }
    int length = first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2;
    unsigned code = first & (0x7FU >> length);
    for (int i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)text[i] & 0x3FU);
    printf("\\[u%04X]", code);
    return length;
}

static void print_escaped(const char *text) {
    while (*text)
        text += print_character(text);
}

/* `paragraph` is the request that a "\n" stands for. */
static void print_text(const char *text, const char *paragraph) {
    for (size_t column = 0; *(text += strspn(text, " "));) {
        size_t length = strcspn(text, " \n");
        if (length == 0) {
            printf("\n%s\n", paragraph);
            text += strspn(text, "\n");
            column = 0;
            continue;
        }
        if (column > 0 && column + length > WRAP_BYTES) {
            putchar('\n');
            column = 0;
        }
        fputs(column > 0 ? " " : *text == '.' ? "\\&" : "", stdout);
        column += length + 1;
        for (const char *end = text + length; text < end;)
            text += print_character(text);
    }
    putchar('\n');
}

static void print_styled(char font, const char *before, const char *text) {
    printf("\\f%c", font);
    print_escaped(before);
    print_escaped(text);
    fputs("\\fR", stdout);
}

static void print_flag(const Flag *flag) {
    puts(".TP");
    if (flag->letter) {
        print_styled('B', "-", (char[]){flag->letter, '\0'});
        fputs(", ", stdout);
    }
    print_styled('B', "--", flag->name);
    if (flag->value.name) {
        putchar(' ');
        print_styled('I', "", flag->value.name);
    }
    putchar('\n');
    print_text(flag->help, ".IP");
}

void roff_print_flags(const Tree *tree) {
    const Node *program = &tree->items[0];
    for (size_t i = 0; i < program->flags.count; i++)
        print_flag(program->flags.items[i]);
}

static void print_command(const Node *node) {
    const Command *command = node->command;
    const char *arguments = command->subcommands ? "COMMAND" : command->arguments.name;
    fputs(".SS \"", stdout);
    print_escaped(strchr(node->path, ' ') + 1);
    if (arguments) {
        putchar(' ');
        print_styled('I', "", arguments);
    }
    puts("\"");
    char summary[256];
    snprintf(summary, sizeof summary, "%s.", command->summary);
    print_text(summary, ".PP");
    if (command->description) {
        puts(".PP");
        print_text(command->description, ".PP");
    }
    for (const Flag *const *flag = command->flags; flag && *flag; flag++)
        print_flag(*flag);
    for (const Example *example = command->examples; example && example->line; example++) {
        puts(".PP");
        snprintf(summary, sizeof summary, "%s:", example->meaning);
        print_text(summary, ".PP");
        fputs(".RS 4\n.nf\n\\&", stdout);
        print_escaped(example->line);
        puts("\n.fi\n.RE");
    }
}

void roff_print_commands(const Tree *tree) {
    const Command *const *table = tree->items[0].command->subcommands;
    for (CommandGroup group = 0; group < GROUP_COUNT; group++) {
        bool has_title = false, in_group = false;
        for (size_t i = 1; i < tree->count; i++) {
            const Command *command = tree->items[i].command;
            if (command_find(table, command->name) == command) /* else as its parent */
                in_group = command->group == group;
            if (!in_group)
                continue;
            if (!has_title)
                printf(".SH \"COMMANDS: %s\"\n", command_group_title(group));
            has_title = true;
            print_command(&tree->items[i]);
        }
    }
}

void roff_print_metrics(const Tree *) {
    for (const MetricTable *const *table =
             METRICS(&system_metrics, &process_metrics, &account_metrics, &lifetime_metrics);
         *table; table++) {
        printf(".SS \"%s\"\n", (*table)->name);
        for (int i = 0; i < (*table)->count; i++) {
            printf(".TP\n.B %s\n", (*table)->metrics[i].name);
            print_text((*table)->metrics[i].help, ".IP");
        }
    }
}

/* The generated parts of the completions. Each template knows the same kinds of offer: `nothing`,
 * `file`, `program`, `pids`, and `words` or `list` followed by the words. */
#include <string.h>

#include "client/manual/manual.h"

static const char *offer_kind(const Value *value) {
    if (value->kind == VALUE_FILE)
        return "file";
    if (value->kind == VALUE_PROGRAM)
        return "program";
    if (value->kind == VALUE_PIDS)
        return "pids";
    if (value->kind == VALUE_COMMAND || value_word(value, 0))
        return value->kind == VALUE_LIST ? "list" : "words";
    return "nothing";
}

static bool is_repeat(const Value *value, int index) {
    for (int i = 0; i < index; i++)
        if (strcmp(value_word(value, i), value_word(value, index)) == 0)
            return true;
    return false;
}

static void print_names(const Command *const *list) {
    for (; list && *list; list++)
        printf(" %s", (*list)->name);
}

static void print_offer(const Tree *tree, const Value *value) {
    fputs(offer_kind(value), stdout);
    if (value->kind == VALUE_COMMAND)
        print_names(tree->items[0].command->subcommands);
    for (int i = 0; value_word(value, i); i++)
        if (!is_repeat(value, i))
            printf(" %s", value_word(value, i));
}

/* For use between single quotes. A backslash goes before each of `special`. */
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text))
            putchar('\\');
        if (*text == '\'' && !strchr(special, '\''))
            fputs("'\\''", stdout);
        else
            putchar(*text);
    }
}

static void print_spellings(const Flag *flag, const char *before, const char *between) {
    if (flag->letter)
        printf("%s-%c%s", before, flag->letter, between);
    printf("%s--%s", before, flag->name);
}

void bash_print_table(const Tree *tree) {
    for (const Node *node = tree->items; node < tree->items + tree->count; node++) {
        printf("    '%s')\n        names='", node->path);
        print_names(node->command->subcommands);
        fputs("'\n        flags='", stdout);
        for (size_t i = 0; i < node->flags.count; i++)
            printf(" --%s", node->flags.items[i]->name);
        fputs("'\n        arguments='", stdout);
        print_offer(tree, &node->command->arguments);
        puts("'\n        case $2 in");
        for (size_t i = 0; i < node->flags.count; i++) {
            if (node->flags.items[i]->value.kind == VALUE_NONE)
                continue;
            fputs("        ", stdout);
            print_spellings(node->flags.items[i], "", " | ");
            fputs(") value='", stdout);
            print_offer(tree, &node->flags.items[i]->value);
            puts("' ;;");
        }
        puts("        esac\n        ;;");
    }
}

static void print_fish_rule(const Tree *tree, const Node *node, const char *condition) {
    const char *program = tree->items[0].path;
    printf("complete -c %s -n '__%s_at \"%s\"%s'", program, program, node->path, condition);
}

static void print_fish_offer(const Tree *tree, const Value *value) {
    printf(" -a '(__%s_offer ", tree->items[0].path);
    print_offer(tree, value);
    fputs(")'", stdout);
}

static void print_fish_help(const char *help) {
    fputs(" -d '", stdout);
    print_quoted(help, "\\'");
    puts("'");
}

static void print_fish_flag(const Tree *tree, const Node *node, const Flag *flag) {
    if (flag->value.kind != VALUE_NONE) {
        char before[sizeof node->path + 4];
        snprintf(before, sizeof before, " '%s ", node->path);
        printf("set -a __%s_valued", tree->items[0].path);
        print_spellings(flag, before, "'");
        puts("'");
    }
    print_fish_rule(tree, node, " flags");
    printf(" -l %s", flag->name);
    if (flag->letter)
        printf(" -s %c", flag->letter);
    if (flag->value.kind != VALUE_NONE) {
        fputs(" -x", stdout);
        print_fish_offer(tree, &flag->value);
    }
    print_fish_help(flag->help);
}

void fish_print_table(const Tree *tree) {
    const char *program = tree->items[0].path;
    for (const Node *node = tree->items; node < tree->items + tree->count; node++) {
        const Command *command = node->command;
        printf("\nset -a __%s_paths '%s'\n", program, node->path);
        if (command->arguments.kind == VALUE_PROGRAM)
            printf("set -a __%s_runners '%s'\n", program, node->path);
        for (const Command *const *sub = command->subcommands; sub && *sub; sub++) {
            print_fish_rule(tree, node, "");
            printf(" -a %s", (*sub)->name);
            print_fish_help((*sub)->summary);
        }
        if (command->arguments.kind != VALUE_NONE) {
            print_fish_rule(tree, node, "");
            print_fish_offer(tree, &command->arguments);
            putchar('\n');
        }
        for (size_t i = 0; i < node->flags.count; i++)
            print_fish_flag(tree, node, node->flags.items[i]);
    }
}

/* The ":message:action" that ends a specification for _arguments. */
static void print_zsh_value(const Tree *tree, const Value *value) {
    putchar(':');
    print_quoted(value->name ? value->name : " ", "\\:");
    printf(": _%s_offer ", tree->items[0].path);
    print_offer(tree, value);
}

static void print_zsh_flag(const Tree *tree, const Flag *flag) {
    bool has_value = flag->value.kind != VALUE_NONE;
    fputs(has_value ? "      '*'" : "      ", stdout);
    if (flag->letter)
        printf("{-%c%s,--%s%s}", flag->letter, has_value ? "+" : "", flag->name,
               has_value ? "=" : "");
    else
        printf("--%s%s", flag->name, has_value ? "=" : "");
    fputs("'[", stdout);
    print_quoted(flag->help, "\\[]");
    putchar(']');
    if (has_value)
        print_zsh_value(tree, &flag->value);
    puts("'");
}

void zsh_print_table(const Tree *tree) {
    for (const Node *node = tree->items; node < tree->items + tree->count; node++) {
        const Command *command = node->command;
        printf("  '%s')\n    specs=(\n", node->path);
        for (size_t i = 0; i < node->flags.count; i++)
            print_zsh_flag(tree, node->flags.items[i]);
        if (command->arguments.kind == VALUE_PROGRAM) {
            puts("      '(-)1:command: _command_names -e' '(-)*::arguments: _normal'");
        } else if (command->arguments.kind != VALUE_NONE) {
            fputs("      '*", stdout);
            print_zsh_value(tree, &command->arguments);
            puts("'");
        }
        puts("    )\n    names=(");
        for (const Command *const *sub = command->subcommands; sub && *sub; sub++) {
            printf("      '%s:", (*sub)->name);
            print_quoted((*sub)->summary, "\\");
            puts("'");
        }
        puts("    ) ;;");
    }
}

#include "client/show/facts.h"

#include <stdarg.h>
#include <string.h>

constexpr int GAP = 3;

static void print_label(const Terminal *terminal, const char *label) {
    int padding = FACTS_INDENT - terminal_text_width(label);
    terminal_print(terminal, STYLE_BOLD, label);
    fprintf(terminal->out, "%*s", padding > 0 ? padding : 1, "");
}

void facts_add(Facts *facts, const char *format, ...) {
    const Terminal *terminal = facts->terminal;
    char phrase[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    int width = terminal_text_width(phrase);
    if (terminal->columns && facts->column + GAP + width > terminal->columns)
        facts_end(facts);
    if (facts->column == 0) {
        print_label(terminal, facts->label);
        facts->label = "";
        facts->column = FACTS_INDENT;
    } else {
        facts->column += fprintf(terminal->out, "%*s", GAP, "");
    }
    terminal_print(terminal, STYLE_PLAIN, phrase);
    facts->column += width;
}

void facts_add_known(Facts *facts, const char *before, Formatted value, const char *after) {
    if (strcmp(value.text, "-") != 0)
        facts_add(facts, "%s%s%s", before, value.text, after);
}

void facts_end(Facts *facts) {
    if (facts->column > 0)
        fputc('\n', facts->terminal->out);
    facts->column = 0;
}

void facts_print(const Terminal *terminal, const char *label, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_label(terminal, label);
    terminal_wrap(terminal, STYLE_PLAIN, FACTS_INDENT, text);
}

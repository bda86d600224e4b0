/* Where text for people goes, and how anybody's text stays mere text there. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "common/alloc.h"

typedef struct {
    FILE *out;
    bool is_terminal;
    bool utf8;   /* the locale's encoding, so lines and symbols can be drawn */
    bool styled; /* a terminal, not dumb, and without NO_COLOR */
    int columns; /* $COLUMNS or the terminal's; 0, for no limit, in a pipe */
    int lines;   /* the terminal's; 0 in a pipe */
} Terminal;

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARNING, STYLE_ACCENT } Style;

/* This loads the locale's LC_CTYPE, so keep it off the way to a bare value. */
Terminal terminal_of(FILE *out);

/* A copy to free, with "?" for each control character, line break, bidi override and bad byte. On a
 * terminal without UTF-8, also for all that is not ASCII. */
char *terminal_safe_text(const Terminal *terminal, const char *text);
/* Of safe text, in columns. */
int terminal_text_width(const char *text);
/* As terminal_safe_text, and cut to `columns` with an ellipsis if it is wider. */
char *terminal_fit_text(const Terminal *terminal, const char *text, int columns);

/* These make their text safe. */
void terminal_print(const Terminal *terminal, Style style, const char *text);
/* Prints a paragraph and a newline. The cursor is at column `indent`, where later lines start.
 * In a pipe it stays on one line. */
void terminal_wrap(const Terminal *terminal, Style style, int indent, const char *text);
/* A paragraph from the left edge. */
[[gnu::format(printf, 3, 4)]]
void terminal_line(const Terminal *terminal, Style style, const char *format, ...);

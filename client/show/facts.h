/* A labelled line of short phrases, which wraps between them:
 *
 *     GPU      91.2%   31.5 W   1398 MHz   61.5 C
 */
#pragma once

#include "client/show/format.h"
#include "client/show/terminal.h"

/* Nothing is printed, not even the label, until a phrase is added. */
typedef struct {
    const Terminal *terminal;
    const char *label; /* "" goes on under the line before */
    int column;
} Facts;

constexpr int FACTS_INDENT = 10;

[[gnu::format(printf, 2, 3)]]
void facts_add(Facts *facts, const char *format, ...);
/* Adds `value` between two texts, unless it is a dash. */
void facts_add_known(Facts *facts, const char *before, Formatted value, const char *after);
void facts_end(Facts *facts);

/* A labelled sentence, which wraps between words. */
[[gnu::format(printf, 3, 4)]]
void facts_print(const Terminal *terminal, const char *label, const char *format, ...);

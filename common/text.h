/* Names that come from outside. */
#pragma once

#include <stddef.h>

/* Copies as valid UTF-8, cut at a character. The kernel cuts names by bytes, so an unfinished last
 * character is dropped; any other bad byte becomes U+FFFD. Reads at most `from_bytes`. */
void text_copy(char *to, size_t to_bytes, const char *from, size_t from_bytes);

/* Whether `part` occurs in `text`, whatever the letter case. */
bool text_contains(const char *text, const char *part);

/* Copies a typed value in lower case, with no blanks at its ends and one plain space for each run
 * of them within. Fails if it does not fit. */
bool text_tidy(char *to, size_t to_bytes, const char *typed);

/* Moves `*cursor` past `prefix`, if the text there starts with it. */
bool text_skip(const char **cursor, const char *prefix);

/* Finds the candidate that `typed` most likely meant. Start from {.typed = word}, offer each
 * candidate, then read `best`, which stays nullptr if none was close. */
typedef struct {
    const char *typed;
    const char *best;
    size_t best_distance;
} Suggestion;

void text_suggest(Suggestion *suggestion, const char *candidate);

#include "common/text.h"

#include <stdint.h>
#include <string.h>

#include "common/alloc.h"

constexpr int BAD_BYTE = -1;
constexpr int UNFINISHED = -2;
constexpr int REPLACEMENT = 0xFFFD;
constexpr int MAX_SUGGESTED_BYTES = 64;

/* Decodes one character of at most `available` bytes, and tells how many it took. */
static int32_t decode(const char *text, size_t available, size_t *length) {
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned char lead = bytes[0];
    *length = 1;
    if (lead < 0x80)
        return lead;
    if (lead < 0xC2 || lead > 0xF4)
        return BAD_BYTE;
    size_t needed = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    unsigned char low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned char high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    int32_t code = lead & (0x7F >> needed);
    for (size_t i = 1; i < needed; i++, low = 0x80, high = 0xBF) {
        if (i == available)
            return UNFINISHED;
        if (bytes[i] < low || bytes[i] > high)
            return BAD_BYTE;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    *length = needed;
    return code;
}

void text_copy(char *to, size_t to_bytes, const char *from, size_t from_bytes) {
    if (!to_bytes)
        return;
    /* No character shrinks, so nothing further on can fit. */
    size_t left = strnlen(from, from_bytes < to_bytes + 3 ? from_bytes : to_bytes + 3);
    size_t used = 0;
    while (left) {
        size_t length;
        int32_t code = decode(from, left, &length);
        size_t written = code == BAD_BYTE ? 3 : length;
        if (code == UNFINISHED || used + written >= to_bytes)
            break;
        memmove(to + used, code == BAD_BYTE ? "\xEF\xBF\xBD" : from, written);
        used += written;
        from += length;
        left -= length;
    }
    to[used] = '\0';
}

/* towlower would do, but it follows the locale, and launchd gives the daemon none. */
static int32_t lower_case(int32_t code) {
    /* Where `shift` is 1, capitals and small letters alternate. */
    static const struct {
        int32_t first, last, shift;
    } CAPITALS[] = {
        {'A', 'Z', 32},
        {0xC0, 0xD6, 32},
        {0xD8, 0xDE, 32},
        {0x100, 0x12E, 1},
        {0x130, 0x130, 'i' - 0x130},
        {0x132, 0x136, 1},
        {0x139, 0x147, 1},
        {0x14A, 0x176, 1},
        {0x178, 0x178, 0xFF - 0x178},
        {0x179, 0x17D, 1},
        {0x218, 0x21A, 1},
        {0x386, 0x386, 38},
        {0x388, 0x38A, 37},
        {0x38C, 0x38C, 64},
        {0x38E, 0x38F, 63},
        {0x391, 0x3AB, 32},
        {0x3C2, 0x3C2, 1},
        {0x400, 0x40F, 80},
        {0x410, 0x42F, 32},
        {0x490, 0x4BE, 1},
        {0x1E00, 0x1E94, 1},
        {0x1EA0, 0x1EFE, 1},
    };
    for (size_t i = 0; i < COUNT_OF(CAPITALS) && code >= CAPITALS[i].first; i++)
        if (code <= CAPITALS[i].last)
            return CAPITALS[i].shift == 1 && (code - CAPITALS[i].first) % 2
                       ? code
                       : code + CAPITALS[i].shift;
    return code;
}

/* File names on a Mac often hold "é" as "e" and an accent, while a keyboard gives one character.
 * Returns that character, or 0. */
static int32_t compose(int32_t letter, int32_t accent) {
    /* For U+00E0 to U+00FF: the letter, and the accent's offset from U+0300. */
    static const char LETTERS[] = "aaaaaa-ceeeeiiii-nooooo--uuuuy-y";
    static const unsigned char ACCENTS[] = {0, 1, 2, 3, 8, 10, 0, 39, 0, 1, 2, 8, 0, 1, 2, 8,
                                            0, 3, 0, 1, 2, 3,  8, 0,  0, 0, 1, 2, 8, 1, 0, 8};
    for (size_t i = 0; letter != '-' && i < COUNT_OF(ACCENTS); i++)
        if (LETTERS[i] == letter && ACCENTS[i] == accent - 0x300)
            return 0xE0 + (int32_t)i;
    return 0;
}

/* The next character of a string that is not at its end. */
static int32_t take_character(const char **cursor) {
    size_t length;
    int32_t code = decode(*cursor, SIZE_MAX, &length);
    *cursor += length;
    return code < 0 ? REPLACEMENT : code;
}

static int32_t take_folded(const char **cursor) {
    int32_t code = lower_case(take_character(cursor));
    if (**cursor != '\xCC')
        return code;
    const char *after_accent = *cursor;
    int32_t composed = compose(code, take_character(&after_accent));
    if (composed)
        *cursor = after_accent;
    return composed ? composed : code;
}

static bool starts_with_folded(const char *text, const char *part) {
    while (*part)
        if (!*text || take_folded(&text) != take_folded(&part))
            return false;
    return true;
}

bool text_contains(const char *text, const char *part) {
    while (!starts_with_folded(text, part)) {
        if (!*text)
            return false;
        take_character(&text);
    }
    return true;
}

/* With the no-break spaces that macOS puts in formatted times, and the byte order mark. */
static bool is_blank(int32_t code) {
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 ||
           (code >= 0x2000 && code <= 0x200B) || code == 0x202F || code == 0x3000 || code == 0xFEFF;
}

bool text_tidy(char *to, size_t to_bytes, const char *typed) {
    size_t used = 0;
    bool after_blank = false;
    while (*typed) {
        const char *start = typed;
        int32_t code = take_character(&typed);
        if (is_blank(code)) {
            after_blank = used > 0;
            continue;
        }
        size_t length = (size_t)(typed - start);
        if (used + after_blank + length >= to_bytes)
            return false;
        if (after_blank)
            to[used++] = ' ';
        after_blank = false;
        memcpy(to + used, start, length);
        if (code < 0x80)
            to[used] = (char)lower_case(code);
        used += length;
    }
    to[used] = '\0';
    return true;
}

bool text_skip(const char **cursor, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(*cursor, prefix, length) != 0)
        return false;
    *cursor += length;
    return true;
}

static bool spell_plainly(char to[MAX_SUGGESTED_BYTES], const char *word) {
    if (!text_tidy(to, MAX_SUGGESTED_BYTES, word))
        return false;
    for (char *mark = strpbrk(to, "-. "); mark; mark = strpbrk(mark, "-. "))
        *mark = '_';
    return *to != '\0';
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Fills `edits[n]` with the insertions, deletions, changes and swaps that turn `typed` into the
 * first n bytes of `word`. */
static void count_edits(const char *typed, const char *word, size_t edits[MAX_SUGGESTED_BYTES]) {
    size_t rows[3][MAX_SUGGESTED_BYTES] = {{}};
    size_t typed_length = strlen(typed), word_length = strlen(word);
    for (size_t i = 0; i <= typed_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= word_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + (typed[i - 1] != word[j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == word[j - 2] && typed[i - 2] == word[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    memcpy(edits, rows[typed_length % 3], sizeof rows[0]);
}

/* What each adds to the distance of a candidate. */
constexpr size_t PER_EDIT = 8;
constexpr size_t PER_MISSING_PART = 2;
constexpr size_t UNFINISHED_WORD = 10;

void text_suggest(Suggestion *suggestion, const char *candidate) {
    char typed[MAX_SUGGESTED_BYTES], word[MAX_SUGGESTED_BYTES];
    if (!spell_plainly(typed, suggestion->typed) || !spell_plainly(word, candidate))
        return;
    size_t edits[MAX_SUGGESTED_BYTES];
    count_edits(typed, word, edits);

    size_t typed_length = strlen(typed);
    size_t allowed = typed_length < 2 ? 0 : typed_length < 6 ? 1 : typed_length < 12 ? 2 : 3;
    size_t distance = typed_length >= 3 && strstr(word, typed) ? UNFINISHED_WORD : SIZE_MAX;
    /* Trailing parts may be left off, as the unit is in "gpu_power". */
    size_t missing_parts = 0;
    for (size_t end = strlen(word); end > 0; end--) {
        if (word[end] && word[end] != '_')
            continue;
        if (edits[end] <= allowed)
            distance = least(distance, edits[end] * PER_EDIT + missing_parts * PER_MISSING_PART);
        missing_parts++;
    }
    if (distance != SIZE_MAX && (!suggestion->best || distance < suggestion->best_distance)) {
        suggestion->best = candidate;
        suggestion->best_distance = distance;
    }
}

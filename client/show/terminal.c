#include "client/show/terminal.h"

#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "common/buffer.h"

constexpr int USUAL_COLUMNS = 80;
constexpr int USUAL_LINES = 24;
constexpr int WIDEST_PARAGRAPH = 100;
constexpr int MOST_COLUMNS = 1000;

constexpr uint32_t BAD_CHARACTER = UINT32_MAX;

Terminal terminal_of(FILE *out) {
    Terminal terminal = {.out = out, .is_terminal = isatty(fileno(out)) == 1};
    terminal.utf8 = setlocale(LC_CTYPE, "") && strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    if (!terminal.is_terminal)
        return terminal;
    const char *kind = getenv("TERM");
    const char *no_color = getenv("NO_COLOR");
    terminal.styled = kind && strcmp(kind, "dumb") != 0 && !(no_color && *no_color);
    struct winsize size = {};
    ioctl(fileno(out), TIOCGWINSZ, &size);
    terminal.columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
    terminal.lines = size.ws_row ? size.ws_row : USUAL_LINES;
    const char *columns = getenv("COLUMNS");
    long wanted = columns ? strtol(columns, nullptr, 10) : 0;
    if (wanted > 0 && wanted <= MOST_COLUMNS)
        terminal.columns = (int)wanted;
    return terminal;
}

/* Takes one character of UTF-8, whatever the locale, or one bad byte. */
static uint32_t take_character(const char **text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return BAD_CHARACTER;
    int more = bytes[0] >= 0xF0 ? 3 : bytes[0] >= 0xE0 ? 2 : 1;
    uint32_t character = bytes[0] & (0x3FU >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return BAD_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3FU);
    }
    if (character < least[more] || character > 0x10FFFF || (character & ~0x7FFU) == 0xD800)
        return BAD_CHARACTER;
    *text += more;
    return character;
}

static bool is_harmless(uint32_t character) {
    static const uint32_t harmful[][2] = {
        {0x00, 0x1F},     {0x7F, 0x9F},                       /* controls */
        {0x2028, 0x2029},                                     /* line breaks */
        {0x061C, 0x061C}, {0x200E, 0x200F}, {0x202A, 0x202E}, /* direction */
        {0x2066, 0x2069},
    };
    for (size_t i = 0; i < COUNT_OF(harmful); i++)
        if (character >= harmful[i][0] && character <= harmful[i][1])
            return false;
    return character != BAD_CHARACTER;
}

static int character_width(uint32_t character) {
    int width = character < 0x80 || character == BAD_CHARACTER ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

char *terminal_safe_text(const Terminal *terminal, const char *text) {
    bool ascii_only = terminal->is_terminal && !terminal->utf8;
    Buffer safe = {};
    while (*text) {
        const char *start = text;
        uint32_t character = take_character(&text);
        if (is_harmless(character) && !(ascii_only && character >= 0x80))
            buffer_append(&safe, start, (size_t)(text - start));
        else
            buffer_append_text(&safe, "?");
    }
    buffer_append(&safe, "", 1);
    return safe.items;
}

int terminal_text_width(const char *text) {
    int width = 0;
    while (*text)
        width += character_width(take_character(&text));
    return width;
}

/* How many bytes of `text` fit in `columns`. */
static size_t bytes_that_fit(const char *text, int columns) {
    const char *end = text;
    for (const char *next = text; *next; end = next) {
        columns -= character_width(take_character(&next));
        if (columns < 0)
            break;
    }
    return (size_t)(end - text);
}

char *terminal_fit_text(const Terminal *terminal, const char *text, int columns) {
    char *safe = terminal_safe_text(terminal, text);
    if (terminal_text_width(safe) <= columns)
        return safe;
    Buffer cut = {};
    if (columns > 0) {
        buffer_append(&cut, safe, bytes_that_fit(safe, columns - 1));
        buffer_append_text(&cut, terminal->utf8 ? "…" : "~");
    }
    buffer_append(&cut, "", 1);
    free(safe);
    return cut.items;
}

void terminal_print(const Terminal *terminal, Style style, const char *text) {
    /* The terminal's own colours, which suit its background. */
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",     [STYLE_DIM] = "2",     [STYLE_GOOD] = "32",
        [STYLE_WARNING] = "33", [STYLE_ACCENT] = "36",
    };
    char *safe = terminal_safe_text(terminal, text);
    if (terminal->styled && style != STYLE_PLAIN && *safe)
        fprintf(terminal->out, "\033[%sm%s\033[0m", codes[style], safe);
    else
        fputs(safe, terminal->out);
    free(safe);
}

void terminal_wrap(const Terminal *terminal, Style style, int indent, const char *text) {
    int columns = terminal->columns < WIDEST_PARAGRAPH ? terminal->columns : WIDEST_PARAGRAPH;
    int room = columns ? columns - indent : INT_MAX;
    char *safe = terminal_safe_text(terminal, text);
    for (char *line = safe;;) {
        char *end = line + bytes_that_fit(line, room);
        while (end > line && *end && *end != ' ')
            end--;
        if (end == line) /* A word longer than the line stays whole: it may be a path to copy. */
            end += strcspn(line, " ");
        bool is_last = !*end;
        *end = '\0';
        terminal_print(terminal, style, line);
        fputc('\n', terminal->out);
        if (is_last)
            break;
        fprintf(terminal->out, "%*s", indent, "");
        line = end + 1;
    }
    free(safe);
}

void terminal_line(const Terminal *terminal, Style style, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    terminal_wrap(terminal, style, 0, text);
}

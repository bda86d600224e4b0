#include "daemon/recording/lines.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "daemon/recording/recording.h"

constexpr int CHUNK_BYTES = 16 * 1024;

static bool read_more(Lines *lines, Problem *problem) {
    Buffer *held = &lines->held;
    ARRAY_REMOVE(held, 0, lines->consumed);
    lines->consumed = 0;
    ARRAY_RESERVE(held, held->count + CHUNK_BYTES);
    ssize_t got;
    do
        got = read(lines->descriptor, held->items + held->count, CHUNK_BYTES);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        return problem_set(problem, "%s", strerror(errno));
    held->count += (size_t)got;
    lines->at_end = got == 0;
    return true;
}

/* With its newline, if it has one. */
static bool next_raw(Lines *lines, Line *line, Problem *problem) {
    for (size_t searched = 0;;) {
        size_t bytes = lines->held.count - lines->consumed;
        const char *start = bytes ? lines->held.items + lines->consumed : "";
        const char *newline =
            bytes > searched ? memchr(start + searched, '\n', bytes - searched) : nullptr;
        if (newline)
            bytes = (size_t)(newline - start) + 1;
        if (bytes > RECORDING_MAX_LINE_BYTES)
            return problem_set(problem, "the line is longer than %d MiB",
                               RECORDING_MAX_LINE_BYTES >> 20);
        if (newline || lines->at_end) {
            *line = (Line){start, bytes};
            lines->consumed += bytes;
            return true;
        }
        searched = bytes;
        if (!read_more(lines, problem))
            return false;
    }
}

/* A crash can leave the end of a file filled with NULs. */
static bool is_filler(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n' || byte == '\0';
}

static void trim(Line *line) {
    if (line->bytes >= 3 && memcmp(line->text, "\xEF\xBB\xBF", 3) == 0)
        *line = (Line){line->text + 3, line->bytes - 3};
    while (line->bytes && is_filler(line->text[line->bytes - 1]))
        line->bytes--;
    while (line->bytes && (line->text[0] == ' ' || line->text[0] == '\t'))
        *line = (Line){line->text + 1, line->bytes - 1};
}

bool lines_next(Lines *lines, Line *line, Problem *problem) {
    do {
        lines->number++;
        if (!next_raw(lines, line, problem))
            return false;
        if (line->bytes == 0)
            return true;
        trim(line);
    } while (line->bytes == 0);
    return true;
}

void lines_finish(Lines *lines) {
    close(lines->descriptor);
    ARRAY_FREE(&lines->held);
}

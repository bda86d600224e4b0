/* The lines of a file or a pipe, in memory that only the longest line decides. */
#pragma once

#include "common/buffer.h"
#include "common/problem.h"

/* Start from {.descriptor = open(...)}. */
typedef struct {
    int descriptor;
    size_t number; /* of the line last returned or refused, from 1 */
    Buffer held;
    size_t consumed; /* of `held` */
    bool at_end;
} Lines;

typedef struct {
    const char *text; /* not terminated, and good until the next call */
    size_t bytes;     /* 0 at the end of the file */
} Line;

/* The next line that is not blank, without a byte order mark or space at its ends. */
bool lines_next(Lines *lines, Line *line, Problem *problem);
/* Closes the descriptor too. */
void lines_finish(Lines *lines);

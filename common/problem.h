/* The one error convention: return false (or NULL) and name the cause in a Problem. */
#pragma once

#include <stdbool.h>

#include "common/alloc.h"

typedef struct {
    char text[512];
} Problem;

/* Always returns false, so that a failing function can end with it. */
bool problem_set(Problem *problem, const char *format, ...) PRINTF_LIKE(2);

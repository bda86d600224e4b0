/* The one error convention: return false (or nullptr) and name the cause in a Problem. */
#pragma once

#include "common/alloc.h"

typedef struct {
    char text[512];
} Problem;

/* Always returns false, so that a failing function can end with it. */
[[gnu::format(printf, 2, 3)]]
bool problem_set(Problem *problem, const char *format, ...);

#include "common/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool problem_set(Problem *problem, const char *format, ...) {
    Problem fresh; /* An argument may be the problem's own text. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    memcpy(problem->text, fresh.text, strlen(fresh.text) + 1);
    return false;
}

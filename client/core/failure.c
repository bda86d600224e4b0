#include "client/core/failure.h"

#include <stdarg.h>
#include <stdio.h>

bool failure_set(Failure *failure, ExitStatus status, const char *format, ...) {
    Failure fresh = {.status = status}; /* An argument may be the failure's own text. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.problem.text, sizeof fresh.problem.text, format, arguments);
    va_end(arguments);
    *failure = fresh;
    return false;
}

int failure_report(const Failure *failure) {
    return fail(failure->status, "%s", failure->problem.text);
}

int fail(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    return (int)status;
}

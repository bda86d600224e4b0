#include "client/core/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "client/show/terminal.h"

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

[[gnu::format(printf, 1, 0)]]
static void say_line(const char *format, va_list arguments) {
    char line[1024];
    vsnprintf(line, sizeof line, format, arguments);
    fflush(stdout); /* Keeps the order where both go to one place. */
    if (isatty(STDERR_FILENO)) {
        Terminal terminal = terminal_of(stderr);
        terminal_wrap(&terminal, STYLE_PLAIN, fprintf(stderr, "gpuprocctl: "), line);
        return;
    }
    /* In one write, and without loading the locale, which a status bar's poll cannot afford. */
    char *safe = terminal_safe_text(&(Terminal){}, line);
    fprintf(stderr, "gpuprocctl: %s\n", safe);
    free(safe);
}

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_line(format, arguments);
    va_end(arguments);
}

int fail(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say_line(format, arguments);
    va_end(arguments);
    return (int)status;
}

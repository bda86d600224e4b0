#include "client/show/say.h"

#include <unistd.h>

#include "client/show/terminal.h"

void say_list(const char *format, va_list arguments) {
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
    say_list(format, arguments);
    va_end(arguments);
}

/* How a command fails: the exit statuses, and messages on stderr. */
#pragma once

#include "client/show/say.h"
#include "common/problem.h"

typedef enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_DAEMON = 3,
    EXIT_EXCEEDED = 4,     /* a timeout or a budget */
    EXIT_CANNOT_RUN = 126, /* as from a shell */
    EXIT_NOT_FOUND = 127,
} ExitStatus;

typedef struct {
    ExitStatus status;
    char code[24]; /* of the daemon's error reply, such as "not_found"; else empty */
    Problem problem;
} Failure;

/* Always returns false, so that a failing function can end with it. */
[[gnu::format(printf, 3, 4)]]
bool failure_set(Failure *failure, ExitStatus status, const char *format, ...);
/* Says the problem, and returns the exit status. */
int failure_report(const Failure *failure);

/* As `say`, and returns `status`. */
[[gnu::format(printf, 2, 3)]]
int fail(ExitStatus status, const char *format, ...);

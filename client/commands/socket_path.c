#include <stdio.h>

#include "client/core/flags.h"
#include "client/core/session.h"

static int run(const Invocation *invocation, Session *) {
    SocketPath socket_path;
    Problem problem;
    if (invocation_has(invocation, &flag_replay))
        return fail(EXIT_USAGE, "a replay's socket lasts only as long as its command; to keep one, "
                                "run `gpuprocd --replay FILE --socket PATH`");
    if (!socket_path_resolve(&socket_path, invocation_text(invocation, &flag_socket), &problem))
        return fail(EXIT_USAGE, "%s", problem.text);
    puts(socket_path.path);
    return EXIT_DONE;
}

const Command command_socket_path = {
    .name = "socket-path",
    .group = GROUP_UPKEEP,
    .summary = "Print where the daemon's socket is",
    .description = "The path is printed whether or not a daemon is running.",
    .examples = EXAMPLES({"echo '{\"method\":\"snapshot\"}' | nc -U \"$(gpuprocctl socket-path)\"",
                          "Speak to the daemon without gpuprocctl"}),
    .run = run,
};

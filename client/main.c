#include <string.h>
#include <unistd.h>

#include "client/core/program.h"

static bool asks_for_rows(char **argv) {
    for (; *argv; argv++)
        if (strcmp(*argv, "--json") == 0 || strcmp(*argv, "--csv") == 0)
            return true;
    return false;
}

int main(int argc, char **argv) {
    const Command *top = command_find(commands, "top");
    bool interactive = top && isatty(STDOUT_FILENO) && isatty(STDIN_FILENO) && !asks_for_rows(argv);
    return program_dispatch(commands, interactive ? top : command_find(commands, "snapshot"), argc,
                            argv);
}

#include "client/top/terminfo.h"

#include <curses.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

static bool load() {
    int found;
    return setupterm(nullptr, STDOUT_FILENO, &found) == OK;
}

bool terminfo_choose(Problem *problem) {
    const char *name = getenv("TERM");
    if (!name || !*name)
        return problem_set(problem, "top needs TERM to name the terminal");
    /* macOS 13 has never heard of tmux-256color, nor of newer terminals. All speak xterm. */
    if (!load() && (setenv("TERM", "xterm-256color", 1) != 0 || !load()))
        return problem_set(problem, "terminfo has no description of this terminal, nor of xterm");
    bool can_move = cursor_address != nullptr;
    del_curterm(cur_term);
    return can_move ||
           problem_set(problem, "top needs a terminal that can move its cursor, and TERM is %s",
                       getenv("TERM"));
}

void terminfo_mend() {
    /* Up to 6.0, ncurses repeats only the low byte of a wide character, which wrecks a chart. */
    repeat_char = nullptr;
}

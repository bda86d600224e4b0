/* A command for `run` to measure. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Then becomes the program `next`, if there is one. */
static void burn(double seconds, char **next) {
    while ((double)clock() / CLOCKS_PER_SEC < seconds)
        continue;
    if (next[0])
        execv(next[0], next);
}

static void grow(size_t bytes) {
    char *block = malloc(bytes);
    for (size_t at = 0; block && at < bytes; at += 1024)
        ((volatile char *)block)[at] = 1;
    free(block);
}

static void tell_signal(int number) {
    const char *line = number == SIGINT ? "INT\n" : number == SIGHUP ? "HUP\n" : "USR\n";
    if (write(STDOUT_FILENO, line, 4) != 4)
        _exit(1);
}

[[noreturn]] static void tell_signals() {
    struct sigaction action = {.sa_handler = tell_signal};
    sigfillset(&action.sa_mask);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGHUP, &action, nullptr);
    sigaction(SIGUSR1, &action, nullptr);
    puts("ready");
    fflush(stdout);
    for (;;)
        pause();
}

static void tell_inheritance() {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler == SIG_IGN)
            printf("ignores %d\n", number);
        if (sigismember(&blocked, number))
            printf("blocks %d\n", number);
    }
    for (int fd = 0; fd < 64; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("holds %d\n", fd);
}

static void exec_with_odd_signals(char **argv) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_BLOCK, &blocked, nullptr);
    signal(SIGHUP, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);
    execv(argv[0], argv);
}

int main(int argc, char **argv) {
    const char *act = argc > 1 ? argv[1] : "";
    if (strcmp(act, "burn") == 0 && argc > 2)
        burn(strtod(argv[2], nullptr), argv + 3);
    else if (strcmp(act, "grow") == 0 && argc == 3)
        grow((size_t)strtod(argv[2], nullptr));
    else if (strcmp(act, "signals") == 0)
        tell_signals();
    else if (strcmp(act, "inheritance") == 0)
        tell_inheritance();
    else if (strcmp(act, "odd-signals") == 0 && argc > 2)
        exec_with_odd_signals(argv + 2);
    else
        return 2;
    return 0;
}

#include "client/jobs/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/core/descriptor.h"
#include "client/core/waiting.h"

constexpr int SIGNAL_END = 32;
/* The members of a group are signalled one by one, and timeout(1) signals a pid and then its
 * group. */
constexpr int GROUP_DELAY_MS = 20;
constexpr int WITNESS_TIMEOUT_MS = 2000;

#define BIT(number) (1U << (number))
#define STOPS (BIT(SIGTSTP) | BIT(SIGTTIN) | BIT(SIGTTOU))
/* Those that cannot be caught, and those that are about this program itself. */
#define NOT_RELAYED \
    (BIT(SIGKILL) | BIT(SIGSTOP) | BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGFPE) | BIT(SIGILL) | \
     BIT(SIGTRAP) | BIT(SIGSYS) | BIT(SIGPIPE) | BIT(SIGXFSZ) | BIT(SIGXCPU))

/* A handler can reach nothing else. */
static atomic_uint caught, caught_from_command;
static atomic_int command_pid, waking_fd = -1;

static void note_signal(int number, siginfo_t *info, void *) {
    int error = errno;
    /* macOS has one slot for a signal's sender, which the command's stop or exit overwrites. */
    bool is_child_news = info->si_code >= CLD_EXITED && info->si_code <= CLD_CONTINUED;
    bool from_command = info->si_pid == command_pid && !is_child_news;
    atomic_fetch_or(from_command ? &caught_from_command : &caught, BIT(number));
    send(waking_fd, "", 1, MSG_NOSIGNAL);
    errno = error;
}

static void catch_signal(int number) {
    struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, nullptr);
}

static void unblock_all() {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] static void bear_witness(int fd) {
    waking_fd = -1;
    for (char question; read(fd, &question, 1) == 1;) {
        unsigned seen = atomic_exchange(&caught, 0);
        send(fd, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

static bool open_pair(int *one, int *other) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    *one = descriptor_keep_private(ends[0]);
    *other = descriptor_keep_private(ends[1]);
    return true;
}

bool relay_start(Relay *relay, const Child *child, Problem *problem) {
    *relay = (Relay){.child = child, .wake_fd = -1, .witness_fd = -1};
    int handler_fd;
    int far_fd;
    if (!open_pair(&relay->wake_fd, &handler_fd) || !open_pair(&relay->witness_fd, &far_fd))
        return problem_set(problem, "cannot make a socket: %s", strerror(errno));
    fcntl(relay->wake_fd, F_SETFL, O_NONBLOCK);
    fcntl(handler_fd, F_SETFL, O_NONBLOCK);
    waking_fd = handler_fd;
    command_pid = child->pid;

    /* Also those that came ignored or blocked, since the command may change that for itself. */
    for (int number = 1; number < SIGNAL_END; number++)
        if (!(NOT_RELAYED & BIT(number)))
            catch_signal(number);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    relay->witness = fork();
    unblock_all();
    if (relay->witness == 0) {
        close(relay->witness_fd);
        bear_witness(far_fd);
    }
    if (relay->witness < 0)
        problem_set(problem, "cannot start a process: %s", strerror(errno));
    close(far_fd);
    return relay->witness > 0;
}

/* The signals that it got since it was last asked. */
static unsigned ask_witness(const Relay *relay) {
    unsigned seen = 0;
    while (recv(relay->witness_fd, &seen, sizeof seen, MSG_DONTWAIT) > 0)
        continue; /* An answer that came too late. */
    send(relay->witness_fd, "", 1, MSG_NOSIGNAL);
    struct pollfd answer = {.fd = relay->witness_fd, .events = POLLIN};
    while (poll(&answer, 1, WITNESS_TIMEOUT_MS) < 0 && errno == EINTR)
        continue;
    return recv(relay->witness_fd, &seen, sizeof seen, MSG_DONTWAIT) == sizeof seen ? seen : 0;
}

static void pass_on_signals(Relay *relay) {
    /* What the command sends to its parent or its group is not sent back to it. */
    relay->stop_asked |= (atomic_exchange(&caught_from_command, 0) & STOPS) != 0;
    if (!(caught & ~BIT(SIGCHLD)))
        return;
    waiting_pause(GROUP_DELAY_MS);
    unsigned signals = atomic_exchange(&caught, 0) & ~BIT(SIGCHLD);
    if (signals & (STOPS | BIT(SIGCONT)))
        relay->stop_asked = signals & STOPS;

    unsigned witnessed = ask_witness(relay);
    pid_t pid = relay->child->pid;
    /* In this program's place, a command that has left the group would have led it. */
    if (getpgid(pid) == getpgrp() || getpgrp() != getpid())
        signals &= ~witnessed;
    for (int number = 1; number < SIGNAL_END; number++)
        if (signals & BIT(number))
            kill(pid, number);
}

static bool holds_terminal(pid_t pid) {
    int fd = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool holds = fd >= 0 && tcgetpgrp(fd) == getpgid(pid);
    if (fd >= 0)
        close(fd);
    return holds;
}

/* A shell must see the stop to take its terminal back. But whoever pauses the command by its own
 * pid will resume only that, so then this program stays awake. */
static void stop_too(Relay *relay, int number) {
    if (!relay->stop_asked && !holds_terminal(relay->child->pid))
        return;
    relay->stop_asked = false;
    if (!(STOPS & BIT(number))) {
        raise(SIGSTOP);
        return;
    }
    signal(number, SIG_DFL);
    raise(number);
    catch_signal(number);
}

bool relay_attend(Relay *relay) {
    char wakes[64];
    while (read(relay->wake_fd, wakes, sizeof wakes) > 0)
        continue;
    int stop_signal = 0;
    ChildState state = child_look(relay->child, &stop_signal);
    if (state == CHILD_ENDED)
        return true;
    pass_on_signals(relay);
    if (state == CHILD_STOPPED)
        stop_too(relay, stop_signal);
    return false;
}

void relay_finish(Relay *relay) {
    for (int number = 1; number < SIGNAL_END; number++)
        if (!(NOT_RELAYED & BIT(number)))
            signal(number, number == SIGTTOU || number == SIGHUP ? SIG_IGN : SIG_DFL);
    if (relay->witness > 0) {
        kill(relay->witness, SIGKILL);
        waitpid(relay->witness, nullptr, 0);
    }
    int fds[] = {relay->wake_fd, relay->witness_fd, atomic_exchange(&waking_fd, -1)};
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

void relay_die(int signal_number) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* It would replace the command's. */
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

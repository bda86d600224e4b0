/* A process for tests to watch. Its arguments are steps, done in order; then it waits to be killed.
 *
 *   say       prints its pid and CPU time in ns    await    waits for SIGUSR1
 *   burn      uses 50 ms of CPU                    thread   does so on a new thread, which stays
 *   touch     dirties 64 MiB                       exit     exits
 *   fork      a child does the rest                reap     reaps a child that burns
 *   orphan    a grandchild does the rest, once its parent has exited
 *   retire    the first thread ends                exec PATH ARGV0 ARGS...
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

constexpr int BURN_NS = 50000000;
constexpr int TOUCH_BYTES = 64 << 20;
constexpr int LIFE_S = 300;

static long long clock_ns(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void burn() {
    long long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + BURN_NS;
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns)
        continue;
}

static void *burn_and_stay(void *done_pipe) {
    burn();
    close(*(int *)done_pipe);
    sleep(LIFE_S);
    return nullptr;
}

static void add_thread() {
    int done[2];
    pthread_t thread;
    char byte;
    if (pipe(done) != 0 || pthread_create(&thread, nullptr, burn_and_stay, &done[1]) != 0 ||
        read(done[0], &byte, 1) != 0)
        abort();
}

static void touch() {
    static volatile char *block;
    block = malloc(TOUCH_BYTES);
    for (size_t i = 0; block && i < TOUCH_BYTES; i += 4096)
        block[i] = 1;
}

static void reap_burner() {
    if (fork() == 0) {
        burn();
        _exit(0);
    }
    wait(nullptr);
}

/* True in the grandchild. */
static bool make_orphan() {
    if (fork() != 0) {
        wait(nullptr);
        return false;
    }
    pid_t parent = getpid();
    if (fork() != 0)
        _exit(0);
    while (getppid() == parent)
        usleep(1000);
    return true;
}

/* False if this process has no more to do. */
static bool do_step(char **step, const sigset_t *cue) {
    int received;
    if (strcmp(*step, "say") == 0)
        dprintf(STDOUT_FILENO, "%d %lld\n", (int)getpid(), clock_ns(CLOCK_PROCESS_CPUTIME_ID));
    else if (strcmp(*step, "await") == 0)
        sigwait(cue, &received);
    else if (strcmp(*step, "burn") == 0)
        burn();
    else if (strcmp(*step, "thread") == 0)
        add_thread();
    else if (strcmp(*step, "touch") == 0)
        touch();
    else if (strcmp(*step, "reap") == 0)
        reap_burner();
    else if (strcmp(*step, "exit") == 0)
        _exit(0);
    else if (strcmp(*step, "retire") == 0)
        pthread_exit(nullptr);
    else if (strcmp(*step, "exec") == 0)
        execv(step[1], step + 2);
    else if (strcmp(*step, "fork") == 0)
        return fork() == 0;
    else if (strcmp(*step, "orphan") == 0)
        return make_orphan();
    return true;
}

int main(int count, char **steps) {
    sigset_t cue;
    sigemptyset(&cue);
    sigaddset(&cue, SIGUSR1);
    sigprocmask(SIG_BLOCK, &cue, nullptr);
    for (int i = 1; i < count && do_step(steps + i, &cue); i++)
        continue;
    sleep(LIFE_S);
    _exit(0);
}

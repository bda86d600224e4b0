#include "client/core/waiting.h"

#include <signal.h>
#include <time.h>

#include "common/alloc.h"

static volatile sig_atomic_t caught_signal;

int64_t waiting_now_ms() {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void waiting_pause(int duration_ms) {
    nanosleep(&(struct timespec){duration_ms / 1000, duration_ms % 1000 * 1'000'000L}, nullptr);
}

static void note_signal(int number) {
    caught_signal = number;
}

void waiting_catch_interrupts() {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction catching = {.sa_handler = note_signal};
    sigemptyset(&catching.sa_mask);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction before;
        if (sigaction(signals[i], nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &catching, nullptr);
    }
}

int waiting_interrupted() {
    return caught_signal;
}

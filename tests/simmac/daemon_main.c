/* gpuprocd-sim: the whole daemon on a simulated Mac. Each line on stdin is a command, and its reply
 * on stdout comes once the daemon has done all that the command made due. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/buffer.h"
#include "daemon/daemon.h"
#include "tests/simmac/control.h"
#include "tests/simmac/simmac.h"

typedef struct {
    Daemon *daemon;
    uv_async_t line_ready;
    uv_sem_t line_given, line_done; /* pass `line` from one thread to the other and back */
    Buffer line;
    json_t *command; /* under way */
    json_int_t repeats_left;
    bool was_reading; /* when the loop last waited */
    uv_prepare_t before_waiting;
    uv_timer_t heartbeat; /* a thread that blocks wakes nobody */
} Harness;

/* On a thread of its own, so that stdin may be any kind of file. It avoids stdio, whose lock it
 * would hold at exit. */
static void *read_commands(void *context) {
    Harness *harness = context;
    char bytes[4096];
    ssize_t size;
    while ((size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0) {
        for (ssize_t i = 0; i < size; i++) {
            *ARRAY_PUSH(&harness->line) = bytes[i];
            if (bytes[i] != '\n')
                continue;
            uv_sem_post(&harness->line_given);
            uv_async_send(&harness->line_ready);
            uv_sem_wait(&harness->line_done);
            harness->line.count = 0;
        }
    }
    return nullptr;
}

/* Consumes the reply. */
static void finish(Harness *harness, json_t *reply) {
    Buffer text = {};
    buffer_append_json(&text, reply);
    printf("%.*s\n", (int)text.count, text.items);
    fflush(stdout);
    ARRAY_FREE(&text);
    json_decref(reply);
    json_decref(harness->command);
    harness->command = nullptr;
    uv_timer_stop(&harness->heartbeat);
    uv_sem_post(&harness->line_done);
}

static bool has_settled(const Harness *harness) {
    return daemon_reads_under_way(harness->daemon) <= simmac_blocked_threads();
}

/* The machine changes only between reads, so that each read sees one moment. */
static void proceed(Harness *harness) {
    Problem problem;
    while (harness->command && has_settled(harness)) {
        if (harness->repeats_left-- <= 0)
            finish(harness, control_report(harness->command));
        else if (!control_apply(harness->command, &problem))
            finish(harness, json_pack("{ss}", "error", problem.text));
        else
            daemon_check_clock(harness->daemon);
    }
}

static void on_before_waiting(uv_prepare_t *prepare) {
    Harness *harness = prepare->data;
    proceed(harness);
    harness->was_reading = daemon_reads_under_way(harness->daemon) > 0;
}

static void on_heartbeat(uv_timer_t *timer) {
    proceed(timer->data);
}

static void on_line(uv_async_t *async) {
    Harness *harness = async->data;
    json_error_t error;
    if (uv_sem_trywait(&harness->line_given) != 0)
        return;
    harness->command = json_loadb(harness->line.items, harness->line.count, 0, &error);
    if (!harness->command) {
        finish(harness, json_pack("{ss?}", "error", error.text));
        return;
    }
    const json_t *repeat = json_object_get(harness->command, "repeat");
    harness->repeats_left = repeat ? json_integer_value(repeat) : 1;
    uv_timer_start(&harness->heartbeat, on_heartbeat, 1, 1);
}

/* None of its handles keeps the loop running. */
static void harness_start(Harness *harness, uv_loop_t *loop) {
    uv_async_init(loop, &harness->line_ready, on_line);
    uv_prepare_init(loop, &harness->before_waiting);
    uv_timer_init(loop, &harness->heartbeat);
    uv_handle_t *const handles[] = {(uv_handle_t *)&harness->line_ready,
                                    (uv_handle_t *)&harness->before_waiting,
                                    (uv_handle_t *)&harness->heartbeat};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        handles[i]->data = harness;
        uv_unref(handles[i]);
    }
    uv_prepare_start(&harness->before_waiting, on_before_waiting);
    pthread_t thread;
    if (uv_sem_init(&harness->line_given, 0) || uv_sem_init(&harness->line_done, 0) ||
        pthread_create(&thread, nullptr, read_commands, harness))
        abort();
    pthread_detach(thread);
}

static bool load(const char *path, Problem *problem) {
    if (!simmac_load_file(path, problem))
        return false;
    json_t *machine = json_load_file(path, JSON_ALLOW_NUL, nullptr);
    const json_t *start = json_object_get(machine, "start");
    bool started = !start || control_apply(start, problem);
    json_decref(machine);
    return started;
}

int main(int argc, char **argv) {
    static Harness harness; /* Its thread outlives this function. */
    Problem problem;
    if (argc < 2 || argv[1][0] == '-') {
        fputs("usage: gpuprocd-sim MACHINE.json [gpuprocd's flags]\n", stderr);
        return 2;
    }
    if (!load(argv[1], &problem)) {
        fprintf(stderr, "gpuprocd-sim: %s\n", problem.text);
        return 1;
    }
    int status = 0;
    argv[1] = argv[0];
    harness.daemon = daemon_start(uv_default_loop(), argc - 1, argv + 1, true, &status);
    if (!harness.daemon)
        return status;
    harness_start(&harness, uv_default_loop());
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);

    /* The daemon does not wait for a read, and then leaves its source as it is. */
    bool idle = !harness.was_reading && !simmac_blocked_threads();
    status = daemon_destroy(harness.daemon);
    if (idle && simmac_leaks()) {
        fprintf(stderr, "gpuprocd-sim: %zu objects or ports leaked\n", simmac_leaks());
        return 1;
    }
    return status;
}

#include "daemon/daemon.h"

#include <libgen.h>
#include <signal.h>
#include <unistd.h>

#include "daemon/heap.h"
#include "daemon/log.h"
#include "daemon/methods/methods.h"
#include "daemon/options.h"
#include "daemon/sampler/replayer.h"
#include "daemon/sampler/sampler.h"
#include "daemon/source/source.h"

constexpr int EXIT_FAILED = 1;
constexpr int EXIT_USAGE = 2;

static const int ending_signals[] = {SIGTERM, SIGINT};

struct Daemon {
    Options options;
    SocketPath socket_path;
    Engine engine;
    Service service;
    uv_signal_t signals[COUNT_OF(ending_signals)];
    uv_poll_t parent;
    bool stopped;
    int exit_status;
};

void daemon_stop(Daemon *daemon) {
    if (daemon->stopped)
        return;
    daemon->stopped = true;
    if (daemon->service.server)
        server_stop(daemon->service.server);
    daemon->engine.feed->kind->stop(daemon->engine.feed);
    for (size_t i = 0; i < COUNT_OF(daemon->signals); i++)
        uv_close((uv_handle_t *)&daemon->signals[i], nullptr);
    if (daemon->options.parent_fd >= 0)
        uv_close((uv_handle_t *)&daemon->parent, nullptr);
}

static void on_signal(uv_signal_t *handle, int) {
    daemon_stop(handle->data);
}

static void on_parent_gone(uv_poll_t *handle, int, int) {
    daemon_stop(handle->data);
}

static void on_reading(void *context) {
    engine_take_reading(&((Daemon *)context)->engine);
}

static void on_end(void *context) {
    engine_tell(&((Daemon *)context)->engine, NEWS_END);
}

/* Serving the part before a bad line would pass it off as the whole recording. */
static void on_failure(void *context, const Problem *problem) {
    Daemon *daemon = context;
    log_line("%s", problem->text);
    daemon->exit_status = EXIT_FAILED;
    daemon_stop(daemon);
}

static bool start_feed(Daemon *daemon, uv_loop_t *loop, bool simulated, Problem *problem) {
    const Options *options = &daemon->options;
    bool all_processes =
        options->scope == SCOPE_DEFAULT ? !source_reads_gpu : options->scope == SCOPE_ALL;
    Feed *feed = options->replay ? replayer_start(loop, options->replay, options->speed, problem)
                                 : sampler_start(loop, options->interval_ns, all_processes);
    if (!feed)
        return false;
    feed->simulated |= simulated;
    feed->deliver = on_reading;
    feed->end = on_end;
    feed->fail = on_failure;
    feed->context = daemon;
    daemon->engine.feed = daemon->engine.jobs.feed = feed;
    return true;
}

/* The signals come first, so that none can end the process with its socket left behind. */
static bool start(Daemon *daemon, uv_loop_t *loop, bool simulated, Problem *problem) {
    if (!socket_path_resolve(&daemon->socket_path, daemon->options.socket, problem) ||
        !start_feed(daemon, loop, simulated, problem))
        return false;
    for (size_t i = 0; i < COUNT_OF(daemon->signals); i++) {
        daemon->signals[i].data = daemon;
        uv_signal_init(loop, &daemon->signals[i]);
        uv_signal_start(&daemon->signals[i], on_signal, ending_signals[i]);
    }
    int parent_fd = daemon->options.parent_fd;
    daemon->parent.data = daemon;
    if (parent_fd >= 0 && uv_poll_init(loop, &daemon->parent, parent_fd) != 0) {
        daemon->options.parent_fd = -1;
        return problem_set(problem, "--parent-fd: %d is not a pipe", parent_fd);
    }
    if (parent_fd >= 0)
        uv_poll_start(&daemon->parent, UV_READABLE, on_parent_gone);

    daemon->service.engine = &daemon->engine;
    daemon->service.started = source_clocks();
    daemon->service.server =
        server_start(loop, &daemon->socket_path, methods_dispatch, &daemon->service, problem);
    return daemon->service.server != nullptr;
}

Daemon *daemon_start(uv_loop_t *loop, int argc, char **argv, bool simulated, int *exit_status) {
    Options options;
    Problem problem;
    heap_keep_small();
    log_keep_small();
    *exit_status = options_parse(&options, argc, argv, &problem) ? EXIT_SUCCESS : EXIT_USAGE;
    if (*exit_status != EXIT_SUCCESS)
        log_line("%s", problem.text);
    else if (options.help)
        options_print_help(stdout);
    else if (options.version)
        puts("gpuprocd " GPUPROC_VERSION);
    if (*exit_status != EXIT_SUCCESS || options.help || options.version)
        return nullptr;

    Daemon *daemon = alloc_zeroed(1, sizeof *daemon);
    daemon->options = options;
    if (start(daemon, loop, simulated, &problem)) {
        if (options.parent_fd < 0)
            log_line(GPUPROC_VERSION " is listening on %s", daemon->socket_path.path);
        return daemon;
    }
    log_line("%s", problem.text);
    if (daemon->engine.feed) {
        daemon_stop(daemon);
        uv_run(loop, UV_RUN_DEFAULT);
    }
    free(daemon);
    *exit_status = EXIT_FAILED;
    return nullptr;
}

int daemon_destroy(Daemon *daemon) {
    /* A private daemon's parent may have been killed, and then nobody else can tidy up. */
    if (daemon->options.parent_fd >= 0) {
        unlink(daemon->socket_path.lock_path);
        rmdir(dirname(daemon->socket_path.path));
    }
    int exit_status = daemon->exit_status;
    methods_finish(&daemon->service);
    engine_finish(&daemon->engine);
    free(daemon);
    return exit_status;
}

void daemon_check_clock(Daemon *daemon) {
    if (!daemon->stopped)
        daemon->engine.feed->kind->check_clock(daemon->engine.feed);
}

int daemon_reads_under_way(const Daemon *daemon) {
    return daemon->stopped ? 0 : daemon->engine.feed->reads_under_way;
}

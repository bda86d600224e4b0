#include "daemon/server/server.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/credentials.h"
#include "common/units.h"
#include "daemon/server/peer.h"
#include "daemon/server/socket_file.h"

constexpr int WANTED_OPEN_FILES = 10240; /* OPEN_MAX, above which macOS may refuse */
constexpr int ACCEPTS_PER_TURN = 64;
constexpr int MAX_REFUSED = 32;
constexpr int UPKEEP_MS = 1000;

typedef struct {
    uv_poll_t poll;
    Server *server;
    int fd;
} Listener;

struct Server {
    uv_timer_t upkeep;
    SocketFile file;
    Listener *listener;
    Peers *peers;
    size_t max_connections;
    /* Told `busy`, and kept open for a moment, so that their own write does not fail first. */
    ARRAY(int) refused;
    size_t long_refused_count;
    bool lost_socket;
};

/* Returns how many files may be open. launchd starts an agent with 256. */
static size_t raise_open_file_limit() {
    struct rlimit limit = {};
    getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = limit;
    raised.rlim_cur = min_u64(limit.rlim_max, max_u64(limit.rlim_cur, WANTED_OPEN_FILES));
    return setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

static void close_refused(Server *server, size_t count) {
    for (size_t i = 0; i < count; i++)
        close(server->refused.items[i]);
    ARRAY_REMOVE(&server->refused, 0, count);
    server->long_refused_count -= min_u64(count, server->long_refused_count);
}

static void refuse(Server *server, int fd) {
    char reply[128];
    int size = snprintf(reply, sizeof reply,
                        "{\"id\":null,\"error\":{\"code\":\"busy\",\"message\":"
                        "\"the daemon is at its limit of %zu connections\"}}\n",
                        server->max_connections);
    send(fd, reply, (size_t)size, MSG_DONTWAIT);
    shutdown(fd, SHUT_WR);
    if (server->refused.count == MAX_REFUSED)
        close_refused(server, 1);
    *ARRAY_PUSH(&server->refused) = fd;
}

static void on_connection(uv_poll_t *poll, int, int) {
    const Listener *listener = poll->data;
    Server *server = listener->server;
    Peers *peers = server->peers;
    for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
        int fd = accept(listener->fd, nullptr, nullptr);
        if (fd < 0) {
            if (errno != EAGAIN && errno != EINTR && errno != ECONNABORTED)
                uv_poll_stop(poll); /* Out of descriptors: wait for the upkeep, and do not spin. */
            return;
        }
        fcntl(fd, F_SETFD, FD_CLOEXEC);
        uid_t uid;
        if (!credentials_uid(fd, &uid) || uid != geteuid()) {
            close(fd);
            continue;
        }
        if (peers->count >= server->max_connections)
            peers_close_vanished(peers);
        if (peers->count >= server->max_connections) {
            refuse(server, fd);
            return; /* Looking for room is costly, so the others have their turns first. */
        }
        peers_add(peers, fd);
    }
}

static void close_listener(Server *server) {
    if (!server->listener)
        return;
    uv_close((uv_handle_t *)&server->listener->poll, free_handle_data);
    close(server->listener->fd);
    server->listener = nullptr;
}

static bool keep_listening(Server *server, uv_loop_t *loop, Problem *problem) {
    int fd;
    bool claimed = socket_file_claim(&server->file, &fd, problem);
    if (fd >= 0) {
        Listener *listener = alloc_zeroed(1, sizeof *listener);
        int error = uv_poll_init(loop, &listener->poll, fd);
        if (error) {
            free(listener);
            close(fd);
            unlink(server->file.names.path);
            return problem_set(problem, "cannot watch the socket: %s", uv_strerror(error));
        }
        listener->poll.data = listener;
        listener->server = server;
        listener->fd = fd;
        close_listener(server);
        server->listener = listener;
    }
    if (server->listener && !uv_is_active((uv_handle_t *)&server->listener->poll))
        uv_poll_start(&server->listener->poll, UV_READABLE, on_connection);
    return claimed;
}

static void on_upkeep(uv_timer_t *timer) {
    Server *server = timer->data;
    close_refused(server, server->long_refused_count);
    server->long_refused_count = server->refused.count;
    peers_sweep(server->peers);

    Problem problem;
    bool listening = keep_listening(server, timer->loop, &problem);
    if (!listening && !server->lost_socket)
        fprintf(stderr, "gpuprocd: cannot restore the socket yet: %s\n", problem.text);
    server->lost_socket = !listening;
}

Server *server_start(uv_loop_t *loop, const SocketPath *path, ServerHandler *handler, void *context,
                     Problem *problem) {
    signal(SIGPIPE, SIG_IGN);
    Server *server = alloc_zeroed(1, sizeof *server);
    server->file = (SocketFile){.names = *path, .lock_fd = -1};
    server->max_connections = min_u64(MAX_CONNECTIONS, raise_open_file_limit() / 2);
    if (!keep_listening(server, loop, problem)) {
        socket_file_release(&server->file);
        free(server);
        return nullptr;
    }
    server->peers = peers_create(loop, handler, context);
    uv_timer_init(loop, &server->upkeep);
    server->upkeep.data = server;
    uv_timer_start(&server->upkeep, on_upkeep, UPKEEP_MS, UPKEEP_MS);
    return server;
}

void server_stop(Server *server) {
    socket_file_release(&server->file);
    close_listener(server);
    close_refused(server, server->refused.count);
    ARRAY_FREE(&server->refused);
    peers_destroy(server->peers);
    uv_close((uv_handle_t *)&server->upkeep, free_handle_data);
}

size_t server_connection_count(const Server *server) {
    return server->peers->count;
}

#include "client/core/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "client/core/descriptor.h"
#include "common/credentials.h"

constexpr int CONNECT_TIMEOUT_S = 5;
constexpr int CONNECT_RETRY_MS = 10;
constexpr int LONGEST_POLL_MS = 60000;
constexpr int READ_BYTES = 65536;

/* Returns the descriptor, or -1 with errno set. */
static int connect_once(const char *path) {
    int fd = descriptor_keep_private(socket(AF_UNIX, SOCK_STREAM, 0));
    if (fd < 0)
        return -1;
    struct timeval timeout = {.tv_sec = CONNECT_TIMEOUT_S};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    if (connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

static bool refuse_owner(const char *path, uid_t owner, Failure *failure) {
    return failure_set(failure, EXIT_FAILED,
                       "%s belongs to another user (uid %u), so it is not trusted", path,
                       (unsigned)owner);
}

static bool explain_refusal(const char *path, int error, bool locked, Failure *failure) {
    if (locked)
        return failure_set(failure, EXIT_NO_DAEMON, "the daemon at %s takes no connections: %s",
                           path, strerror(error));
    if (error == ENOENT || error == ECONNREFUSED)
        return failure_set(failure, EXIT_NO_DAEMON, "no daemon is running at %s", path);
    return failure_set(failure, EXIT_NO_DAEMON, "cannot connect to %s: %s", path, strerror(error));
}

bool channel_open(Channel *channel, const SocketPath *socket_path, Failure *failure) {
    const char *path = socket_path->path;
    struct stat file;
    if (stat(path, &file) == 0 && file.st_uid != geteuid())
        return refuse_owner(path, file.st_uid, failure);

    int64_t deadline_ms = waiting_now_ms() + (int64_t)CONNECT_TIMEOUT_S * 1000;
    int fd;
    while ((fd = connect_once(path)) < 0) {
        /* macOS refuses a full backlog just as it does a dead socket; the lock tells them apart. */
        int error = errno;
        bool locked = socket_path_is_locked(socket_path);
        if (!locked || waiting_now_ms() >= deadline_ms || waiting_interrupted())
            return explain_refusal(path, error, locked, failure);
        waiting_pause(CONNECT_RETRY_MS);
    }
    /* The file could have been swapped since, but not the listener. A peer that cannot be asked has
     * closed already, as a busy daemon does, and the file's owner must do for what it left. */
    uid_t peer;
    if (credentials_uid(fd, &peer) && peer != geteuid()) {
        close(fd);
        return refuse_owner(path, peer, failure);
    }
    *channel = (Channel){.is_open = true, .fd = fd};
    return true;
}

void channel_close(Channel *channel) {
    if (channel->is_open)
        close(channel->fd);
    ARRAY_FREE(&channel->input);
    channel->is_open = false;
    channel->scanned = 0;
}

void channel_send(Channel *channel, const char *method, const json_t *params) {
    Buffer request = {};
    buffer_append_text(&request, "{\"method\":\"");
    buffer_append_text(&request, method);
    buffer_append_text(&request, params ? "\",\"params\":" : "\"");
    if (params)
        buffer_append_json(&request, params);
    buffer_append_text(&request, "}\n");
    for (size_t sent = 0; channel->is_open && sent < request.count;) {
        ssize_t size = send(channel->fd, request.items + sent, request.count - sent, MSG_NOSIGNAL);
        if (size < 0 && errno != EINTR)
            break; /* A daemon that hung up may have left its reason to be read. */
        sent += size > 0 ? (size_t)size : 0;
    }
    ARRAY_FREE(&request);
}

/* RECEIVE_RESULT here means that there may be more input. */
static ReceiveStatus read_more(Channel *channel, int64_t deadline_ms, Failure *failure) {
    if (waiting_interrupted()) {
        failure_set(failure, EXIT_FAILED, "interrupted");
        return RECEIVE_INTERRUPTED;
    }
    int64_t left_ms = deadline_ms - waiting_now_ms();
    int wait_ms = left_ms < 0 ? 0 : left_ms > LONGEST_POLL_MS ? LONGEST_POLL_MS : (int)left_ms;
    if (channel->is_open) {
        int ready = poll(&(struct pollfd){.fd = channel->fd, .events = POLLIN}, 1, wait_ms);
        if (ready == 0 && left_ms <= LONGEST_POLL_MS) {
            failure_set(failure, EXIT_EXCEEDED, "the daemon did not answer in time");
            return RECEIVE_TIMEOUT;
        }
        if (ready == 0 || (ready < 0 && errno == EINTR))
            return RECEIVE_RESULT;
        Buffer *input = &channel->input;
        ARRAY_RESERVE(input, input->count + READ_BYTES);
        ssize_t size = read(channel->fd, input->items + input->count, READ_BYTES);
        if (size > 0) {
            input->count += (size_t)size;
            return RECEIVE_RESULT;
        }
    }
    channel_close(channel);
    failure_set(failure, EXIT_NO_DAEMON, "the daemon closed the connection");
    return RECEIVE_CLOSED;
}

static json_t *decode_reply(const char *line, size_t size, Failure *failure) {
    json_t *reply = json_loadb(line, size, 0, nullptr);
    json_t *result = json_incref(json_object_get(reply, "result"));
    const char *code;
    const char *message;
    if (!result &&
        json_unpack(reply, "{s:{s:s,s:s}}", "error", "code", &code, "message", &message) == 0) {
        failure_set(failure, strcmp(code, "invalid_params") == 0 ? EXIT_USAGE : EXIT_FAILED, "%s",
                    message);
        snprintf(failure->code, sizeof failure->code, "%s", code);
    } else if (!result) {
        failure_set(failure, EXIT_FAILED, "what answers on the socket is not gpuprocd");
    }
    json_decref(reply);
    return result;
}

ReceiveStatus channel_receive(Channel *channel, int64_t deadline_ms, json_t **result,
                              Failure *failure) {
    Buffer *input = &channel->input;
    *result = nullptr;
    for (;;) {
        size_t fresh = input->count - channel->scanned;
        const char *end = fresh ? memchr(input->items + channel->scanned, '\n', fresh) : nullptr;
        if (end) {
            size_t size = (size_t)(end - input->items);
            *result = decode_reply(input->items, size, failure);
            ARRAY_REMOVE(input, 0, size + 1);
            channel->scanned = 0;
            return *result ? RECEIVE_RESULT : RECEIVE_ERROR;
        }
        channel->scanned = input->count;
        ReceiveStatus status = read_more(channel, deadline_ms, failure);
        if (status != RECEIVE_RESULT)
            return status;
    }
}

json_t *channel_call(Channel *channel, const char *method, const json_t *params, int timeout_ms,
                     Failure *failure) {
    json_t *result;
    channel_send(channel, method, params);
    if (channel_receive(channel, waiting_now_ms() + timeout_ms, &result, failure) !=
            RECEIVE_ERROR &&
        !result)
        channel_close(channel);
    return result;
}

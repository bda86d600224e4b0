/* The real server, with methods that let a test steer it: stub-server --socket PATH */
#include <signal.h>
#include <string.h>

#include "common/buffer.h"
#include "common/units.h"
#include "daemon/server/server.h"

typedef struct {
    Server *server;
    uv_timer_t tick;
    uv_signal_t terminate;
    Call *held, *stream;
    int abandoned, drains, requests;
    int work_since_tick, most_work_between_ticks;
} Stub;

typedef struct {
    Stub *stub;
    Call *call;
} Lease;

static void on_abandon(void *context) {
    Lease *lease = context;
    Stub *stub = lease->stub;
    stub->abandoned++;
    if (stub->held == lease->call)
        stub->held = nullptr;
    if (stub->stream == lease->call)
        stub->stream = nullptr;
}

static void on_drain(void *context) {
    ((Stub *)context)->drains++;
}

static Call *keep(Stub *stub, Call *call) {
    static Lease leases[64];
    static size_t count;
    Lease *lease = &leases[count++ % COUNT_OF(leases)];
    *lease = (Lease){stub, call};
    call_on_abandon(call, on_abandon, lease);
    return call;
}

/* A string of params.bytes bytes, quotes included. */
static void send_padding(void (*send)(Call *, Encoded), Call *call, json_t *params) {
    size_t bytes = max_u64(2, (uint64_t)json_integer_value(json_object_get(params, "bytes")));
    char *text = alloc_resize(nullptr, bytes, 1);
    for (size_t i = 1; i < bytes; i++)
        text[i] = (char)('a' + i % 26);
    text[0] = text[bytes - 1] = '"';
    send(call, (Encoded){text, bytes / 2, text + bytes / 2, bytes - bytes / 2});
    free(text);
}

static json_t *counts(const Stub *stub) {
    return json_pack("{sisisisisisbsi}", "connections", (int)server_connection_count(stub->server),
                     "abandoned", stub->abandoned, "drains", stub->drains, "requests",
                     stub->requests, "most_work_between_ticks", stub->most_work_between_ticks,
                     "holding", stub->held != nullptr, "backlog",
                     stub->stream ? (int)call_backlog_bytes(stub->stream) : 0);
}

static void handle(void *context, Call *call, const char *method, json_t *params) {
    Stub *stub = context;
    if (strcmp(method, "counts") == 0) {
        call_reply(call, counts(stub));
        return;
    }
    stub->requests++;
    if (strcmp(method, "echo") == 0) {
        call_reply(call, params ? json_incref(params) : json_string("no params"));
    } else if (strcmp(method, "pad") == 0) {
        send_padding(call_reply_encoded, call, params);
    } else if (strcmp(method, "work") == 0) {
        uv_sleep(1);
        if (++stub->work_since_tick > stub->most_work_between_ticks)
            stub->most_work_between_ticks = stub->work_since_tick;
        call_reply(call, json_true());
    } else if (strcmp(method, "hold") == 0) {
        stub->held = keep(stub, call);
    } else if (strcmp(method, "release") == 0 && stub->held) {
        call_reply(stub->held, json_string("released"));
        stub->held = nullptr;
        call_reply(call, json_true());
    } else if (strcmp(method, "stream") == 0) {
        stub->stream = keep(stub, call);
        call_on_drain(call, on_drain, stub);
        send_padding(call_stream, call, params);
    } else if (strcmp(method, "publish") == 0 && stub->stream) {
        send_padding(call_stream, stub->stream, params);
        call_reply(call, json_true());
    } else if (strcmp(method, "end") == 0 && stub->stream) {
        call_fail(stub->stream, ERROR_UNAVAILABLE, "bad \xff byte");
        stub->stream = nullptr;
        call_reply(call, json_true());
    } else {
        call_fail(call, ERROR_UNKNOWN_METHOD, "%s", method);
    }
}

static void on_tick(uv_timer_t *tick) {
    ((Stub *)tick->data)->work_since_tick = 0;
}

static void on_terminate(uv_signal_t *terminate, int) {
    Stub *stub = terminate->data;
    server_stop(stub->server);
    uv_close((uv_handle_t *)&stub->tick, nullptr);
    uv_close((uv_handle_t *)terminate, nullptr);
}

int main(int argc, char **argv) {
    uv_loop_t *loop = uv_default_loop();
    Stub stub = {};
    SocketPath path;
    Problem problem;
    uv_signal_init(loop, &stub.terminate);
    uv_timer_init(loop, &stub.tick);
    stub.terminate.data = stub.tick.data = &stub;
    uv_signal_start(&stub.terminate, on_terminate, SIGTERM);
    uv_timer_start(&stub.tick, on_tick, 1, 1);
    if (socket_path_resolve(&path, argv[argc - 1], &problem))
        stub.server = server_start(loop, &path, handle, &stub, &problem);
    if (!stub.server) {
        fprintf(stderr, "%s\n", problem.text);
        _Exit(1);
    }
    uv_run(loop, UV_RUN_DEFAULT);
    printf("abandoned %d\n", stub.abandoned);
    return uv_loop_close(loop) != 0;
}

/* usage: stopwatch SOCKET CLIENTS SECONDS REQUEST...
 *
 * In a round every client sends the next of the requests, and all replies are read. Prints the
 * median and the slowest round in microseconds: first of the daemon, then of the floor, a server
 * that only writes the same bytes. */
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>
#include <uv.h>

#include "common/alloc.h"
#include "common/buffer.h"
#include "common/units.h"

/* The servers alternate, so that both meet the same noise; and not too often, so that what one
 * does after its reply is not charged to the other. */
constexpr uint64_t STRETCH_NS = 5 * NS_PER_MS;

constexpr int READ_BYTES = 1 << 20;

typedef struct {
    ARRAY(int) sockets;
    ARRAY(uint64_t) rounds_ns;
} Side;

typedef struct {
    Buffer request, reply;
} Exchange;

static void send_all(int socket, const Buffer *bytes) {
    if (write(socket, bytes->items, bytes->count) != (ssize_t)bytes->count)
        err(1, "write");
}

static bool receive_line(int socket, Buffer *line) {
    line->count = 0;
    do {
        ARRAY_RESERVE(line, line->count + READ_BYTES);
        ssize_t size = read(socket, line->items + line->count, READ_BYTES);
        if (size <= 0)
            return false;
        line->count += (size_t)size;
    } while (line->items[line->count - 1] != '\n');
    return true;
}

static void time_round(Side *side, const Exchange *exchange, Buffer *reply) {
    uint64_t start_ns = uv_hrtime();
    for (size_t i = 0; i < side->sockets.count; i++)
        send_all(side->sockets.items[i], &exchange->request);
    for (size_t i = 0; i < side->sockets.count; i++)
        if (!receive_line(side->sockets.items[i], reply))
            errx(1, "the server hung up");
    uint64_t round_ns = uv_hrtime() - start_ns;
    *ARRAY_PUSH(&side->rounds_ns) = round_ns;
    if (!memmem(reply->items, min_u64(reply->count, 32), "\"result\"", 8))
        errx(1, "%.*s", (int)reply->count - 1, reply->items);
}

static void connect_daemon(Side *side, const char *path, size_t clients) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    while (side->sockets.count < clients) {
        int end = socket(AF_UNIX, SOCK_STREAM, 0);
        if (end < 0 || connect(end, (struct sockaddr *)&address, sizeof address) != 0)
            err(1, "%s", path);
        *ARRAY_PUSH(&side->sockets) = end;
        uv_sleep(1); /* macOS refuses a connection while 128 wait to be accepted. */
    }
}

static void start_floor(Side *side, size_t clients, const Exchange *exchanges, size_t count) {
    int (*ends)[2] = alloc_zeroed(clients, sizeof *ends);
    for (size_t i = 0; i < clients; i++) {
        if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends[i]) != 0)
            err(1, "socketpair");
        *ARRAY_PUSH(&side->sockets) = ends[i][0];
    }
    pid_t child = fork();
    if (child < 0)
        err(1, "fork");
    for (size_t i = 0; i < clients; i++)
        close(ends[i][child ? 1 : 0]);
    if (child) {
        free(ends);
        return;
    }
    Buffer request = {};
    for (size_t served = 0;; served++) {
        int socket = ends[served % clients][1];
        if (!receive_line(socket, &request))
            _exit(0);
        send_all(socket, &exchanges[served / clients % count].reply);
    }
}

int main(int argc, char **argv) {
    size_t clients = argc < 5 ? 0 : strtoul(argv[2], nullptr, 10);
    if (clients == 0)
        errx(2, "usage: stopwatch SOCKET CLIENTS SECONDS REQUEST...");
    size_t count = (size_t)argc - 4;
    Exchange *exchanges = alloc_zeroed(count, sizeof *exchanges);
    Side sides[2] = {};
    Buffer reply = {};
    connect_daemon(&sides[0], argv[1], clients);
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&exchanges[i].request, argv[4 + i]);
        buffer_append_text(&exchanges[i].request, "\n");
        time_round(&sides[0], &exchanges[i], &reply);
        buffer_append(&exchanges[i].reply, reply.items, reply.count);
    }
    sides[0].rounds_ns.count = 0;
    start_floor(&sides[1], clients, exchanges, count);

    uint64_t end_ns = uv_hrtime() + (uint64_t)(strtod(argv[3], nullptr) * 1e9);
    do {
        for (Side *side = sides; side < sides + COUNT_OF(sides); side++) {
            uint64_t stretch_end_ns = uv_hrtime() + STRETCH_NS;
            do {
                for (size_t i = 0; i < count; i++)
                    time_round(side, &exchanges[i], &reply);
            } while (uv_hrtime() < stretch_end_ns);
        }
    } while (uv_hrtime() < end_ns);

    for (Side *side = sides; side < sides + COUNT_OF(sides); side++) {
        ARRAY_SORT(&side->rounds_ns, array_compare_keys);
        uint64_t median_ns = side->rounds_ns.items[side->rounds_ns.count / 2];
        uint64_t slowest_ns = side->rounds_ns.items[side->rounds_ns.count - 1];
        printf("%.2f %.2f\n", (double)median_ns / 1e3, (double)slowest_ns / 1e3);
    }
    fflush(stdout);
    _exit(0);
}

#include "tests/fuzz/embedded_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/buffer.h"
#include "common/units.h"
#include "daemon/daemon.h"
#include "tests/fuzz/fuzz.h"

/* An id that a fuzzer will not hit upon. */
#define LAST_ID 7046029254386353131
#define TEXT_OF(number) #number
#define LAST_REQUEST(id) "\n{\"method\":\"status\",\"id\":" TEXT_OF(id) "}"

/* libFuzzer passes no context. */
static char folder[] = "/tmp/gpuproc-fuzz-XXXXXX";
static char recording_path[64];
static struct sockaddr_un address = {.sun_family = AF_UNIX};
static uv_loop_t loop;
static Daemon *running;

static void remove_folder() {
    if (running)
        embedded_daemon_stop();
    unlink(recording_path);
    rmdir(folder);
}

static void save_recording(const void *recording, size_t size) {
    if (!recording_path[0]) {
        FUZZ_CHECK(mkdtemp(folder));
        snprintf(recording_path, sizeof recording_path, "%s/recording", folder);
        snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", folder);
        atexit(remove_folder);
    }
    unlink(recording_path); /* Truncating would make some file systems flush. */
    FILE *file = fopen(recording_path, "w");
    FUZZ_CHECK(file);
    FUZZ_CHECK(fwrite(recording, 1, size, file) == size);
    FUZZ_CHECK(fclose(file) == 0);
}

static void finish_loop() {
    uv_run(&loop, UV_RUN_DEFAULT);
    if (running)
        daemon_destroy(running);
    running = nullptr;
    FUZZ_CHECK(uv_loop_close(&loop) == 0);
}

bool embedded_daemon_start(const void *recording, size_t size) {
    save_recording(recording, size);
    char *argv[] = {"gpuprocd", "--socket", address.sun_path, "--replay", recording_path,
                    "--speed",  "max",      nullptr};
    int status;
    optind = 0;
    FUZZ_CHECK(uv_loop_init(&loop) == 0);
    running = daemon_start(&loop, COUNT_OF(argv) - 1, argv, false, &status);
    while (running && uv_loop_alive(&loop)) {
        json_t *result = embedded_daemon_ask("{\"method\":\"status\"}");
        bool done = json_is_true(json_object_get(json_object_get(result, "replay"), "done"));
        json_decref(result);
        if (done)
            return true;
    }
    finish_loop();
    return false;
}

void embedded_daemon_stop() {
    daemon_stop(running);
    finish_loop();
}

/* Moves the whole lines of `unread` to `replies`. Returns whether the last reply has come. */
static bool take_replies(Buffer *unread, json_t *replies) {
    const char *end;
    while (unread->count && (end = memchr(unread->items, '\n', unread->count))) {
        size_t bytes = (size_t)(end - unread->items) + 1;
        json_t *reply = json_loadb(unread->items, bytes, JSON_DECODE_INT_AS_REAL, nullptr);
        json_t *error = json_object_get(reply, "error");
        FUZZ_CHECK(json_object_size(reply) == 2 && json_object_get(reply, "id"));
        FUZZ_CHECK(error ? json_string_length(json_object_get(error, "message")) > 0
                         : json_is_object(json_object_get(reply, "result")));
        ARRAY_REMOVE(unread, 0, bytes);
        if (json_real_value(json_object_get(reply, "id")) == (double)LAST_ID) {
            json_decref(reply);
            return true;
        }
        json_array_append_new(replies, reply);
    }
    return false;
}

json_t *embedded_daemon_exchange(const void *bytes, size_t size, size_t piece_bytes) {
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    FUZZ_CHECK(fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0);
    fcntl(fd, F_SETFL, O_NONBLOCK);
    Buffer unsent = {};
    Buffer unread = {};
    buffer_append(&unsent, bytes, size);
    buffer_append_text(&unsent, LAST_REQUEST(LAST_ID));
    json_t *replies = json_array();
    while (!take_replies(&unread, replies)) {
        if (unsent.count) {
            ssize_t sent = write(fd, unsent.items, min_u64(unsent.count, piece_bytes));
            ARRAY_REMOVE(&unsent, 0, sent > 0 ? (size_t)sent : 0);
            if (unsent.count == 0)
                shutdown(fd, SHUT_WR);
        }
        if (uv_run(&loop, UV_RUN_NOWAIT) == 0)
            break;
        char block[16384];
        ssize_t got = read(fd, block, sizeof block);
        FUZZ_CHECK(got > 0 || (got < 0 && errno == EAGAIN));
        buffer_append(&unread, block, got > 0 ? (size_t)got : 0);
    }
    close(fd);
    ARRAY_FREE(&unsent);
    ARRAY_FREE(&unread);
    return replies;
}

json_t *embedded_daemon_ask(const char *request) {
    json_t *replies = embedded_daemon_exchange(request, strlen(request), SIZE_MAX);
    FUZZ_CHECK(json_array_size(replies) == 1 || !uv_loop_alive(&loop));
    json_t *result = json_incref(json_object_get(json_array_get(replies, 0), "result"));
    json_decref(replies);
    return result;
}

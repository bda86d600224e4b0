#include "client/web/relay.h"

#include <microhttpd.h>
#include <string.h>

#include "client/core/channel.h"
#include "client/report/report.h"
#include "client/show/field.h"
#include "client/show/rows.h"
#include "client/web/exposition.h"

/* Within the ten seconds that Prometheus waits by default. */
constexpr int DAEMON_TIMEOUT_MS = 8000;

static const char *const readable_methods[] = {"status", "snapshot", "summary", "history",
                                               "events"};

typedef struct {
    const SocketPath *socket_path;
    Channel channel;
    Failure failure;
} Link;

static json_t *ask(void *context, const char *method, json_t *params) {
    Link *link = context;
    json_t *result = nullptr;
    if (link->channel.is_open || channel_open(&link->channel, link->socket_path, &link->failure))
        result = channel_call(&link->channel, method, params, DAEMON_TIMEOUT_MS, &link->failure);
    json_decref(params);
    return result;
}

Reply reply_error(unsigned status, const char *message) {
    Buffer body = {};
    buffer_append_text(&body, message);
    buffer_append(&body, "\n", 2);
    return (Reply){status, "text/plain; charset=utf-8", body.items};
}

static Reply reply_failure(const Failure *failure) {
    bool is_callers = failure->status == EXIT_USAGE || strcmp(failure->code, "not_found") == 0 ||
                      strcmp(failure->code, "too_large") == 0;
    return reply_error(is_callers ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_SERVICE_UNAVAILABLE,
                       failure->problem.text);
}

Reply relay_metrics(const SocketPath *socket_path) {
    Reply reply = {.status = MHD_HTTP_OK, .type = "text/plain; version=0.0.4; charset=utf-8"};
    size_t size;
    FILE *out = open_memstream(&reply.body, &size);
    if (!out)
        return reply_error(MHD_HTTP_INTERNAL_SERVER_ERROR, "out of memory");
    Link link = {.socket_path = socket_path};
    bool answered = exposition_print(out, ask, &link, true);
    channel_close(&link.channel);
    fclose(out);
    if (answered)
        return reply;
    free(reply.body);
    return reply_failure(&link.failure);
}

/* The page draws the same conclusions as the terminal's reports, from the same code. */
static void add_conclusions(json_t *result) {
    static const char *const kinds[] = {
        [WHOLE_MACHINE] = "machine", [WHOLE_TOTAL] = "total", [WHOLE_LISTED] = "listed"};
    const json_t *rows = json_object_get(result, "processes");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (row_maps_much(json_array_get(rows, i)))
            json_object_set_new(json_array_get(rows, i), "maps_much", json_true());
    if (!json_object_get(result, "totals"))
        return;
    json_t *wholes = json_object();
    for (int i = 0; i < account_metrics.count; i++) {
        if (account_metrics.metrics[i].kind != KIND_COUNTER)
            continue;
        Whole whole = report_whole(result, i);
        json_object_set_new(wholes, account_metrics.metrics[i].name,
                            json_pack("{s:f,s:f,s:s}", "listed", whole.listed, "whole", whole.whole,
                                      "kind", kinds[whole.kind]));
    }
    json_object_set_new(result, "wholes", wholes);
}

static bool is_readable(const char *method) {
    for (size_t i = 0; i < COUNT_OF(readable_methods); i++)
        if (strcmp(method, readable_methods[i]) == 0)
            return true;
    return false;
}

Reply relay_method(const SocketPath *socket_path, const char *method, const char *params) {
    if (!is_readable(method))
        return reply_error(MHD_HTTP_NOT_FOUND, "that method is not served");
    json_t *parsed = params ? json_loads(params, 0, nullptr) : json_object();
    if (!json_is_object(parsed)) {
        json_decref(parsed);
        return reply_error(MHD_HTTP_BAD_REQUEST, "params must be a JSON object");
    }
    Link link = {.socket_path = socket_path};
    json_t *result = ask(&link, method, parsed);
    channel_close(&link.channel);
    if (!result)
        return reply_failure(&link.failure);
    add_conclusions(result);
    Buffer body = {};
    buffer_append_json(&body, result);
    buffer_append(&body, "\n", 2);
    json_decref(result);
    return (Reply){MHD_HTTP_OK, "application/json", body.items};
}

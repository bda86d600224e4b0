#include "daemon/server/call.h"

#include <stdarg.h>
#include <string.h>

#include "common/text.h"
#include "daemon/server/peer.h"

constexpr int MESSAGE_BYTES = 1024;
constexpr int KEPT_OPENING_BYTES = 128;

static const char *const error_names[] = {
    [ERROR_PARSE] = "parse_error",
    [ERROR_INVALID_REQUEST] = "invalid_request",
    [ERROR_UNKNOWN_METHOD] = "unknown_method",
    [ERROR_INVALID_PARAMS] = "invalid_params",
    [ERROR_NOT_FOUND] = "not_found",
    [ERROR_UNAVAILABLE] = "unavailable",
    [ERROR_TOO_LARGE] = "too_large",
    [ERROR_BUSY] = "busy",
};

static struct iovec piece(const char *bytes, size_t size) {
    return (struct iovec){.iov_base = (void *)bytes, .iov_len = size};
}

static void send_line(Call *call, const char *key, Encoded value) {
    struct iovec pieces[] = {
        piece(call->opening.items, call->opening.count),
        piece(key, strlen(key)),
        piece(value.head, value.head_bytes),
        piece(value.body, value.body_bytes),
        piece("}\n", 2),
    };
    if (call->state != CALL_DISMISSED)
        peer_send(call->peer, pieces, COUNT_OF(pieces));
}

static void send_error(Call *call, ErrorCode code, const char *message) {
    char valid[MESSAGE_BYTES];
    text_copy(valid, sizeof valid, message, strlen(message));
    json_t *error = json_pack("{ssss}", "code", error_names[code], "message", valid);
    Buffer text = {};
    buffer_append_json(&text, error);
    send_line(call, ",\"error\":", (Encoded){.body = text.items, .body_bytes = text.count});
    ARRAY_FREE(&text);
    json_decref(error);
}

static bool send_result(Call *call, Encoded result) {
    size_t bytes = result.head_bytes + result.body_bytes;
    if (bytes <= MAX_REPLY_BYTES) {
        send_line(call, ",\"result\":", result);
        return true;
    }
    Problem problem;
    problem_set(&problem, "the reply would be %zu bytes, over the limit of %d MiB; ask for less",
                bytes, MAX_REPLY_BYTES >> 20);
    send_error(call, ERROR_TOO_LARGE, problem.text);
    return false;
}

static void end_call(Call *call) {
    json_decref(call->method);
    json_decref(call->params);
    if (call->opening.capacity > KEPT_OPENING_BYTES)
        ARRAY_FREE(&call->opening);
    *call = (Call){.peer = call->peer, .opening = call->opening};
    peer_ask_for_turn(call->peer);
}

void call_reply_encoded(Call *call, Encoded result) {
    send_result(call, result);
    end_call(call);
}

void call_reply(Call *call, json_t *result) {
    Buffer text = {};
    buffer_append_json(&text, result);
    json_decref(result);
    if (text.count)
        call_reply_encoded(call, (Encoded){.body = text.items, .body_bytes = text.count});
    else
        call_fail(call, ERROR_UNAVAILABLE, "the result could not be encoded");
    ARRAY_FREE(&text);
}

void call_fail(Call *call, ErrorCode code, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    send_error(call, code, message);
    end_call(call);
}

static void dismiss(Call *call) {
    call->state = CALL_DISMISSED;
    peer_ask_for_turn(call->peer);
}

void call_stream(Call *call, Encoded result) {
    if (call->state == CALL_OPEN) {
        Call *earlier = peer_find_call(call->peer, CALL_STREAMING);
        if (earlier)
            dismiss(earlier);
        call->state = CALL_STREAMING;
        peer_ask_for_turn(call->peer);
    }
    if (!send_result(call, result))
        dismiss(call);
}

size_t call_backlog_bytes(const Call *call) {
    return peer_backlog_bytes(call->peer);
}

void call_on_abandon(Call *call, CallHook *hook, void *context) {
    call->on_abandon = hook;
    call->abandon_context = context;
}

void call_on_drain(Call *call, CallHook *hook, void *context) {
    call->on_drain = hook;
    call->drain_context = context;
}

void call_abandon(Call *call) {
    if (call->on_abandon)
        call->on_abandon(call->abandon_context);
    end_call(call);
}

/* The id is echoed as it was typed, since a parsed number would not keep its digits. */
static void set_opening(Call *call, const Frame *frame, const json_t *id) {
    Buffer *opening = &call->opening;
    opening->count = 0;
    buffer_append_text(opening, "{\"id\":");
    if (!id)
        buffer_append_text(opening, "null");
    else if (frame->id)
        buffer_append(opening, frame->id, frame->id_bytes);
    else
        buffer_append_json(opening, id);
    for (size_t i = 0; i < opening->count; i++)
        if (opening->items[i] == '\n' || opening->items[i] == '\r')
            opening->items[i] = ' ';
}

static json_t *parse(const Frame *frame, json_error_t *error) {
    json_t *request = json_loadb(frame->text, frame->bytes, JSON_DECODE_ANY, error);
    if (!request && json_error_code(error) == json_error_numeric_overflow)
        request =
            json_loadb(frame->text, frame->bytes, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, error);
    return request;
}

void call_begin(Call *call, const Frame *frame) {
    const Peers *owner = call->peer->owner;
    json_error_t error;
    json_t *request = frame->too_large ? nullptr : parse(frame, &error);
    json_t *method = json_object_get(request, "method");
    json_t *params = json_object_get(request, "params");
    call->state = CALL_OPEN;
    set_opening(call, frame, json_object_get(request, "id"));
    if (frame->too_large) {
        call_fail(call, ERROR_TOO_LARGE, "the request is over the limit of %d KiB",
                  MAX_REQUEST_BYTES >> 10);
    } else if (!request) {
        call_fail(call, ERROR_PARSE, "not JSON: %s", error.text);
    } else if (!json_is_string(method)) {
        call_fail(call, ERROR_INVALID_REQUEST,
                  "a request is an object that names a method, like {\"method\":\"help\"}");
    } else if (params && !json_is_object(params) && !json_is_null(params)) {
        call_fail(call, ERROR_INVALID_PARAMS, "params: must be an object");
    } else {
        call->method = json_incref(method);
        call->params = json_is_object(params) ? json_incref(params) : nullptr;
        owner->handler(owner->context, call, json_string_value(method), call->params);
    }
    json_decref(request);
}

#include "daemon/server/framer.h"

#include <string.h>

/* MAX_DEPTH also bounds how often a byte is scanned again after a restart. */
constexpr int MAX_DEPTH = 64;
constexpr int KEPT_INPUT_BYTES = 512;

static const char byte_order_mark[3] = {'\xEF', '\xBB', '\xBF'};

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Whether a line reads as the middle of a request, from its first byte that is not blank. */
static bool continues_request(char first, bool indented) {
    return first != '{' && (indented || (first && strchr("\"}],0123456789", first)));
}

static void outline_end_member(Outline *outline, size_t at) {
    if (outline->depth == 1 && outline->id_at && !outline->id_end)
        outline->id_end = at;
}

static bool outline_take_token(Outline *outline, const char *text, size_t at) {
    char byte = text[at];
    bool in_array = outline->arrays & 1;
    bool in_word = outline->in_word;
    bool wants_value = outline->expect == EXPECT_VALUE;
    outline->in_word = false;
    switch (byte) {
    case '"':
        if (!wants_value && outline->expect != EXPECT_KEY)
            return false;
        outline->expect = wants_value ? EXPECT_COMMA : EXPECT_COLON;
        outline->in_string = true;
        outline->key_at = at;
        return true;
    case ':':
        if (outline->expect != EXPECT_COLON)
            return false;
        if (outline->depth == 1 && strncmp(text + outline->key_at, "\"id\"", 4) == 0) {
            outline->id_at = at + 1;
            outline->id_end = 0;
        }
        outline->expect = EXPECT_VALUE;
        return true;
    case ',':
        if (outline->expect != EXPECT_COMMA)
            return false;
        outline_end_member(outline, at);
        outline->expect = in_array ? EXPECT_VALUE : EXPECT_KEY;
        return true;
    case '{':
    case '[':
        if (!wants_value || outline->depth == MAX_DEPTH)
            return false;
        outline->depth++;
        outline->arrays = outline->arrays << 1 | (byte == '[');
        outline->expect = byte == '[' ? EXPECT_VALUE : EXPECT_KEY;
        return true;
    case '}':
    case ']':
        if (in_array != (byte == ']'))
            return false;
        outline_end_member(outline, at);
        outline->depth--;
        outline->arrays >>= 1;
        outline->expect = EXPECT_COMMA;
        return true;
    default:
        outline->in_word = true;
        outline->expect = EXPECT_COMMA;
        return in_word || wants_value;
    }
}

/* False if no object can go on with the byte at `at`. */
static bool outline_take(Outline *outline, const char *text, size_t at) {
    char byte = text[at];
    if (outline->in_string) {
        outline->in_string = outline->escaped || byte != '"';
        outline->escaped = !outline->escaped && byte == '\\';
        return byte != '\n';
    }
    if (is_blank(byte)) {
        outline->in_word = false;
        if (byte == '\n')
            outline->line_at = at + 1;
        return true;
    }
    if (byte == '{' && at == outline->line_at && !outline->restart_at)
        outline->restart_at = at;
    return outline_take_token(outline, text, at);
}

static const char *frame_text(const Framer *framer) {
    return framer->input.items + framer->start;
}

static size_t held_bytes(const Framer *framer) {
    return framer->input.count - framer->start;
}

static void skip_blanks(Framer *framer) {
    for (; held_bytes(framer) && is_blank(*frame_text(framer)); framer->start++)
        framer->indented = *frame_text(framer) != '\n';
}

static bool cut_frame(Framer *framer, size_t bytes, Frame *frame) {
    *frame = (Frame){.text = frame_text(framer), .bytes = bytes};
    if (framer->outline.id_end && framer->outline.id_end < bytes) {
        frame->id = frame->text + framer->outline.id_at;
        frame->id_bytes = framer->outline.id_end - framer->outline.id_at;
        for (; frame->id_bytes && is_blank(*frame->id); frame->id_bytes--)
            frame->id++;
        while (frame->id_bytes && is_blank(frame->id[frame->id_bytes - 1]))
            frame->id_bytes--;
    }
    framer->start += bytes;
    framer->scanned = 0;
    framer->mode = FRAMER_BETWEEN;
    framer->indented = framer->giving_up = false;
    skip_blanks(framer); /* so that a request's newline does not look like more work */
    return true;
}

static bool refuse_frame(Framer *framer, Frame *frame) {
    *frame = (Frame){.too_large = true};
    framer->in_remains = framer->outline.line_at > 0;
    framer->start += framer->scanned;
    framer->scanned = 0;
    framer->mode = FRAMER_DROPPED_LINE;
    return true;
}

/* The object broke. Where a later line may be a request of its own, the frame ends before it. */
static bool recover(Framer *framer, Frame *frame) {
    const Outline *outline = &framer->outline;
    if (outline->restart_at)
        return cut_frame(framer, outline->restart_at, frame);
    if (outline->line_at) {
        const char *line = frame_text(framer) + outline->line_at;
        const char *first = line;
        while (is_blank(*first))
            first++;
        if (!continues_request(*first, first > line))
            return cut_frame(framer, outline->line_at, frame);
        framer->in_remains = true;
    }
    framer->mode = FRAMER_BAD_LINE;
    return false;
}

static bool scan_object(Framer *framer, Frame *frame) {
    const char *text = frame_text(framer);
    for (size_t held = held_bytes(framer); framer->scanned < held;) {
        if (framer->scanned == MAX_REQUEST_BYTES)
            return refuse_frame(framer, frame);
        if (!outline_take(&framer->outline, text, framer->scanned))
            return recover(framer, frame);
        framer->scanned++;
        if (framer->outline.depth == 0)
            return cut_frame(framer, framer->scanned, frame);
    }
    return false;
}

static bool scan_bad_line(Framer *framer, Frame *frame) {
    const char *text = frame_text(framer);
    for (size_t held = held_bytes(framer); framer->scanned < held; framer->scanned++) {
        if (text[framer->scanned] == '\n')
            return cut_frame(framer, framer->scanned, frame);
        if (framer->scanned == MAX_REQUEST_BYTES)
            return refuse_frame(framer, frame);
        if (framer->scanned == sizeof byte_order_mark - 1 &&
            memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0) {
            cut_frame(framer, sizeof byte_order_mark, frame);
            return false;
        }
    }
    return false;
}

static void drop_line(Framer *framer) {
    const char *end = memchr(frame_text(framer), '\n', held_bytes(framer));
    framer->start = end ? (size_t)(end - framer->input.items) : framer->input.count;
    if (end)
        framer->mode = FRAMER_BETWEEN;
}

static void begin_frame(Framer *framer) {
    skip_blanks(framer);
    if (held_bytes(framer) == 0)
        return;
    char first = *frame_text(framer);
    framer->outline = (Outline){};
    framer->in_remains = framer->in_remains && continues_request(first, framer->indented);
    if (framer->in_remains)
        framer->mode = FRAMER_DROPPED_LINE;
    else
        framer->mode = first == '{' ? FRAMER_OBJECT : FRAMER_BAD_LINE;
}

bool framer_next(Framer *framer, bool at_end, Frame *frame) {
    while (framer_unscanned_bytes(framer)) {
        if (framer->mode == FRAMER_BETWEEN)
            begin_frame(framer);
        else if (framer->mode == FRAMER_DROPPED_LINE)
            drop_line(framer);
        else if (framer->mode == FRAMER_OBJECT ? scan_object(framer, frame)
                                               : scan_bad_line(framer, frame))
            return true;
    }
    if (framer->scanned == 0 || !(at_end || framer->giving_up))
        return false;
    size_t restart_at = framer->outline.restart_at;
    return cut_frame(framer, restart_at ? restart_at : framer->scanned, frame);
}

void framer_feed(Framer *framer, const char *bytes, size_t size) {
    ARRAY_REMOVE(&framer->input, 0, framer->start);
    framer->start = 0;
    framer->giving_up = false;
    buffer_append(&framer->input, bytes, size);
}

size_t framer_unscanned_bytes(const Framer *framer) {
    return held_bytes(framer) - framer->scanned;
}

void framer_trim(Framer *framer) {
    if (held_bytes(framer) == 0 && framer->input.capacity > KEPT_INPUT_BYTES) {
        ARRAY_FREE(&framer->input);
        framer->start = 0;
    }
}

bool framer_notice_silence(Framer *framer) {
    const Outline *outline = &framer->outline;
    if (framer->mode != FRAMER_OBJECT || !outline->restart_at || framer_unscanned_bytes(framer) ||
        outline->expect != EXPECT_COMMA || outline->in_string)
        return false;
    json_t *swallowed = json_loadb(frame_text(framer) + outline->restart_at,
                                   framer->scanned - outline->restart_at, 0, nullptr);
    framer->giving_up = json_object_get(swallowed, "method") != nullptr;
    json_decref(swallowed);
    return framer->giving_up;
}

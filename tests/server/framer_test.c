#include <string.h>

#include "common/units.h"
#include "daemon/server/framer.h"
#include "tests/support/support.h"

TestSuite(framer, .timeout = 120);

#define GOOD "{\"method\":\"a\"}"

static void describe_frames(Framer *framer, bool at_end, Buffer *out) {
    Frame frame;
    while (framer_next(framer, at_end, &frame)) {
        json_t *value = frame.too_large ? nullptr : json_loadb(frame.text, frame.bytes, 0, nullptr);
        const char *method = json_string_value(json_object_get(value, "method"));
        buffer_append_text(out, frame.too_large ? "L" : method ? method : "!");
        json_decref(value);
        framer_trim(framer);
    }
}

/* For each frame its method, "!" if it is no request or "L" if it is too large. "|" is the end of
 * the input, which arrives in random pieces of up to `most_bytes`. */
static const char *frames_of(const char *text, size_t size, Dice *dice, size_t most_bytes) {
    Framer framer = {};
    Buffer out = {};
    for (size_t at = 0; at < size;) {
        size_t piece = dice ? min_u64(size - at, 1 + dice_below(dice, most_bytes)) : size;
        framer_feed(&framer, text + at, piece);
        describe_frames(&framer, false, &out);
        at += piece;
    }
    buffer_append_text(&out, "|");
    describe_frames(&framer, true, &out);
    buffer_append(&out, "", 1);
    ARRAY_FREE(&framer.input);
    return scratch_keep(out.items);
}

static void expect_frames(const char *text, const char *wanted) {
    cr_expect_str_eq(frames_of(text, strlen(text), nullptr, 0), wanted, "whole: %.80s", text);
    cr_expect_str_eq(frames_of(text, strlen(text), &(Dice){1}, 1), wanted, "bytewise: %.80s", text);
}

static const char *padded(const char *before, size_t total_bytes, const char *after) {
    int padding = (int)(total_bytes - strlen(before) - strlen(after));
    return scratch_format("%s%*s%s", before, padding, "", after);
}

Test(framer, takes_requests_however_they_are_laid_out) {
    expect_frames(GOOD, "a|");
    expect_frames("\r\n\n \t" GOOD "\r\n\n", "a|");
    expect_frames("\xEF\xBB\xBF" GOOD "\n\xEF\xBB\xBF\n" GOOD, "aa|");
    expect_frames(GOOD GOOD " " GOOD "\n", "aaa|");
    expect_frames("{\r\n \"method\"\r\n : \"a\",\r\n \"params\":\r\n{\"x\":[\n1,\n{}]}\r\n}", "a|");
    expect_frames("{\"id\":\"}\\\"{\\\\\",\"method\":\"a\"}", "a|");
    expect_frames("{\"method\":\"b\",\"params\":\n" GOOD "\n}", "b|");
}

Test(framer, goes_on_after_a_bad_line) {
    const char *lines[] = {
        "hello",     "[1]",       "[",          "}",          "\"open",       "\xEF\xBB",
        "{oops}",    "{\"a\":1,", "{\"a\":\"x", "{\"a\":1",   "{\"a\"",       "{",
        "{\"a\":[}", "{\"a\":{",  "{\"a\":1,}", "{'a':\"{\"", "{\"a\":\"x\\", "{\"a\":tru}",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        expect_frames(scratch_format("%s\n" GOOD "\n", lines[i]), "!a|");
        expect_frames(scratch_format("%s\r\n  " GOOD, lines[i]), "!a|");
        expect_frames(scratch_format("%s\nhello\n" GOOD, lines[i]), "!!a|");
    }
}

Test(framer, gives_back_a_request_that_was_taken_for_a_value) {
    expect_frames("{\"method\":\n" GOOD "\n" GOOD "\n", "!aa|");
    expect_frames("{\"method\":\n" GOOD "\n", "|!a");
    expect_frames("{\"a\":[\n{\"b\":\n" GOOD, "|!!a");
}

Test(framer, refuses_a_broken_request_of_many_lines_once) {
    expect_frames("{\n  \"method\": \"b\"\n  \"params\": {\n    \"x\": 1\n  }\n}\n" GOOD, "!a|");
}

Test(framer, draws_the_size_limit_exactly) {
    expect_frames(padded("{\"method\":\"a\"", MAX_REQUEST_BYTES, "}"), "a|");
    expect_frames(padded("{\"method\":\"a\"", MAX_REQUEST_BYTES + 1, "}"), "L|");
    expect_frames(padded("{\"method\":\"", 200000, "\"}\n" GOOD), "La|");
    expect_frames(padded("x", 200000, "x\n" GOOD), "La|");
    expect_frames(padded("{\n\"x\":[\n1,", 200000, "\n2,\n3]\n}\n" GOOD), "La|");
    expect_frames(padded("", 200000, GOOD), "a|");
}

Test(framer, holds_nothing_of_an_endless_line) {
    Framer framer = {};
    Buffer out = {};
    const char *piece = padded("x", 4096, "x");
    for (int i = 0; i < 1000; i++) {
        framer_feed(&framer, piece, strlen(piece));
        describe_frames(&framer, false, &out);
        cr_assert_leq(framer.input.count, MAX_REQUEST_BYTES + 4096);
    }
    cr_expect_eq(out.count, 1);
    framer_trim(&framer);
    cr_expect_eq(framer.input.capacity, 0);
    ARRAY_FREE(&out);
}

Test(framer, finds_every_request_among_bad_lines_under_any_split) {
    static const char *const samples[][2] = {
        {GOOD, "a"},
        {GOOD "\r\n", "a"},
        {"{\n  \"method\": \"b\",\n  \"params\": {\"x\": [1, {}, \"]\\\\\"]}\n}\n", "b"},
        {"\xEF\xBB\xBF" GOOD, "a"},
        {"\n", ""},
        {"hello {\n", "!"},
        {"{\"method\":\"cut\n", "!"},
        {"{\"method\":\"b\"\n" GOOD, "!a"},
        {"{\"params\":\n" GOOD "\n" GOOD, "!aa"},
    };
    Dice dice = {20};
    for (int round = 0; round < 300; round++) {
        Buffer text = {};
        Buffer wanted = {};
        for (int i = 0; i < 30; i++) {
            const char *const *sample = samples[dice_below(&dice, COUNT_OF(samples))];
            buffer_append_text(&text, sample[0]);
            buffer_append_text(&wanted, sample[1]);
        }
        buffer_append(&wanted, "|", 2);
        cr_assert_str_eq(frames_of(text.items, text.count, &dice, 40), wanted.items);
        ARRAY_FREE(&text);
        ARRAY_FREE(&wanted);
    }
}

Test(framer, cuts_noise_the_same_under_any_split) {
    static const char *const tokens[] = {
        "{",  "}",  "[",       "]",    "\n", " ",  ":",   ",",  "1",       "\"a\"",
        "\"", "\\", "\"id\":", "\xEF", GOOD, "\n", "\n{", "\r", "{\"a\":", "\xEF\xBB\xBF"};
    Dice dice = {21};
    for (int round = 0; round < 2000; round++) {
        Buffer text = {};
        for (int i = 0; i < 40; i++)
            buffer_append_text(&text, tokens[dice_below(&dice, COUNT_OF(tokens))]);
        cr_assert_str_eq(frames_of(text.items, text.count, &dice, 6),
                         frames_of(text.items, text.count, nullptr, 0));
        ARRAY_FREE(&text);
    }
}

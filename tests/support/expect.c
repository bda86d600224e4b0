#include "tests/support/expect.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/scratch.h"

json_t *parse_json(const char *text) {
    json_error_t error;
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    REQUIRE(value, "not JSON (%s): %.2000s", error.text, text);
    return scratch_keep_json(value);
}

json_t *parse_quoted(const char *text) {
    char *copy = scratch_keep(alloc_string(text));
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return parse_json(copy);
}

const char *show_json(const json_t *value) {
    if (!value)
        return "absent";
    return scratch_keep(
        json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
}

static bool reads_as(const json_t *value, const char *text) {
    if (json_is_integer(value))
        return json_integer_value(value) == strtoll(text, nullptr, 10) &&
               strchr("-0123456789", *text);
    if (json_is_string(value))
        return strcmp(json_string_value(value), text) == 0;
    return value && strcmp(show_json(value), text) == 0;
}

static json_t *step_into(const json_t *parent, char *step) {
    if (!json_is_array(parent))
        return json_object_get(parent, step);
    char *equals = strchr(step, '=');
    if (!equals) {
        long index = strtol(step, nullptr, 10);
        return json_array_get(parent, (size_t)index + (index < 0 ? json_array_size(parent) : 0));
    }
    *equals = '\0';
    for (size_t i = 0; i < json_array_size(parent); i++)
        if (reads_as(json_object_get(json_array_get(parent, i), step), equals + 1))
            return json_array_get(parent, i);
    return nullptr;
}

json_t *find_at(const json_t *root, const char *path) {
    json_t *value = (json_t *)root;
    while (value && *path) {
        bool bracketed = *path == '[';
        path += bracketed || *path == '.';
        size_t length = strcspn(path, bracketed ? "]" : ".[");
        char step[256];
        snprintf(step, sizeof step, "%.*s", (int)length, path);
        value = step_into(value, step);
        path += length + (bracketed && path[length]);
    }
    return value;
}

static json_t *required(const json_t *root, const char *path, bool found, const char *kind) {
    REQUIRE(found, "no %s at %s in %.2000s", kind, path, show_json(root));
    return find_at(root, path);
}

json_t *value_at(const json_t *root, const char *path) {
    return required(root, path, find_at(root, path), "value");
}

double number_at(const json_t *root, const char *path) {
    const json_t *value = find_at(root, path);
    return json_number_value(required(root, path, json_is_number(value), "number"));
}

const char *text_at(const json_t *root, const char *path) {
    const json_t *value = find_at(root, path);
    return json_string_value(required(root, path, json_is_string(value), "string"));
}

size_t count_at(const json_t *root, const char *path) {
    const json_t *value = find_at(root, path);
    required(root, path, json_is_array(value) || json_is_object(value), "array or object");
    return json_array_size(value) + json_object_size(value);
}

static void report(const json_t *root, const char *path, const char *wanted, const char *file,
                   int line) {
    const json_t *found = find_at(root, path);
    cr_expect_fail("%s:%d: %s is %.1000s, not %s%s%.1500s", file, line, path, show_json(found),
                   wanted, found ? "" : ", in ", found ? "" : show_json(root));
}

void expect_near(const json_t *root, const char *path, double wanted, double tolerance,
                 const char *file, int line) {
    const json_t *found = find_at(root, path);
    if (!json_is_number(found) || !(fabs(json_number_value(found) - wanted) <= tolerance))
        report(root, path, scratch_format("%.15g (within %g)", wanted, tolerance), file, line);
}

void expect_value(const json_t *root, const char *path, const json_t *wanted, const char *file,
                  int line) {
    const json_t *found = find_at(root, path);
    if (found != wanted && !json_equal(found, wanted))
        report(root, path, show_json(wanted), file, line);
}

void expect_text(const json_t *root, const char *path, const char *wanted, const char *file,
                 int line) {
    expect_value(root, path, scratch_keep_json(json_string_nocheck(wanted)), file, line);
}

void expect_count(const json_t *root, const char *path, size_t wanted, const char *file, int line) {
    if (count_at(root, path) != wanted)
        report(root, path, scratch_format("%zu items", wanted), file, line);
}

void expect_contains(const char *text, const char *part, bool wanted, const char *file, int line) {
    if (!text || (strstr(text, part) != nullptr) != wanted)
        cr_expect_fail("%s:%d: \"%s\" is %s: %.3000s", file, line, part,
                       wanted ? "missing from" : "unwanted in", text ? text : "(nothing)");
}

/* Looking into JSON, and asserting on it. A path is keys, indexes and selectors:
 *
 *     system.gpu_percent    events[0].type    time[-1]    processes[pid=42].name
 *     unavailable[process.cpu_percent]
 *
 * The empty path is the value itself. A failed EXPECT lets the test go on. */
#pragma once

#include <jansson.h>

json_t *parse_json(const char *text);
/* With ' in place of ", which spares the backslashes. */
json_t *parse_quoted(const char *text);
const char *show_json(const json_t *value);

/* nullptr if there is nothing at `path`. */
json_t *find_at(const json_t *root, const char *path);
/* These fail the test unless a value of their kind is there. */
json_t *value_at(const json_t *root, const char *path);
double number_at(const json_t *root, const char *path);
const char *text_at(const json_t *root, const char *path);
size_t count_at(const json_t *root, const char *path);

#define EXPECT_NEAR(root, path, wanted, tolerance) \
    expect_near((root), (path), (wanted), (tolerance), __FILE__, __LINE__)
/* To the three decimals that the protocol promises. */
#define EXPECT_NUMBER(root, path, wanted) EXPECT_NEAR(root, path, wanted, 0.00101)
/* `wanted` is as for parse_quoted: "true", "'python'", "[1,2]". */
#define EXPECT_JSON(root, path, wanted) \
    expect_value((root), (path), parse_quoted(wanted), __FILE__, __LINE__)
#define EXPECT_NULL(root, path) expect_value((root), (path), json_null(), __FILE__, __LINE__)
#define EXPECT_ABSENT(root, path) expect_value((root), (path), nullptr, __FILE__, __LINE__)
#define EXPECT_TEXT(root, path, wanted) expect_text((root), (path), (wanted), __FILE__, __LINE__)
#define EXPECT_COUNT(root, path, wanted) expect_count((root), (path), (wanted), __FILE__, __LINE__)
/* On plain text. */
#define EXPECT_CONTAINS(text, part) expect_contains((text), (part), true, __FILE__, __LINE__)
#define EXPECT_LACKS(text, part) expect_contains((text), (part), false, __FILE__, __LINE__)

void expect_near(const json_t *root, const char *path, double wanted, double tolerance,
                 const char *file, int line);
void expect_value(const json_t *root, const char *path, const json_t *wanted, const char *file,
                  int line);
void expect_text(const json_t *root, const char *path, const char *wanted, const char *file,
                 int line);
void expect_count(const json_t *root, const char *path, size_t wanted, const char *file, int line);
void expect_contains(const char *text, const char *part, bool wanted, const char *file, int line);

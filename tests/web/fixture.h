/* `gpuprocctl serve` on a port that the system chose, and curl as its client. */
#pragma once

#include "tests/support/support.h"

constexpr int SUITE_TIMEOUT_S = 900;

#define DEMO SOURCE_ROOT "/demo/training.jsonl"

typedef struct {
    Program *program;
    const char *url; /* ends with a slash */
    const char *token;
} Served;

typedef struct {
    int status;
    const char *headers, *body;
} Response;

const char *token_path_of(const char *socket_path);
const char *first_line(const char *text);
/* The first line that the program prints, once it has. */
const char *await_line(Program *program);

/* `flags` may be nullptr. */
Served serve_start(const char *socket_path, Args flags);
/* `options` are curl's, and may be nullptr. */
Response http_request(const char *url, Args options);
/* With the token. `path` has no leading slash. */
Response serve_request(Served served, const char *path, Args options);

/* Names that are markup, quoting, escapes or controls to some reader. Ends with nullptr. */
extern const char *const hostile_names[];
/* A process of each of those names, in an app and with a script of that name, from pid 100 on. */
Mac *mac_with_hostile_names();

#include "client/web/commands.h"

#include "client/web/address.h"

const Flag serve_flag_listen = {
    .name = "listen",
    .value = {.kind = VALUE_TEXT, .name = "ADDRESS"},
    .help = "PORT, HOST or HOST:PORT (default: " LOOPBACK_HOST ":" DEFAULT_PORT ")",
};
const Flag serve_flag_allow_host = {
    .name = "allow-host",
    .value = {.kind = VALUE_TEXT, .name = "NAME"},
    .help = "Also answer requests for this host name; may be repeated",
};

const Command command_serve = {
    .name = "serve",
    .group = GROUP_SHARING,
    .summary = "Serve a web page, and /metrics for Prometheus",
    .description = "It is read-only, and only this machine can reach it unless --listen says "
                   "otherwise. Every request for data needs the token, which is kept beside the "
                   "socket in a file that only you can read. On a terminal it prints a link that "
                   "holds the token.",
    .flags = FLAGS(&serve_flag_listen, &serve_flag_allow_host),
    .examples = EXAMPLES({"gpuprocctl serve", "Charts in a browser"},
                         {"gpuprocctl serve --listen 0.0.0.0", "For a Prometheus elsewhere"}),
    .about_present = true,
    .program = "gpuproc-serve",
    .program_needs = "libmicrohttpd",
};

const Command command_window = {
    .name = "window",
    .group = GROUP_PRESENT,
    .summary = "Float a small live view above other windows",
    .description = "It needs no `serve`, and ends when the window is closed. Away from macOS it "
                   "opens the same view in the browser, and runs until Ctrl-C.",
    .examples = EXAMPLES({"gpuprocctl window &", "Keep an eye on a training run"}),
    .about_present = true,
    .program = "gpuproc-window",
    .program_needs = "libmicrohttpd",
};

#include "tests/web/fixture.h"

#include <string.h>

const char *token_path_of(const char *socket_path) {
    return scratch_format("%s.token", socket_path);
}

const char *first_line(const char *text) {
    return scratch_format("%.*s", (int)strcspn(text, "\r\n"), text);
}

const char *await_line(Program *program) {
    WAIT_UNTIL(program_has_ended(program) || strchr(program_out(program), '\n'));
    REQUIRE(!program->ended, "it exited with %d: %s", program->status, program_err(program));
    return first_line(program_out(program));
}

Served serve_start(const char *socket_path, Args flags) {
    const char *gpuprocctl = GPUPROCCTL;
    Args argv = ARGS(gpuprocctl, "serve", "--socket", socket_path, "--listen", "0");
    Served served = {.program = program_start((Launch){.argv = args_join(argv, flags)})};
    served.url = await_line(served.program);
    served.token = first_line(scratch_read(token_path_of(socket_path)));
    return served;
}

Response http_request(const char *url, Args options) {
    program_require("curl");
    Args argv = ARGS("curl", "-q", "-sSi", "--globoff", "--path-as-is", "--noproxy", "*", url);
    Outcome outcome = program_run((Launch){.argv = args_join(argv, options)});
    const char *end = strstr(outcome.out, "\r\n\r\n");
    if (!end)
        return (Response){.headers = "", .body = outcome.err};
    return (Response){
        .status = (int)strtol(outcome.out + strlen("HTTP/1.1 "), nullptr, 10),
        .headers = scratch_format("%.*s", (int)(end - outcome.out), outcome.out),
        .body = end + 4,
    };
}

Response serve_request(Served served, const char *path, Args options) {
    Args bearer = ARGS("-H", scratch_format("Authorization: Bearer %s", served.token));
    return http_request(scratch_format("%s%s", served.url, path), args_join(bearer, options));
}

const char *const hostile_names[] = {
    "<img src=x onerror=document.title=1>",
    "</td><script>document.title=1</script>",
    "a\"} 1\ngpuproc_forged{b=\"",
    "back\\slash\\",
    "\x1b[31mred",
    "\x07[31mred",
    "gpj.\xe2\x80\xaetxt\xe2\x80\xac",
    "模型 🚀",
    "(other)",
    "__proto__",
    "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
    nullptr,
};

Mac *mac_with_hostile_names() {
    Mac *mac = mac_create();
    json_object_set_new(value_at(mac->header, "machine"), "model", json_string(hostile_names[0]));
    mac_baseline(mac);
    for (int i = 0; hostile_names[i]; i++) {
        mac_use_gpu(mac, mac_spawn(mac, 100 + i, hostile_names[i]), 0.0625);
        mac_join_app(mac, 100 + i, 10 + i, hostile_names[i]);
        json_object_set_new(value_at(mac->now, scratch_format("processes.%d", 100 + i)), "script",
                            json_string(hostile_names[i]));
    }
    mac_read(mac, (MacStep){.gpu_j = 10});
    return mac;
}

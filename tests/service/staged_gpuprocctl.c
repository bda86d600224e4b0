/* The real `service` command, on a host that is a test's folder, beside a `serve` that opens no
 * port. This launchd_host keeps the library's out of the link, so the real launchd is out of reach.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/core/flags.h"
#include "client/core/program.h"
#include "client/service/plan.h"

extern const Command command_service;

static const char *setting(const char *name) {
    const char *value = getenv(name);
    if (!value || !*value)
        abort();
    return value;
}

LaunchdHost launchd_host() {
    return (LaunchdHost){
        .has_launchd = true,
        .volume = setting("STAGE_VOLUME"),
        .root_uid = (uid_t)strtoul(setting("STAGE_ROOT_UID"), nullptr, 10),
        .patience_ms = (int)strtol(setting("STAGE_PATIENCE_MS"), nullptr, 10),
    };
}

static int run_serve(const Invocation *invocation, Session *) {
    const char *address = invocation_text(invocation, &flag_service_listen);
    if (address && strcmp(address, "taken") == 0)
        return EXIT_FAILED;
    Path token = path_format("%s.token", invocation_text(invocation, &flag_socket));
    if (!file_replace(token.text, address ? address : "default", &(Failure){}))
        return EXIT_FAILED;
    pause();
    return EXIT_DONE;
}

int main(int argc, char **argv) {
    const Command serve = {.name = "serve", .flags = FLAGS(&flag_service_listen), .run = run_serve};
    return program_dispatch(SUBCOMMANDS(&command_service, &serve), &command_service, argc, argv);
}

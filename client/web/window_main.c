#include "client/core/program.h"
#include "client/web/commands.h"
#include "client/web/site.h"
#include "client/web/viewer.h"

/* It has a server of its own, on any free port and with a token that is never saved. */
static int run(const Invocation *, Session *session) {
    Site site = {};
    Failure failure = {.status = EXIT_FAILED};
    if (!address_parse(&site.address, LOOPBACK_HOST ":0", &failure.problem) ||
        !token_make(&site.token, &failure) || !site_start(&site, session, &failure))
        return failure_report(&failure);
    char link[URL_BYTES + LONGEST_TOKEN + 32];
    snprintf(link, sizeof link, "%s#token=%s&view=compact", site.url, site.token.text);
    bool shown = viewer_show(link, &failure);
    site_stop(&site);
    return shown ? EXIT_DONE : failure_report(&failure);
}

int main(int argc, char **argv) {
    return program_main(&command_window, run, argc, argv);
}

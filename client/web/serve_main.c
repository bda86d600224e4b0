#include <unistd.h>

#include "client/core/file.h"
#include "client/core/flags.h"
#include "client/core/program.h"
#include "client/show/rows.h"
#include "client/web/commands.h"
#include "client/web/site.h"

/* Anything but a terminal may be a log that others read. */
static void announce(const Site *site, const char *token_path) {
    if (isatty(STDOUT_FILENO))
        printf("%s#token=%s\n", site->url, site->token.text);
    else
        puts(site->url);
    say("serving the page and /metrics; the token is in %s", token_path);
    if (!address_is_loopback(&site->address))
        say("other machines can connect, and plain HTTP shows the token and process names to "
            "whoever can watch the network");
}

static int run(const Invocation *invocation, Session *session) {
    Site site = {};
    Problem problem;
    const char *listen = invocation_text(invocation, &serve_flag_listen);
    if (!address_parse(&site.address, listen ? listen : DEFAULT_PORT, &problem))
        return fail(EXIT_USAGE, "--listen: %s", problem.text);
    /* Not the session's: a private daemon's socket is in a new place each time. */
    SocketPath lasting;
    if (!socket_path_resolve(&lasting, invocation_text(invocation, &flag_socket), &problem))
        return fail(EXIT_USAGE, "%s", problem.text);
    Path token_path = path_format("%s.token", lasting.path);

    Keys hosts = {};
    do {
        const char *host =
            invocation_nth_text(invocation, &serve_flag_allow_host, (int)hosts.count);
        if (host && !address_has_host(host)) {
            ARRAY_FREE(&hosts);
            return fail(EXIT_USAGE,
                        "--allow-host: \"%s\" is not one host name; repeat the flag for each",
                        host);
        }
        *ARRAY_PUSH(&hosts) = host;
    } while (hosts.items[hosts.count - 1]);
    site.allowed_hosts = hosts.items;

    Failure failure;
    bool started =
        token_load(&site.token, token_path.text, &failure) && site_start(&site, session, &failure);
    if (started) {
        announce(&site, token_path.text);
        site_wait_for_signal();
        site_stop(&site);
    }
    ARRAY_FREE(&hosts);
    return started ? EXIT_DONE : failure_report(&failure);
}

int main(int argc, char **argv) {
    return program_main(&command_serve, run, argc, argv);
}

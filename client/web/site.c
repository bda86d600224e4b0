#include "client/web/site.h"

#include <microhttpd.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "client/web/assets.h"
#include "client/web/relay.h"
#include "common/text.h"

/* Each may hold two descriptors, and macOS gives a program 256. */
constexpr int MOST_CONNECTIONS = 100;
constexpr int IDLE_TIMEOUT_S = 20;

static const char *const fixed_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool only_reads(const char *verb) {
    return strcmp(verb, "GET") == 0 || strcmp(verb, "HEAD") == 0;
}

/* Ignoring `?since=1h` would pass the whole history off as that hour. */
static Reply route_method(const Site *site, struct MHD_Connection *connection, const char *method) {
    const char *params = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "params");
    if (MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, nullptr, nullptr) >
        (params ? 1 : 0))
        return reply_error(MHD_HTTP_BAD_REQUEST,
                           "the query takes only params, as in ?params={\"since\":\"1h\"}");
    return relay_method(&site->socket_path, method, params);
}

/* The page's own files hold no data, and must load for the page to send the token. That is never a
 * cookie, which a browser would also send to every other port of the machine. */
static Reply route(const Site *site, struct MHD_Connection *connection, const char *path,
                   const char *verb) {
    if (!address_answers_to(&site->address, header(connection, "Host"), site->allowed_hosts))
        return reply_error(MHD_HTTP_FORBIDDEN,
                           "this server does not answer to that host name: use its IP address, "
                           "or give the name to --listen or --allow-host");
    if (!only_reads(verb))
        return reply_error(MHD_HTTP_METHOD_NOT_ALLOWED, "this server is read-only");
    for (const Asset *asset = assets; asset->path; asset++)
        if (strcmp(path, asset->path) == 0)
            return (Reply){MHD_HTTP_OK, asset->type, alloc_string(asset->text)};
    if (!token_is_in(&site->token, header(connection, "Authorization")))
        return reply_error(MHD_HTTP_UNAUTHORIZED,
                           "this needs the header \"Authorization: Bearer TOKEN\"; the token is in "
                           "the file \"$(gpuprocctl socket-path).token\"");
    if (strcmp(path, "/metrics") == 0)
        return relay_metrics(&site->socket_path);
    if (text_skip(&path, "/api/"))
        return route_method(site, connection, path);
    return reply_error(MHD_HTTP_NOT_FOUND, "there is nothing at that path");
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(strlen(reply.body), reply.body, free);
    if (!response) {
        free(reply.body);
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", reply.type);
    for (size_t i = 0; i < COUNT_OF(fixed_headers); i++)
        MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
    if (reply.status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (reply.status == MHD_HTTP_METHOD_NOT_ALLOWED)
        MHD_add_response_header(response, "Allow", "GET, HEAD");
    enum MHD_Result queued = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result answer(void *site, struct MHD_Connection *connection, const char *path,
                              const char *verb, const char *, const char *, size_t *upload_bytes,
                              void **request_state) {
    if (*upload_bytes > 0)
        return MHD_NO;
    /* A reply to the first call, which brings only the headers, would close the connection. */
    if (!*request_state && only_reads(verb)) {
        *request_state = site;
        return MHD_YES;
    }
    return send_reply(connection, route(site, connection, path, verb));
}

static const int ending_numbers[] = {SIGINT, SIGTERM, SIGHUP};

/* But for those that are being ignored, as under nohup. */
static sigset_t ending_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(ending_numbers); i++) {
        struct sigaction action;
        if (sigaction(ending_numbers[i], nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, ending_numbers[i]);
    }
    return signals;
}

static bool open_session(Session *session, Failure *failure) {
    if (session_open(session)) {
        channel_close(&session->channel);
        return true;
    }
    *failure = session->failure;
    if (failure->status != EXIT_NO_DAEMON || session->is_replay || session->private_daemon.started)
        return false;
    say("%s; carrying on until one answers", failure->problem.text);
    return true;
}

bool site_start(Site *site, Session *session, Failure *failure) {
    Problem problem;
    int fd = address_listen(&site->address, &problem);
    if (fd < 0)
        return failure_set(failure, EXIT_FAILED, "%s", problem.text);
    if (!open_session(session, failure)) {
        close(fd);
        return false;
    }
    site->socket_path = session->socket_path;
    address_url(&site->address, site->url, sizeof site->url);

    json_object_seed(0); /* Before there are threads to race for it. */
    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    site->server =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
                         0, nullptr, nullptr, answer, site, MHD_OPTION_LISTEN_SOCKET, fd,
                         MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    return site->server || failure_set(failure, EXIT_FAILED, "libmicrohttpd could not start");
}

void site_stop(Site *site) {
    MHD_stop_daemon(site->server);
    site->server = nullptr;
}

bool site_has_signal() {
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ending_numbers); i++)
        if (sigismember(&pending, ending_numbers[i]))
            return true;
    return false;
}

void site_wait_for_signal() {
    sigset_t signals = ending_signals();
    int number;
    sigwait(&signals, &number);
}

void site_release_signals() {
    sigset_t signals = ending_signals();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

/* The HTTP server, on threads of its own. */
#pragma once

#include "client/core/session.h"
#include "client/web/address.h"
#include "client/web/token.h"

constexpr int URL_BYTES = HOST_BYTES + 32;

typedef struct {
    /* Set before site_start: */
    Address address;
    Token token;
    const char *const *allowed_hosts; /* see address_answers_to */

    char url[URL_BYTES]; /* without the token */
    SocketPath socket_path;
    struct MHD_Daemon *server;
} Site;

/* Opens the session too. A daemon that is merely away is no failure. */
bool site_start(Site *site, Session *session, Failure *failure);
void site_stop(Site *site);

/* From site_start on, SIGINT, SIGTERM and SIGHUP are held for these. */
bool site_has_signal();
void site_wait_for_signal();
void site_release_signals();

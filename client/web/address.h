/* Where the server listens, and the names that it answers to. */
#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include "common/problem.h"

#define LOOPBACK_HOST "127.0.0.1"
#define DEFAULT_PORT "7478"

constexpr int HOST_BYTES = 256;

typedef struct {
    char host[HOST_BYTES]; /* as typed, in lower case and without brackets */
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } socket;
} Address;

/* PORT, HOST or HOST:PORT, also as a URL. With no host it is loopback, never every interface. */
bool address_parse(Address *address, const char *typed, Problem *problem);
/* Whether it is HOST or HOST:PORT. No name is looked up. */
bool address_has_host(const char *typed);
bool address_is_loopback(const Address *address);
/* Returns the socket, or -1. Port 0 becomes the one that the system chose. */
int address_listen(Address *address, Problem *problem);
/* "http://127.0.0.1:7478/", for a browser on this machine. */
void address_url(const Address *address, char *url, size_t url_bytes);

/* Whether a Host header means this server, and not a site whose name was pointed at it. The port
 * is not compared, since a tunnel changes it. `also` ends with nullptr, and may be nullptr. */
bool address_answers_to(const Address *address, const char *host_header, const char *const *also);

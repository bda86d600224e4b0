#include "client/web/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "client/core/descriptor.h"
#include "common/text.h"

#define DIGITS "0123456789"
#define HOST_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyz.-_:%"

typedef struct {
    char text[HOST_BYTES];
    const char *host, *port; /* either may be empty */
} Parts;

static bool consists_of(const char *text, const char *characters) {
    return text[strspn(text, characters)] == '\0';
}

static bool split(Parts *parts, const char *typed) {
    if (!text_tidy(parts->text, sizeof parts->text, typed))
        return false;
    char *host = parts->text + (strncmp(parts->text, "http://", 7) == 0 ? 7 : 0);
    char *end = host + strlen(host);
    if (end > host && end[-1] == '/')
        *--end = '\0';
    char *colon = strrchr(host, ':');
    char *bracket = strchr(host, ']');
    if (*host == '[' && bracket && (bracket + 1 == end || bracket + 1 == colon)) {
        *bracket = '\0';
        host++;
        colon = bracket + 1 == colon ? colon : nullptr;
    } else if (colon != strchr(host, ':')) {
        colon = nullptr; /* a bare IPv6 address */
    }
    if (colon)
        *colon = '\0';
    size_t length = strlen(host);
    if (length > 1 && host[length - 1] == '.')
        host[length - 1] = '\0'; /* as Bonjour writes a name */
    bool only_port = !colon && consists_of(host, DIGITS);
    parts->host = only_port ? "" : host;
    parts->port = only_port ? host : colon ? colon + 1 : "";
    return consists_of(parts->host, HOST_CHARACTERS) && consists_of(parts->port, DIGITS) &&
           (*parts->host || *parts->port);
}

static unsigned port_of(const Address *address) {
    return ntohs(address->socket.any.sa_family == AF_INET ? address->socket.v4.sin_port
                                                          : address->socket.v6.sin6_port);
}

bool address_parse(Address *address, const char *typed, Problem *problem) {
    Parts parts;
    if (!split(&parts, typed))
        return problem_set(problem, "\"%s\" is not PORT, HOST or HOST:PORT", typed);
    if (strtoul(parts.port, nullptr, 10) > UINT16_MAX)
        return problem_set(problem, "%s is not a port: the highest is %d", parts.port, UINT16_MAX);
    bool is_default = !*parts.host || strcmp(parts.host, "localhost") == 0;
    *address = (Address){};
    snprintf(address->host, sizeof address->host, "%s", is_default ? LOOPBACK_HOST : parts.host);

    struct addrinfo *found;
    int error = getaddrinfo(address->host, *parts.port ? parts.port : DEFAULT_PORT,
                            &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error)
        return problem_set(problem, "cannot find %s: %s", address->host, gai_strerror(error));
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    memcpy(&address->socket, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

bool address_has_host(const char *typed) {
    Parts parts;
    return split(&parts, typed) && *parts.host;
}

bool address_is_loopback(const Address *address) {
    if (address->socket.any.sa_family == AF_INET)
        return ntohl(address->socket.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&address->socket.v6.sin6_addr);
}

int address_listen(Address *address, Problem *problem) {
    sa_family_t family = address->socket.any.sa_family;
    socklen_t size = family == AF_INET ? sizeof address->socket.v4 : sizeof address->socket.v6;
    int fd = descriptor_keep_private(socket(family, SOCK_STREAM, 0));
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, &address->socket.any, size) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, &address->socket.any, &size) == 0)
        return fd;
    problem_set(
        problem, "cannot listen on port %u of %s: %s%s", port_of(address), address->host,
        strerror(errno),
        errno == EADDRINUSE ? ". If that is not `serve` itself, choose another with --listen" : "");
    if (fd >= 0)
        close(fd);
    return -1;
}

void address_url(const Address *address, char *url, size_t url_bytes) {
    const char *host = address->host;
    if (address->socket.any.sa_family == AF_INET &&
        address->socket.v4.sin_addr.s_addr == INADDR_ANY)
        host = LOOPBACK_HOST;
    else if (strcmp(host, "::") == 0)
        host = "::1";
    bool brackets = strchr(host, ':');
    snprintf(url, url_bytes, "http://%s%s%s:%u/", brackets ? "[" : "", host, brackets ? "]" : "",
             port_of(address));
}

static bool parse_numeric(Address *address, const char *host) {
    *address = (Address){.socket.any.sa_family = strchr(host, ':') ? AF_INET6 : AF_INET};
    if (address->socket.any.sa_family == AF_INET)
        return inet_pton(AF_INET, host, &address->socket.v4.sin_addr) == 1;
    return inet_pton(AF_INET6, host, &address->socket.v6.sin6_addr) == 1;
}

/* Its host name, whole, short or as Bonjour gives it. */
static bool names_this_machine(const char *host) {
    char own[HOST_BYTES] = "";
    if (gethostname(own, sizeof own - 1) != 0)
        return false;
    size_t length = strcspn(own, ".");
    const char *domain = host + strcspn(host, ".");
    return strcasecmp(host, own) == 0 ||
           ((size_t)(domain - host) == length && strncasecmp(host, own, length) == 0 &&
            (!*domain || strcmp(domain, ".local") == 0));
}

bool address_answers_to(const Address *address, const char *host_header, const char *const *also) {
    Parts asked;
    if (!host_header || !split(&asked, host_header) || !*asked.host)
        return false;
    if (strcmp(asked.host, "localhost") == 0 || strcmp(asked.host, address->host) == 0)
        return true;
    for (Parts allowed; also && *also; also++)
        if (split(&allowed, *also) && strcmp(asked.host, allowed.host) == 0)
            return true;
    Address numeric;
    if (parse_numeric(&numeric, asked.host))
        return address_is_loopback(&numeric) || !address_is_loopback(address);
    return !address_is_loopback(address) && names_this_machine(asked.host);
}

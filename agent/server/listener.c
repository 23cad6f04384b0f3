#include "server/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BACKLOG = 128 };

/* Returns -1 and leaves errno on failure. */
static int listen_at(const char *host, int port)
{
    struct sockaddr_in ipv4 = { .sin_family = AF_INET, .sin_port = htons(port) };
    struct sockaddr_in6 ipv6 = { .sin6_family = AF_INET6, .sin6_port = htons(port) };
    bool is_ipv4 = inet_pton(AF_INET, host, &ipv4.sin_addr) == 1;
    if (!is_ipv4 && inet_pton(AF_INET6, host, &ipv6.sin6_addr) != 1) {
        errno = EADDRNOTAVAIL;
        return -1;
    }
    int fd = socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
    if (!is_ipv4)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
    int bound = is_ipv4 ? bind(fd, &ipv4, sizeof(ipv4)) : bind(fd, &ipv6, sizeof(ipv6));
    if (bound == 0 && listen(fd, BACKLOG) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

static int listen_everywhere(int port)
{
    int fd = listen_at("::", port);
    return fd < 0 && errno != EADDRINUSE ? listen_at("0.0.0.0", port) : fd;
}

int listener_open(const struct server_config *config, struct endpoint_file *file, struct error *error)
{
    const char *host = config->listen && *config->listen ? config->listen : "localhost";
    bool everywhere = strcmp(host, "all") == 0;
    if (strcmp(host, "localhost") == 0)
        host = "127.0.0.1";
    bool wildcard = everywhere || strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0;
    snprintf(file->address, sizeof(file->address), "%s", wildcard ? "127.0.0.1" : host);

    int first = config->first_port ? config->first_port : SERVER_FIRST_PORT;
    int last = config->first_port ? config->last_port : SERVER_LAST_PORT;
    for (int port = first; port == first || port <= last; port++) {
        int fd = everywhere ? listen_everywhere(port) : listen_at(host, port);
        if (fd >= 0) {
            file->port = port;
            return fd;
        }
        if (errno != EADDRINUSE) {
            error_set(error, "cannot listen on %s port %d: %s; change the option listen= or port=", host,
                      port, strerror(errno));
            return -1;
        }
    }
    if (last > first)
        error_set(error, "ports %d to %d are all taken; choose others with the option port=", first, last);
    else
        error_set(error, "port %d is taken; choose another with the option port=, or leave that out", first);
    return -1;
}

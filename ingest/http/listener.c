#include "ingest/http/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static struct addrinfo *resolve(const char *listen, struct error *err)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const char *colon = strrchr(listen, ':');
    int brackets = listen[0] == '[' && colon[-1] == ']';
    struct addrinfo *found = NULL;
    char host[NI_MAXHOST];
    int failure;

    snprintf(host, sizeof host, "%.*s", (int)(colon - listen) - 2 * brackets, listen + brackets);
    failure = getaddrinfo(host, colon + 1, &hints, &found);
    if (failure)
        error_set(err, "cannot listen on %s (%s)", listen, gai_strerror(failure));
    return failure ? NULL : found;
}

static bool is_loopback(const struct addrinfo *address)
{
    const struct sockaddr_in *four = (const void *)address->ai_addr;
    const struct sockaddr_in6 *six = (const void *)address->ai_addr;

    if (address->ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
    return ntohl(four->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static int listen_on(const struct addrinfo *address, const char *name, struct error *err)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int on = 1;

    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0
        && bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    error_set(err, "cannot listen on %s (%s)", name, strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

int listener_open(const struct config *config, struct error *err)
{
    struct addrinfo *address = resolve(config->listen, err);
    int fd;

    if (!address)
        return -1;
    if (is_loopback(address) || *config->tls_cert_file || config->allow_plain_http)
        fd = listen_on(address, config->listen, err);
    else
        fd = error_set(err,
                       "%s is beyond loopback: set tls_cert_file and tls_key_file, or "
                       "allow_plain_http, in %s",
                       config->listen, config->path);
    freeaddrinfo(address);
    return fd;
}

static void remove_if_dead(const struct sockaddr_un *address)
{
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct stat status;

    if (fd < 0)
        return;
    if (lstat(address->sun_path, &status) == 0 && S_ISSOCK(status.st_mode)
        && connect(fd, (const void *)address, sizeof *address) < 0 && errno == ECONNREFUSED)
        unlink(address->sun_path);
    close(fd);
}

int listener_open_for_proxy(const struct config *config, struct error *err)
{
    struct sockaddr_un path = {.sun_family = AF_UNIX};
    struct addrinfo address = {
        .ai_family = AF_UNIX, .ai_addr = (void *)&path, .ai_addrlen = sizeof path};
    int fd;

    if (!*config->proxy_users)
        return error_set(err,
                         "proxy_socket needs proxy_users, the user that the proxy runs as, in %s",
                         config->path);
    if (strlen(config->proxy_socket) >= sizeof path.sun_path)
        return error_set(err, "proxy_socket may have at most %zu bytes", sizeof path.sun_path - 1);
    snprintf(path.sun_path, sizeof path.sun_path, "%s", config->proxy_socket);
    remove_if_dead(&path);
    fd = listen_on(&address, config->proxy_socket, err);
    /* Anyone may connect, as to the other socket. access.c asks the kernel who did. */
    if (fd >= 0)
        chmod(config->proxy_socket, 0666);
    return fd;
}

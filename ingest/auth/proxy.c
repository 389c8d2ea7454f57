/* With proxy_secret_file the header reads SECRET:NAME. The two share one header, so that no part of
 * a proxy's config can add the secret to a name that the client sent. */
#include "ingest/auth/proxy.h"

#include <openssl/crypto.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>

#include "ingest/auth/users.h"

static const char *header_value(const struct request *request)
{
    return request_header(request, request->server->config->proxy_user_header);
}

bool proxy_names_somebody(const struct request *request)
{
    const char *value = header_value(request);

    return request->from_proxy && value && *value && value[strlen(value) - 1] != ':';
}

/* The kernel tells who is at the socket's other end, so its file's mode need not. */
static bool peer_is_the_proxy(const struct request *request)
{
    int fd =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct ucred peer;
    socklen_t size = sizeof peer;

    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0
           && users_include(request->server->config->proxy_users, peer.uid);
}

struct header_count {
    const char *name;
    int count;
};

static mhd_result count_header(void *data, enum MHD_ValueKind kind, const char *name,
                               const char *value)
{
    struct header_count *header = data;

    (void)kind;
    (void)value;
    header->count += strcasecmp(name, header->name) == 0;
    return MHD_YES;
}

static int check_sender(const struct request *request, struct error *err)
{
    struct header_count header = {request->server->config->proxy_user_header, 0};

    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, count_header, &header);
    if (header.count > 1)
        return error_set(err, "%s came twice: the proxy must replace the client's", header.name);
    if (!peer_is_the_proxy(request))
        return error_set(err, "only the server's proxy_users may name a user");
    return 0;
}

static int check_secret(const struct request *request, struct error *err)
{
    const struct buffer *secret = &request->server->proxy_secret;
    const char *header = request->server->config->proxy_user_header;
    const char *value = header_value(request);
    const char *colon = strchr(value, ':');

    if (secret->size == 0 && colon)
        return error_set(err, "%s holds a secret, but the server has no proxy_secret_file", header);
    if (secret->size == 0)
        return 0;
    if (!colon || (size_t)(colon - value) != secret->size
        || CRYPTO_memcmp(value, secret->data, secret->size) != 0)
        return error_set(
            err, "%s lacks the secret of proxy_secret_file, so the proxy did not set it", header);
    return 0;
}

int proxy_find_user(const struct request *request, uid_t *uid, struct error *err)
{
    size_t secret_size = request->server->proxy_secret.size;
    const char *name;

    if (check_sender(request, err) < 0 || check_secret(request, err) < 0)
        return -1;
    name = header_value(request) + (secret_size > 0 ? secret_size + 1 : 0);
    if (!users_find_uid(name, uid))
        return error_set(err, "you have logged in as '%.64s', who is no user of this cluster",
                         name);
    return 0;
}

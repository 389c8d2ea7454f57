#include "ingest/http/connections.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "common/base/clock.h"
#include "ingest/metrics.h"

#define UPLOAD_GRACE_MS 60000
#define NEVER INT64_MAX

struct connection {
    struct connection *next;
    struct connection **place; /* that points to this one */
    int fd;
    bool dropped;
    _Atomic int64_t waiting_since;
};

/* libmicrohttpd closes a socket only after its notice, so the descriptor is still this client's. */
static void drop_slowest(struct connections *connections)
{
    struct connection *slowest = NULL;

    for (struct connection *one = connections->first; one; one = one->next)
        if (!one->dropped && one->waiting_since < (slowest ? slowest->waiting_since : NEVER))
            slowest = one;
    if (!slowest)
        return;
    slowest->dropped = true;
    connections->count--;
    shutdown(slowest->fd, SHUT_RDWR);
    metrics_count(METRIC_CONNECTIONS_DROPPED, 1);
}

static struct connection *admit(struct connections *connections, int fd)
{
    struct connection *connection = calloc(1, sizeof *connection);

    if (!connection)
        return NULL;
    if (connections->count >= connections->most)
        drop_slowest(connections);
    connection->fd = fd;
    connection->waiting_since = deadline_in(0);
    connection->place = &connections->first;
    connection->next = connections->first;
    if (connection->next)
        connection->next->place = &connection->next;
    connections->first = connection;
    connections->count++;
    metrics_count(METRIC_CONNECTIONS, 1);
    return connection;
}

static void forget(struct connections *connections, struct connection *connection)
{
    *connection->place = connection->next;
    if (connection->next)
        connection->next->place = connection->place;
    connections->count -= !connection->dropped;
    metrics_count(METRIC_CONNECTIONS, -1);
    free(connection);
}

void connections_notice(void *connections, struct MHD_Connection *handle, void **context,
                        enum MHD_ConnectionNotificationCode event)
{
    struct connections *all = connections;

    pthread_mutex_lock(&all->lock);
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *context = admit(
            all, MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*context)
        forget(all, *context);
    pthread_mutex_unlock(&all->lock);
}

void connections_mark(struct MHD_Connection *handle, enum connection_state state)
{
    struct connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;

    if (connection && state == CONNECTION_WORKING)
        connection->waiting_since = NEVER;
    else if (connection)
        connection->waiting_since =
            deadline_in(state == CONNECTION_UPLOADING ? UPLOAD_GRACE_MS : 0);
}

/* Keeps slow clients from taking every connection: near the limit, each newcomer displaces the
 * client that has kept us waiting longest. Nobody is dropped while we work on their request, and a
 * node that has proved itself goes last. Thread-safe. */
#ifndef SITEPROF_INGEST_HTTP_CONNECTIONS_H
#define SITEPROF_INGEST_HTTP_CONNECTIONS_H

#include <microhttpd.h>
#include <pthread.h>

struct connections {
    pthread_mutex_t lock;
    struct connection *first;
    unsigned count; /* less those that were dropped and have yet to close */
    unsigned most;
};

enum connection_state {
    CONNECTION_WAITING, /* for the client to send or to read */
    CONNECTION_UPLOADING,
    CONNECTION_WORKING,
};

/* For MHD_OPTION_NOTIFY_CONNECTION, with a struct connections. */
void connections_notice(void *connections, struct MHD_Connection *handle, void **context,
                        enum MHD_ConnectionNotificationCode event);

void connections_mark(struct MHD_Connection *handle, enum connection_state state);

#endif

/* Serves the routes over HTTP or HTTPS, with a thread for each connection. */
#ifndef SITEPROF_INGEST_HTTP_HTTP_H
#define SITEPROF_INGEST_HTTP_HTTP_H

#include "ingest/server.h"

struct http;

struct http *http_start(const struct server *server, struct error *err);

/* Returns once the running handlers have. */
void http_stop(struct http *http);

#endif

/* The user whom the site's login proxy names, and whether it was the proxy that named them. */
#ifndef SITEPROF_INGEST_AUTH_PROXY_H
#define SITEPROF_INGEST_AUTH_PROXY_H

#include "ingest/http/request.h"

/* Whether the request came in on proxy_socket with a name in its header, true or not. */
bool proxy_names_somebody(const struct request *request);

/* For such a request. `err` is for the client to read, and never holds the secret. */
int proxy_find_user(const struct request *request, uid_t *uid, struct error *err);

#endif

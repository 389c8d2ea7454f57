/* The sockets that the daemon listens on. */
#ifndef SITEPROF_INGEST_HTTP_LISTENER_H
#define SITEPROF_INGEST_HTTP_LISTENER_H

#include "common/site/config.h"

/* Returns the descriptor. Beyond loopback it insists on TLS, or on the site's leave to go without.
 */
int listener_open(const struct config *config, struct error *err);

/* The Unix socket at proxy_socket. It replaces one that a dead daemon left. */
int listener_open_for_proxy(const struct config *config, struct error *err);

#endif

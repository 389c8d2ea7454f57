/* Requests to siteprofd, each with a fresh MUNGE credential that is good for that request alone. */
#ifndef SITEPROF_COMMON_SITE_CLIENT_H
#define SITEPROF_COMMON_SITE_CLIENT_H

#include <stdint.h>

#include "common/base/buffer.h"
#include "common/base/error.h"
#include "common/site/config.h"

struct client;

struct reply {
    long status;
    unsigned retry_after_s; /* 0 if the server named none */
    int64_t date_s;         /* by the server's clock, since the epoch; 0 if it named none */
    struct buffer body;     /* the caller releases it */
};

/* Keeps its connection between requests. `config` must outlive it. */
struct client *client_create(const struct config *config, struct error *err);
void client_destroy(struct client *client);

/* POSTs `body` to `path` (such as "/api/v1/uploads"), or with NULL GETs it, and gives up at
 * `deadline` (clock.h). Succeeds on a 2xx status alone. Otherwise `err` holds the server's own
 * words or "cannot reach URL (cause)", and reply->status is 0 if no answer came. */
int client_request(struct client *client, const char *path, const struct buffer *body,
                   int64_t deadline, struct reply *reply, struct error *err);

/* GETs `path` with `header`, such as "Name: value", in place of a credential. */
int client_get_with_header(struct client *client, const char *path, const char *header,
                           int64_t deadline, struct reply *reply, struct error *err);

#endif

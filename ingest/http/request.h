/* One HTTP request, from its first line to its answer. */
#ifndef SITEPROF_INGEST_HTTP_REQUEST_H
#define SITEPROF_INGEST_HTTP_REQUEST_H

#include <jansson.h>

#include "common/site/credential.h"
#include "ingest/auth/token.h"
#include "ingest/http/microhttpd.h"
#include "ingest/server.h"

enum proof {
    PROOF_NONE,
    PROOF_MUNGE,
    PROOF_LINK,
    PROOF_PROXY,
};

/* Who is asking, as access.c has established. */
struct asker {
    enum proof proof;
    const struct cluster *cluster; /* the holder of the key that vouches for `uid` */
    uid_t uid;
    int64_t only_job;             /* the one stored job that a link opens, or 0 */
    int64_t expires_s;            /* of a link */
    struct credential credential; /* with PROOF_MUNGE */
    struct buffer accounts;       /* that the asker manages */
    bool is_staff;
};

struct request {
    const struct server *server;
    struct MHD_Connection *connection;
    bool from_proxy; /* it came in on proxy_socket */
    int64_t started_ms;
    const char *method;
    char *target; /* the path and query, as sent */
    const struct route *route;
    const char *rest; /* of the path, after the route's prefix */
    struct asker asker;
    struct asker other_asker; /* by a browser's second proof, if it has one */
    struct buffer body;
    size_t received_bytes;
    PGconn *db;        /* while a handler runs, if its route needs one */
    struct pool *pool; /* that `db` is from */

    unsigned status; /* 0 until there is an answer */
    struct MHD_Response *response;
};

/* Each of these gives the request its answer. Those that refuse it return -1. */
int request_answer(struct request *request, unsigned status, struct MHD_Response *response,
                   const char *content_type);
int request_answer_json(struct request *request, json_t *json); /* takes the reference */
int request_refuse(struct request *request, unsigned status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For a failure of ours: the cause goes to the log, and the client is told to try again. */
int request_fail(struct request *request, const struct error *cause);
/* Tells the asker why a search found nothing, but fails if it lacked memory. */
int request_not_found(struct request *request, const struct error *cause);

/* The kind of such a failure, in words that anyone may read. */
const char *request_describe_failure(const struct error *cause);

const char *request_header(const struct request *request, const char *name);

/* Refuses a query that holds other parameters than `names`, which ends with NULL. */
int request_allow_parameters(struct request *request, const char *const names[]);
/* NULL if the parameter is absent or empty. */
const char *request_text(const struct request *request, const char *name);
/* Leaves `*value` alone if the parameter is absent or empty. */
int request_number(struct request *request, const char *name, int64_t least, int64_t most,
                   int64_t *value);

#endif

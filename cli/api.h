/* Asking siteprofd for JSON. */
#ifndef SITEPROF_CLI_API_H
#define SITEPROF_CLI_API_H

#include <jansson.h>

#include "common/site/client.h"

/* How long a person at a terminal waits for an answer. */
#define API_PATIENCE_MS 60000

struct api {
    struct config *config;
    struct client *client;
    struct buffer target; /* the path and query of the request */
    long status;          /* of the last answer; 0 if none came */
    unsigned retry_after_s;
};

/* Prepares a request for `path`, about the cluster that the config names, if it names one.
 * Call api_close() even if it fails. */
int api_open(struct api *api, const char *path, struct error *err);
/* Likewise about `cluster`, unless that is NULL; "" is for all. */
int api_open_about(struct api *api, const char *path, const char *cluster, struct error *err);
void api_close(struct api *api);

/* Adds to the query, unless `value` is NULL or "". */
int api_add_parameter(struct api *api, const char *name, const char *value, struct error *err);

/* Sends it as client_request() does, and tells a terminal if the answer is slow. */
int api_request(struct api *api, const struct buffer *body, int64_t deadline, struct reply *reply,
                struct error *err);

/* Sends the request, anew with each call. The answer must be an object with a list called `list`.
 */
json_t *api_get(struct api *api, const char *list, int64_t deadline, struct error *err);

/* Prints an answer or a report on stdout, in ASCII, so that it is safe on any terminal. */
void api_print_json(const json_t *json);

#endif

/* Every route that the daemon serves (docs/api.md). */
#ifndef SITEPROF_INGEST_API_ROUTES_H
#define SITEPROF_INGEST_API_ROUTES_H

#include "ingest/auth/access.h"

struct route {
    const char *method;
    const char *path; /* one that ends in '*' is a prefix */
    enum audience audience;
    enum pool_kind pool; /* of request->db */
    int (*handle)(struct request *request);
};

/* Sets request->route and request->rest, or refuses the request. */
int route_find(struct request *request, const char *path);

/* Runs the handler, with a database connection if the route needs one. */
void route_run(struct request *request);

int route_post_upload(struct request *request);
int route_list_jobs(struct request *request);
int route_get_job(struct request *request);
int route_get_profiles(struct request *request);
int route_get_tree(struct request *request);
int route_get_ranks(struct request *request);
int route_get_export(struct request *request);
int route_get_question(struct request *request);
int route_get_me(struct request *request);
int route_get_comparison(struct request *request);
int route_post_acknowledgement(struct request *request);
int route_get_array(struct request *request);
int route_post_merge(struct request *request);
int route_post_array_merge(struct request *request);
int route_get_login(struct request *request);
int route_get_health(struct request *request);
int route_get_metrics(struct request *request);
int route_get_page(struct request *request);
int route_get_static_file(struct request *request);

#endif

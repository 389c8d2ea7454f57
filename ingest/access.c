#include "ingest/access.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "ingest/log.h"
#include "ingest/users.h"

#define BEARER_SCHEME "Bearer "

static const char *after_scheme(const char *header, const char *scheme)
{
    return header && strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme)
                                                                      : NULL;
}

/* The key that decodes the credential tells whose uid it holds. */
static int identify_by_munge(struct request *request, const char *text)
{
    const struct clusters *clusters = &request->server->clusters;
    struct asker *asker = &request->asker;
    bool unchecked = false;
    struct error err;

    for (const struct cluster *cluster = clusters->list; cluster < clusters->list + clusters->count;
         cluster++) {
        if (cluster->key_holder != cluster)
            continue;
        switch (credential_decode(&asker->credential, text, cluster->munge_socket, &err)) {
        case CREDENTIAL_VALID:
            asker->cluster = cluster;
            asker->uid = asker->credential.uid;
            return 0;
        case CREDENTIAL_REFUSED:
            return request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                                  "the server refuses the MUNGE credential (%s)", err.text);
        case CREDENTIAL_UNCHECKED:
            log_line("cannot check a credential with the munged of %s (%s)", cluster->name,
                     err.text);
            unchecked = true;
            break;
        case CREDENTIAL_FOREIGN:
            break;
        }
    }
    if (unchecked)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                              "siteprofd cannot reach its munged now: try again later");
    return request_refuse(
        request, MHD_HTTP_UNAUTHORIZED,
        "the MUNGE credential is damaged, or made with a key that the server lacks");
}

static int identify_by_link(struct request *request, const char *text)
{
    const struct server *server = request->server;
    struct asker *asker = &request->asker;
    const struct cluster *cluster;
    struct error err;

    if (server->config->link_access == LINK_ACCESS_NONE)
        return request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                              "this site does not open reports by link: use 'siteprof report'");
    if (token_read(&asker->link, &server->link_key, text, time(NULL), &err) < 0)
        return request_refuse(request, MHD_HTTP_UNAUTHORIZED, "%s", err.text);
    cluster = clusters_find(&server->clusters, asker->link.cluster);
    if (!cluster || (!asker->link.only_job && server->config->link_access != LINK_ACCESS_USER))
        return request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                              "this link was withdrawn: get a new one from 'siteprof report'");
    asker->by_link = true;
    asker->cluster = cluster->key_holder;
    asker->uid = asker->link.uid;
    return 0;
}

int access_admit(struct request *request, enum audience audience)
{
    const char *header = request_header(request, "Authorization");
    const char *credential = after_scheme(header, CREDENTIAL_SCHEME);
    const char *token = after_scheme(header, BEARER_SCHEME);

    if (audience == AUDIENCE_ANYONE)
        return 0;
    if (audience == AUDIENCE_USERS && token)
        return identify_by_link(request, token);
    if (!credential)
        return request_refuse(
            request, MHD_HTTP_UNAUTHORIZED, "%s",
            audience == AUDIENCE_USERS
                ? "who is asking? Use 'siteprof report', or the link that it prints"
                : "an upload needs a MUNGE credential");
    if (identify_by_munge(request, credential) < 0)
        return -1;
    if (audience == AUDIENCE_NODES
        && !users_include(request->server->config->upload_users, request->asker.uid))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "uid %u may not upload: it is not in the server's upload_users",
                              request->asker.uid);
    return 0;
}

int access_confirm(struct request *request, enum audience audience)
{
    struct credential_request made = {request->method, request->target, &request->body};

    if (audience == AUDIENCE_ANYONE || request->asker.by_link
        || credential_is_for(&request->asker.credential, &made))
        return 0;
    return request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                          "the MUNGE credential was not made for this method, path and body");
}

const char *access_upload_cluster(struct request *request, const char *named)
{
    const struct cluster *holder = request->asker.cluster;
    const struct cluster *cluster = clusters_find(&request->server->clusters, named);

    if (cluster && cluster->key_holder == holder)
        return cluster->name;
    if (!*named && strcmp(holder->names_with_key, holder->name) == 0)
        return holder->name;
    request_refuse(request, MHD_HTTP_FORBIDDEN,
                   "the profile names the cluster '%.64s', but its MUNGE key is that of %s: "
                   "check cluster in the node's config",
                   named, holder->names_with_key);
    return NULL;
}

/* A uid means one person only among clusters that share a key. So another cluster's root, who can
 * be any uid there, is staff of that cluster at most. */
void access_add_scope(struct db_params *params, const struct request *request)
{
    const struct asker *asker = &request->asker;
    bool staff = users_include(request->server->config->staff, asker->uid);
    bool everywhere = staff && asker->cluster == &request->server->clusters.list[0];

    db_add_text(params, everywhere ? NULL : asker->cluster->names_with_key);
    db_add_number_if(params, !staff, asker->uid);
    db_add_number_if(params, asker->by_link && asker->link.only_job, asker->link.only_job);
}

/* A link stands for the job's owner, so that staff can pass one on. A link never yields another
 * that opens more or lasts longer. */
bool access_make_link(const struct request *request, int64_t stored_id, const char *cluster,
                      uid_t owner, char text[TOKEN_MAX_BYTES])
{
    const struct config *config = request->server->config;
    const struct asker *asker = &request->asker;
    bool one_job =
        config->link_access == LINK_ACCESS_JOB || (asker->by_link && asker->link.only_job);
    struct token token = {
        .only_job = one_job ? stored_id : 0,
        .uid = owner,
        .expires_s = asker->by_link ? asker->link.expires_s : time(NULL) + config->link_lifetime_s,
    };

    snprintf(token.cluster, sizeof token.cluster, "%s", cluster);
    return config->link_access != LINK_ACCESS_NONE
           && token_write(&token, &request->server->link_key, text) == 0;
}

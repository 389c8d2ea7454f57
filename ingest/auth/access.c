#include "ingest/auth/access.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <time.h>

#include "common/base/text.h"
#include "ingest/auth/users.h"
#include "ingest/log.h"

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
            asker->proof = PROOF_MUNGE;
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

static bool link_is_allowed(const struct token *link, enum link_access access)
{
    return link->only_job == TOKEN_LOGIN || access == LINK_ACCESS_USER
           || (access == LINK_ACCESS_JOB && link->only_job != 0);
}

static int identify_by_link(struct request *request, const char *text)
{
    const struct server *server = request->server;
    struct asker *asker = &request->asker;
    const struct cluster *cluster;
    struct token link;
    struct error err;

    if (server->link_key.size == 0)
        return request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                              "this site does not open reports by link: use 'siteprof report'");
    if (token_read(&link, &server->link_key, text, time(NULL), &err) < 0)
        return request_refuse(request, MHD_HTTP_UNAUTHORIZED, "%s", err.text);
    cluster = clusters_find(&server->clusters, link.cluster);
    if (!cluster || !link_is_allowed(&link, server->config->link_access))
        return request_refuse(request, MHD_HTTP_UNAUTHORIZED,
                              "this link was withdrawn: get a new one from 'siteprof login'");
    asker->proof = PROOF_LINK;
    asker->cluster = cluster->key_holder;
    asker->uid = link.uid;
    asker->only_job = link.only_job == TOKEN_LOGIN ? 0 : link.only_job;
    asker->expires_s = link.expires_s;
    return 0;
}

/* The kernel tells who is at the socket's other end, so its file's mode need not. */
static bool peer_is_the_proxy(const struct request *request)
{
    int fd =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    struct ucred peer;
    socklen_t size = sizeof peer;

    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0
           && users_include(request->server->config->proxy_users, peer.uid);
}

struct header_count {
    const char *name;
    int count;
};

static enum MHD_Result count_header(void *data, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    struct header_count *header = data;

    (void)kind;
    (void)value;
    header->count += strcasecmp(name, header->name) == 0;
    return MHD_YES;
}

static int identify_by_proxy(struct request *request, const char *name)
{
    struct asker *asker = &request->asker;
    struct header_count header = {request->server->config->proxy_user_header, 0};

    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, count_header, &header);
    if (header.count > 1)
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "%s came twice: the proxy must replace the client's", header.name);
    if (!peer_is_the_proxy(request))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "only the server's proxy_users may name a user");
    if (!users_find_uid(name, &asker->uid))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "you have logged in as '%.64s', who is no user of this cluster",
                              name);
    asker->proof = PROOF_PROXY;
    asker->cluster = &request->server->clusters.list[0];
    return 0;
}

static const char *what_is_needed(enum audience audience)
{
    if (audience == AUDIENCE_USERS)
        return "who is asking? Open the link that 'siteprof login' prints";
    return audience == AUDIENCE_NODES ? "an upload needs a MUNGE credential"
                                      : "this needs a MUNGE credential";
}

static int identify(struct request *request, enum audience audience)
{
    const char *header = request_header(request, "Authorization");
    const char *credential = after_scheme(header, CREDENTIAL_SCHEME);
    const char *token = after_scheme(header, BEARER_SCHEME);
    const char *name = request_header(request, request->server->config->proxy_user_header);

    if (credential)
        return identify_by_munge(request, credential);
    if (audience == AUDIENCE_USERS && request->from_proxy && name && *name)
        return identify_by_proxy(request, name);
    if (audience == AUDIENCE_USERS && token)
        return identify_by_link(request, token);
    return request_refuse(request, MHD_HTTP_UNAUTHORIZED, "%s", what_is_needed(audience));
}

int access_admit(struct request *request, enum audience audience)
{
    const struct server *server = request->server;
    struct asker *asker = &request->asker;

    if (audience == AUDIENCE_ANYONE)
        return 0;
    if (identify(request, audience) < 0)
        return -1;
    if (audience == AUDIENCE_NODES && !users_include(server->config->upload_users, asker->uid))
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "uid %u may not upload: it is not in the server's upload_users",
                              asker->uid);
    if (audience == AUDIENCE_USERS
        && managers_list_accounts(server->managers, asker->cluster, asker->uid, &asker->accounts)
               < 0)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory");
    return 0;
}

int access_confirm(struct request *request)
{
    struct credential_request made = {request->method, request->target, &request->body};

    if (request->asker.proof != PROOF_MUNGE || credential_is_for(&request->asker.credential, &made))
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

static bool has_home_key(const struct request *request)
{
    return request->asker.cluster == &request->server->clusters.list[0];
}

/* A uid means one person only among clusters that share a key. Under another key, a staff member's
 * uid may be anybody's, so only root counts, who can be any uid there anyway. */
static bool is_staff(const struct request *request)
{
    uid_t uid = request->asker.uid;

    return (has_home_key(request) || uid == 0)
           && users_include(request->server->config->staff, uid);
}

/* Those on which the asker is somebody, with commas between them; NULL for all. */
static const char *clusters_of(const struct request *request)
{
    bool everywhere = !request->asker.only_job && is_staff(request) && has_home_key(request);

    return everywhere ? NULL : request->asker.cluster->names_with_key;
}

/* A link to one job has none of its owner's roles: after a restore, its number may be another's. */
void access_add_scope(struct db_params *params, const struct request *request)
{
    const struct asker *asker = &request->asker;
    bool staff = !asker->only_job && is_staff(request);

    db_add_text(params, clusters_of(request));
    db_add_number_if(params, !staff, asker->uid);
    db_add_number_if(params, asker->only_job != 0, asker->only_job);
    db_add_text(params, asker->only_job ? NULL : asker->accounts.data);
}

int access_allow_questions(struct request *request)
{
    if (request->asker.only_job)
        return request_refuse(request, MHD_HTTP_FORBIDDEN,
                              "this link opens one job: get another from 'siteprof login'");
    return 0;
}

/* A browser sends a proxy's login along with a request that any other site's page makes. */
static bool comes_from_another_site(const struct request *request)
{
    const char *site = request_header(request, "Sec-Fetch-Site");
    const char *origin = request_header(request, "Origin");
    const char *ours = request->server->config->public_url;

    if (site)
        return strcmp(site, "same-origin") != 0;
    return origin && !(text_starts_with(ours, origin) && strchr("/", ours[strlen(origin)]));
}

int access_allow_staff_to_change(struct request *request)
{
    if (request->asker.only_job || !is_staff(request))
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "only staff may do this");
    if (request->asker.proof == PROOF_PROXY && comes_from_another_site(request))
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "another site's page may not do this");
    return 0;
}

const char *access_role(const struct request *request)
{
    if (request->asker.only_job)
        return "job";
    if (is_staff(request))
        return "staff";
    return request->asker.accounts.size > 0 ? "manager" : "user";
}

/* A link stands for the job's owner, so that staff can pass one on. It never opens more than its
 * maker may read, as a manager's would, and never outlasts the link that it was made with. */
bool access_make_link(const struct request *request, int64_t stored_id, const char *cluster,
                      uid_t owner, char text[TOKEN_MAX_BYTES])
{
    const struct config *config = request->server->config;
    const struct asker *asker = &request->asker;
    bool one_job = config->link_access == LINK_ACCESS_JOB || asker->only_job
                   || (owner != asker->uid && !is_staff(request));
    struct token token = {
        .only_job = one_job ? stored_id : 0,
        .uid = owner,
        .expires_s =
            asker->proof == PROOF_LINK ? asker->expires_s : time(NULL) + config->link_lifetime_s,
    };

    snprintf(token.cluster, sizeof token.cluster, "%s", cluster);
    return config->link_access != LINK_ACCESS_NONE
           && token_write(&token, &request->server->link_key, text) == 0;
}

int access_make_login(struct request *request, int64_t *expires_s, char text[TOKEN_MAX_BYTES])
{
    const struct server *server = request->server;
    struct token token = {
        .only_job = TOKEN_LOGIN,
        .uid = request->asker.uid,
        .expires_s = time(NULL) + server->config->login_lifetime_s,
    };

    if (server->link_key.size == 0)
        return request_refuse(request, MHD_HTTP_NOT_IMPLEMENTED,
                              "this site gives out no login links: its staff can set "
                              "link_secret_file under [server]");
    snprintf(token.cluster, sizeof token.cluster, "%s", request->asker.cluster->name);
    *expires_s = token.expires_s;
    if (token_write(&token, &server->link_key, text) < 0)
        return request_refuse(request, MHD_HTTP_SERVICE_UNAVAILABLE, "cannot sign a link");
    return 0;
}

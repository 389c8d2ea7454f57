#include "ingest/auth/access.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "common/base/text.h"
#include "ingest/auth/proxy.h"
#include "ingest/auth/users.h"
#include "ingest/log.h"

#define BEARER_SCHEME "Bearer "

/* The pages' tokens: a login's and a report's, with a comma between them. In Authorization they
 * would take the place of the password that a proxy asks for. */
#define TOKENS_HEADER "X-Siteprof-Tokens"
#define MOST_TOKENS 2

static const char *after_scheme(const char *header, const char *scheme)
{
    return header && strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme)
                                                                      : NULL;
}

/* A check that lacked memory has proved nothing against the asker. */
static int fail_for_memory(struct request *request)
{
    return request_fail(request, &(struct error){"out of memory for telling who is asking"});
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

static int read_link(const struct server *server, const char *text, struct asker *asker,
                     struct error *err)
{
    const struct cluster *cluster;
    struct token link;

    if (server->link_key.size == 0)
        return error_set(err, "this site does not open reports by link: use 'siteprof report'");
    if (token_read(&link, &server->link_key, text, time(NULL), err) < 0)
        return -1;
    cluster = clusters_find(&server->clusters, link.cluster);
    if (!cluster || !link_is_allowed(&link, server->config->link_access))
        return error_set(err, "this link was withdrawn: get a new one from 'siteprof login'");
    *asker = (struct asker){
        .proof = PROOF_LINK,
        .cluster = cluster->key_holder,
        .uid = link.uid,
        .only_job = link.only_job == TOKEN_LOGIN ? 0 : link.only_job,
        .expires_s = link.expires_s,
    };
    return 0;
}

/* The first valid proof tells who is asking. The last may still open a job that is closed to them.
 */
static void accept_proof(struct request *request, const struct asker *proven)
{
    if (request->asker.proof == PROOF_NONE)
        request->asker = *proven;
    else
        request->other_asker = *proven;
}

/* This and the next fail only for lack of memory. */
static int try_links(struct request *request, const char *tokens, struct error *refusal)
{
    for (int i = 0; i < MOST_TOKENS && tokens; i++) {
        const char *comma = strchr(tokens, ',');
        char text[TOKEN_MAX_BYTES];
        struct asker proven;

        snprintf(text, sizeof text, "%.*s", (int)strcspn(tokens, ","), tokens);
        errno = 0;
        if (read_link(request->server, text, &proven, refusal) == 0)
            accept_proof(request, &proven);
        else if (errno == ENOMEM)
            return -1;
        tokens = comma ? comma + 1 : NULL;
    }
    return 0;
}

static int try_proxy(struct request *request, struct error *refusal)
{
    struct asker proven = {.proof = PROOF_PROXY, .cluster = &request->server->clusters.list[0]};

    errno = 0;
    if (proxy_find_user(request, &proven.uid, refusal) < 0)
        return errno == ENOMEM ? -1 : 0;
    accept_proof(request, &proven);
    return 0;
}

static const char *what_is_needed(enum audience audience)
{
    if (audience == AUDIENCE_USERS)
        return "who is asking? Open the link that 'siteprof login' prints";
    return audience == AUDIENCE_NODES ? "an upload needs a MUNGE credential"
                                      : "this needs a MUNGE credential";
}

/* A browser may bring several proofs, and one that fails does not spoil the others. Behind a
 * proxy's login the refusal is never a 401, at which a browser would forget the password. */
static int identify_browser(struct request *request)
{
    const char *bearer = after_scheme(request_header(request, "Authorization"), BEARER_SCHEME);
    const char *tokens = bearer ? bearer : request_header(request, TOKENS_HEADER);
    bool proxied = proxy_names_somebody(request);
    struct error of_proxy;
    struct error of_links;

    error_set(&of_links, "%s", what_is_needed(AUDIENCE_USERS));
    if ((proxied && try_proxy(request, &of_proxy) < 0) || try_links(request, tokens, &of_links) < 0)
        return fail_for_memory(request);
    if (request->asker.proof != PROOF_NONE)
        return 0;
    if (proxied)
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "%s", of_proxy.text);
    return request_refuse(request, MHD_HTTP_UNAUTHORIZED, "%s", of_links.text);
}

static int identify(struct request *request, enum audience audience)
{
    const char *header = request_header(request, "Authorization");
    const char *credential = after_scheme(header, CREDENTIAL_SCHEME);

    if (credential)
        return identify_by_munge(request, credential);
    if (audience == AUDIENCE_USERS)
        return identify_browser(request);
    return request_refuse(request, MHD_HTTP_UNAUTHORIZED, "%s", what_is_needed(audience));
}

static bool has_home_key(const struct server *server, const struct asker *asker)
{
    return asker->cluster == &server->clusters.list[0];
}

/* A uid means one person only among clusters that share a key. Under another key, a staff member's
 * uid may be anybody's, so only root counts, who can be any uid there anyway. */
static int find_roles(const struct server *server, struct asker *asker)
{
    if (asker->proof == PROOF_NONE)
        return 0;
    if (has_home_key(server, asker) || asker->uid == 0) {
        asker->is_staff = users_include(server->config->staff, asker->uid);
        if (!asker->is_staff && errno == ENOMEM)
            return -1;
    }
    return managers_list_accounts(server->managers, asker->cluster, asker->uid, &asker->accounts);
}

static int admit_uploader(struct request *request)
{
    if (users_include(request->server->config->upload_users, request->asker.uid))
        return 0;
    if (errno == ENOMEM)
        return fail_for_memory(request);
    return request_refuse(request, MHD_HTTP_FORBIDDEN,
                          "uid %u may not upload: it is not in the server's upload_users",
                          request->asker.uid);
}

int access_admit(struct request *request, enum audience audience)
{
    const struct server *server = request->server;

    if (audience == AUDIENCE_ANYONE)
        return 0;
    if (identify(request, audience) < 0)
        return -1;
    if (audience == AUDIENCE_NODES)
        return admit_uploader(request);
    if (audience == AUDIENCE_USERS
        && (find_roles(server, &request->asker) < 0
            || find_roles(server, &request->other_asker) < 0))
        return fail_for_memory(request);
    return 0;
}

bool access_use_other_proof(struct request *request)
{
    struct asker first = request->asker;

    if (request->other_asker.proof == PROOF_NONE)
        return false;
    request->asker = request->other_asker;
    request->other_asker = first;
    return true;
}

int access_confirm(struct request *request)
{
    struct credential_request made = {request->method, request->target, &request->body};

    if (request->asker.proof != PROOF_MUNGE || credential_is_for(&request->asker.credential, &made))
        return 0;
    if (errno == ENOMEM)
        return fail_for_memory(request);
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

/* Those on which the asker is somebody, with commas between them; NULL for all. */
static const char *clusters_of(const struct request *request)
{
    const struct asker *asker = &request->asker;
    bool everywhere = !asker->only_job && asker->is_staff && has_home_key(request->server, asker);

    return everywhere ? NULL : asker->cluster->names_with_key;
}

/* A link to one job has none of its owner's roles: after a restore, its number may be another's. */
void access_add_scope(struct db_params *params, const struct request *request)
{
    const struct asker *asker = &request->asker;
    bool staff = !asker->only_job && asker->is_staff;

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
    if (request->asker.only_job || !request->asker.is_staff)
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "only staff may do this");
    if (request->asker.proof == PROOF_PROXY && comes_from_another_site(request))
        return request_refuse(request, MHD_HTTP_FORBIDDEN, "another site's page may not do this");
    return 0;
}

const char *access_role(const struct request *request)
{
    if (request->asker.only_job)
        return "job";
    if (request->asker.is_staff)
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
                   || (owner != asker->uid && !asker->is_staff);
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

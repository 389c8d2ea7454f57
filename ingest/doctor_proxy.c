/* It asks the site's own addresses who it is, claiming to be the user who runs it. */
#include "ingest/doctor_proxy.h"

#include <jansson.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/site/answer.h"
#include "common/site/client.h"
#include "ingest/auth/users.h"

#define HEADER_SIZE 1024

struct claim {
    const char *what;
    const char *cure;
    char header[HEADER_SIZE];
};

static struct claim claim_by_header(const struct config *config, const char *user)
{
    struct claim claim = {
        .what = "a forged header",
        .cure = "have the proxy replace that header wherever it leads to proxy_socket, and set "
                "proxy_secret_file",
    };

    snprintf(claim.header, sizeof claim.header, "%s: %s", config->proxy_user_header, user);
    return claim;
}

/* nginx takes $remote_user from the request, also where it checks no password. */
static struct claim claim_by_password(const char *user)
{
    struct claim claim = {
        .what = "a wrong password",
        .cure = "have the proxy check the password wherever it leads to proxy_socket",
    };
    char login[USERS_NAME_SIZE + 32];
    int length = snprintf(login, sizeof login, "%s:not-the-password", user);
    char *end = stpcpy(claim.header, "Authorization: Basic ");

    EVP_EncodeBlock((unsigned char *)end, (unsigned char *)login, length);
    return claim;
}

/* A proxy's page for logging in may also come with status 200. */
static bool names_a_role(const struct reply *reply)
{
    json_t *answer = json_loadb(reply->body.data, reply->body.size, 0, NULL);
    bool named = answer_value(answer, "role") != NULL;

    json_decref(answer);
    return named;
}

static enum verdict try_claim(struct diagnosis *diagnosis, char *url, const struct claim *claim)
{
    struct config at_url = *diagnosis->config;
    struct reply reply = {0};
    struct client *client;
    bool admitted;

    at_url.url = url;
    client = client_create(&at_url, &diagnosis->found);
    if (client)
        client_get_with_header(client, "/api/v1/me", claim->header, deadline_in(CHECK_PATIENCE_MS),
                               &reply, &diagnosis->found);
    admitted = names_a_role(&reply);
    client_destroy(client);
    buffer_release(&reply.body);
    if (reply.status == 0 || reply.status >= 500) {
        error_set(&diagnosis->cure, "start the proxy and siteprofd, and check public_url and "
                                    "ca_file; until then the proxy's login is untested");
        return VERDICT_WARNING;
    }
    if (!admitted)
        return VERDICT_OK;
    error_set(&diagnosis->cure, "%s, as share/siteprof/nginx.conf does", claim->cure);
    return diagnose(diagnosis, VERDICT_FAILED, "%s lets anybody in with %s", url, claim->what);
}

static enum verdict try_address(struct diagnosis *diagnosis, char *url)
{
    char user[USERS_NAME_SIZE];
    struct claim claim;
    enum verdict verdict;

    users_find_name(geteuid(), user);
    claim = claim_by_header(diagnosis->config, user);
    verdict = try_claim(diagnosis, url, &claim);
    if (verdict != VERDICT_OK)
        return verdict;
    claim = claim_by_password(user);
    return try_claim(diagnosis, url, &claim);
}

enum verdict check_proxy(struct diagnosis *diagnosis)
{
    const struct config *config = diagnosis->config;
    enum verdict verdict;

    if (!*config->proxy_socket)
        return diagnose(diagnosis, VERDICT_OK, "there is no proxy_socket, so no header counts");
    verdict = try_address(diagnosis, config->public_url);
    if (verdict == VERDICT_OK && strcmp(config->url, config->public_url) != 0)
        verdict = try_address(diagnosis, config->url);
    if (verdict != VERDICT_OK)
        return verdict;
    if (*config->proxy_secret_file)
        return diagnose(diagnosis, VERDICT_OK, "%s refuses a forged header and a wrong password",
                        config->public_url);
    error_set(&diagnosis->cure, "set proxy_secret_file, as share/siteprof/nginx.conf describes");
    return diagnose(diagnosis, VERDICT_WARNING,
                    "%s refuses a forged header, but another way through the proxy may not",
                    config->public_url);
}

#include "common/site/reach.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/site/api_terms.h"
#include "common/site/credential.h"

#define HEALTH_PATH "/api/v1/health"

/* MUNGE refuses a credential at about ten times this. */
#define CLOCK_GAP_S_MAX 30

int checkup_request(struct diagnosis *diagnosis, const char *path, const struct buffer *body,
                    struct reply *reply)
{
    struct client *client = client_create(diagnosis->config, &diagnosis->found);
    int result = -1;

    *reply = (struct reply){0};
    if (client)
        result = client_request(client, path, body, deadline_in(CHECK_PATIENCE_MS), reply,
                                &diagnosis->found);
    client_destroy(client);
    return result;
}

enum verdict check_munge(struct diagnosis *diagnosis)
{
    const struct credential_request request = {"GET", HEALTH_PATH, NULL};
    char *credential = credential_create(diagnosis->config, &request,
                                         deadline_in(CHECK_PATIENCE_MS), &diagnosis->found);

    if (!credential) {
        error_set(&diagnosis->cure,
                  "start munged (systemctl start munge), and check munge_socket and server_user "
                  "in %s. With Slurm's auth/slurm, run a munged for siteprof alone",
                  diagnosis->config->path);
        return VERDICT_FAILED;
    }
    free(credential);
    return diagnose(diagnosis, VERDICT_OK, "munged gives credentials");
}

static bool has_munge(const struct diagnosis *diagnosis)
{
    return check_munge(&(struct diagnosis){.config = diagnosis->config}) == VERDICT_OK;
}

static enum verdict diagnose_health(struct diagnosis *diagnosis, const json_t *health)
{
    const char *version = json_string_value(json_object_get(health, "version"));
    const char *url = diagnosis->config->url;

    if (!version) {
        error_set(&diagnosis->cure, "correct url in %s", diagnosis->config->path);
        return diagnose(diagnosis, VERDICT_FAILED, "%s does not answer as siteprofd does", url);
    }
    if (strcmp(version, SITEPROF_VERSION) == 0)
        return diagnose(diagnosis, VERDICT_OK, "siteprofd %s answers at %s", version, url);
    error_set(&diagnosis->cure, "install one release everywhere, on the server first, and "
                                "restart siteprofd");
    return diagnose(diagnosis, VERDICT_WARNING, "siteprofd is release %s, and this is %s", version,
                    SITEPROF_VERSION);
}

enum verdict check_daemon(struct diagnosis *diagnosis)
{
    enum verdict verdict = VERDICT_FAILED;
    struct reply reply;

    if (!has_munge(diagnosis))
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs munge");
    if (checkup_request(diagnosis, HEALTH_PATH, NULL, &reply) == 0) {
        json_t *health = json_loadb(reply.body.data, reply.body.size, 0, NULL);

        verdict = diagnose_health(diagnosis, health);
        json_decref(health);
    } else if (reply.status == HTTP_UNAVAILABLE) {
        error_set(&diagnosis->cure, "run `siteprof doctor --server` on the server");
    } else {
        error_set(&diagnosis->cure,
                  "start siteprofd (systemctl start siteprofd; journalctl -u siteprofd), and "
                  "check url, ca_file and listen in %s",
                  diagnosis->config->path);
    }
    buffer_release(&reply.body);
    return verdict;
}

enum verdict diagnose_clock(struct diagnosis *diagnosis, const char *other, int64_t before_s,
                            int64_t other_s)
{
    long long behind_s = other_s - time(NULL);
    long long ahead_s = before_s - other_s;

    if (behind_s <= CLOCK_GAP_S_MAX && ahead_s <= CLOCK_GAP_S_MAX)
        return diagnose(diagnosis, VERDICT_OK, "within %d s of %s's", CLOCK_GAP_S_MAX, other);
    error_set(&diagnosis->cure, "keep both machines' time by NTP (timedatectl set-ntp true)");
    return diagnose(diagnosis, VERDICT_FAILED, "%lld s %s %s's", ahead_s > 0 ? ahead_s : behind_s,
                    ahead_s > 0 ? "ahead of" : "behind", other);
}

enum verdict check_clock_against_daemon(struct diagnosis *diagnosis)
{
    int64_t before_s = time(NULL);
    struct reply reply;

    checkup_request(diagnosis, HEALTH_PATH, NULL, &reply);
    buffer_release(&reply.body);
    if (reply.date_s == 0)
        return diagnose(diagnosis, VERDICT_SKIPPED, "needs daemon");
    return diagnose_clock(diagnosis, "the server", before_s, reply.date_s);
}

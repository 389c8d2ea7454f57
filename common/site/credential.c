#include "common/site/credential.h"

#include <errno.h>
#include <munge.h>
#include <openssl/sha.h>
#include <pthread.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/hex.h"
#include "common/base/text.h"
#include "common/base/wait.h"

#define PAYLOAD_PRODUCT "siteprof/1"

/* libmunge and the user database take no deadline, so a thread asks them. It may outlive the
 * caller's patience: it owns copies of its input, and whoever finishes last frees them. */
struct signing {
    atomic_int holders;
    sem_t done;
    char *payload;
    char *socket;
    char *server_user;
    char *credential;
    struct error err;
};

static char *payload_create(const struct credential_request *request)
{
    const struct buffer *body = request->body;
    const char *bytes = body && body->data ? body->data : "";
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char hex[2 * sizeof digest + 1];
    char *payload;

    if (!SHA256((const unsigned char *)bytes, body ? body->size : 0, digest))
        return NULL;
    hex_write(hex, digest, sizeof digest);
    if (asprintf(&payload, PAYLOAD_PRODUCT " %s %s %s", request->method, request->target, hex) < 0)
        return NULL;
    return payload;
}

static munge_ctx_t context_create(const char *socket)
{
    munge_ctx_t context = munge_ctx_create();

    if (context && *socket && munge_ctx_set(context, MUNGE_OPT_SOCKET, socket) != EMUNGE_SUCCESS) {
        munge_ctx_destroy(context);
        return NULL;
    }
    return context;
}

static const char *describe_failure(munge_ctx_t context, munge_err_t status)
{
    const char *detail = munge_ctx_strerror(context);

    return detail ? detail : munge_strerror(status);
}

static int find_server_uid(const char *user, uid_t *uid, struct error *err)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char texts[16384];
    uint64_t number;

    if (text_to_number(user, UINT32_MAX - 1, &number)) {
        *uid = (uid_t)number;
        return 0;
    }
    if (getpwnam_r(user, &entry, texts, sizeof texts, &found) != 0 || !found)
        return error_set(err, "there is no user '%s' here: set server_user to siteprofd's uid",
                         user);
    *uid = found->pw_uid;
    return 0;
}

static void sign(struct signing *signing)
{
    munge_ctx_t context;
    munge_err_t status;
    uid_t server_uid = 0;

    if (find_server_uid(signing->server_user, &server_uid, &signing->err) < 0)
        return;
    context = context_create(signing->socket);
    if (!context) {
        error_set(&signing->err, "out of memory for a credential");
        return;
    }
    status = munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, server_uid);
    if (status == EMUNGE_SUCCESS)
        status = munge_encode(&signing->credential, context, signing->payload,
                              (int)strlen(signing->payload));
    if (status != EMUNGE_SUCCESS)
        error_set(&signing->err, "cannot get a MUNGE credential (%s)",
                  describe_failure(context, status));
    munge_ctx_destroy(context);
}

static void signing_let_go(struct signing *signing)
{
    if (atomic_fetch_sub(&signing->holders, 1) > 1)
        return;
    sem_destroy(&signing->done);
    free(signing->payload);
    free(signing->socket);
    free(signing->server_user);
    free(signing->credential);
    free(signing);
}

static void *signing_run(void *data)
{
    struct signing *signing = data;

    sign(signing);
    sem_post(&signing->done);
    signing_let_go(signing);
    return NULL;
}

/* The thread blocks all signals, which stay the caller's business. */
static int signing_start(struct signing *signing)
{
    pthread_t thread;
    sigset_t all;
    sigset_t before;
    int failure;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    signing->holders = 2;
    failure = pthread_create(&thread, NULL, signing_run, signing);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        signing->holders = 1;
        return -1;
    }
    pthread_detach(thread);
    return 0;
}

char *credential_create(const struct config *config, const struct credential_request *request,
                        int64_t deadline, struct error *err)
{
    struct signing *signing = calloc(1, sizeof *signing);
    char *credential = NULL;

    if (!signing) {
        error_set(err, "out of memory for a credential");
        return NULL;
    }
    signing->holders = 1;
    sem_init(&signing->done, 0, 0);
    signing->payload = payload_create(request);
    signing->socket = strdup(config->munge_socket);
    signing->server_user = strdup(config->server_user);
    if (!signing->payload || !signing->socket || !signing->server_user
        || signing_start(signing) < 0)
        error_set(err, "out of memory or threads for a credential");
    else if (!wait_for_semaphore(&signing->done, deadline))
        error_set(err, "cannot get a MUNGE credential (munged did not answer in time)");
    else if (!signing->credential)
        error_set(err, "%s", signing->err.text);
    else if (!(credential = strdup(signing->credential)))
        error_set(err, "out of memory for a credential");
    signing_let_go(signing);
    return credential;
}

static enum credential_verdict verdict_of(munge_err_t status)
{
    switch (status) {
    case EMUNGE_SUCCESS:
        return CREDENTIAL_VALID;
    case EMUNGE_CRED_EXPIRED:
    case EMUNGE_CRED_REWOUND:
    case EMUNGE_CRED_REPLAYED:
    case EMUNGE_CRED_UNAUTHORIZED:
        return CREDENTIAL_REFUSED;
    case EMUNGE_SNAFU:
    case EMUNGE_NO_MEMORY:
    case EMUNGE_SOCKET:
    case EMUNGE_TIMEOUT:
        return CREDENTIAL_UNCHECKED;
    default:
        return CREDENTIAL_FOREIGN;
    }
}

enum credential_verdict credential_decode(struct credential *credential, const char *text,
                                          const char *socket, struct error *err)
{
    munge_ctx_t context = context_create(socket);
    munge_err_t status;
    void *payload = NULL;
    int size = 0;

    *credential = (struct credential){.uid = (uid_t)-1};
    if (!context) {
        error_set(err, "out of memory");
        return CREDENTIAL_UNCHECKED;
    }
    status = munge_decode(text, context, &payload, &size, &credential->uid, NULL);
    if (status == EMUNGE_SUCCESS && buffer_append(&credential->payload, payload, (size_t)size) < 0)
        status = EMUNGE_NO_MEMORY;
    if (status != EMUNGE_SUCCESS)
        error_set(err, "%s", describe_failure(context, status));
    free(payload);
    munge_ctx_destroy(context);
    return verdict_of(status);
}

bool credential_is_for(const struct credential *credential,
                       const struct credential_request *request)
{
    char *expected = payload_create(request);
    bool same = expected && strlen(expected) == credential->payload.size
                && memcmp(expected, credential->payload.data, credential->payload.size) == 0;
    int cause = expected ? 0 : ENOMEM;

    free(expected);
    errno = cause;
    return same;
}

void credential_release(struct credential *credential)
{
    buffer_release(&credential->payload);
}

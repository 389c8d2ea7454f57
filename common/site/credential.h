/* MUNGE credentials that are good for one request to siteprofd and for nothing else.
 *
 * The payload names the request, so a credential cannot be moved to another one or shown to Slurm,
 * and only the server's uid may decode it. */
#ifndef SITEPROF_COMMON_SITE_CREDENTIAL_H
#define SITEPROF_COMMON_SITE_CREDENTIAL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/base/buffer.h"
#include "common/site/config.h"

/* The header is "Authorization: Munge CREDENTIAL". */
#define CREDENTIAL_SCHEME "Munge "

struct credential_request {
    const char *method;
    const char *target;        /* the path with its query, as sent */
    const struct buffer *body; /* NULL for none */
};

/* Returns a credential, which the caller frees. Gives up at `deadline` even if munged hangs. */
char *credential_create(const struct config *config, const struct credential_request *request,
                        int64_t deadline, struct error *err);

struct credential {
    uid_t uid;
    struct buffer payload;
};

enum credential_verdict {
    CREDENTIAL_VALID,
    CREDENTIAL_FOREIGN,   /* not made with this munged's key */
    CREDENTIAL_REFUSED,   /* expired, replayed or meant for another uid */
    CREDENTIAL_UNCHECKED, /* munged is away */
};

/* Asks the munged at `socket` ("" for the default). Release `credential` whatever the verdict. */
enum credential_verdict credential_decode(struct credential *credential, const char *text,
                                          const char *socket, struct error *err);
/* After a false, errno is ENOMEM if it could not tell. */
bool credential_is_for(const struct credential *credential,
                       const struct credential_request *request);
void credential_release(struct credential *credential);

#endif

/* The secret in a report's link: what it opens and until when, signed with the site's key. */
#ifndef SITEPROF_INGEST_AUTH_TOKEN_H
#define SITEPROF_INGEST_AUTH_TOKEN_H

#include <stdint.h>
#include <sys/types.h>

#include "common/base/buffer.h"
#include "common/base/error.h"

#define TOKEN_MAX_BYTES 160

/* In place of a job: the token is from `siteprof login`, and not from a report. */
#define TOKEN_LOGIN INT64_MAX

struct token {
    int64_t only_job; /* a stored job's id; 0 or TOKEN_LOGIN for all that the user may read */
    uid_t uid;
    int64_t expires_s; /* since the epoch */
    char cluster[65];  /* whose uid it is */
};

/* Refuses a short key, and one that others can read. */
int token_read_key(struct buffer *key, const char *path, struct error *err);
/* Likewise, for a secret that a header carries: letters and digits, without the line's end. */
int token_read_text_key(struct buffer *key, const char *path, struct error *err);

/* The text needs no escaping in a URL. */
int token_write(const struct token *token, const struct buffer *key, char text[TOKEN_MAX_BYTES]);

/* Succeeds for a token that this key signed and that has not expired by `now_s`. After a failure,
 * errno is ENOMEM if it could not tell. */
int token_read(struct token *token, const struct buffer *key, const char *text, int64_t now_s,
               struct error *err);

#endif

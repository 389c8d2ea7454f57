/* A token reads SIGNATURE.JOB.UID.EXPIRY.CLUSTER. The signature is the first half of an
 * HMAC-SHA-256 over all that follows it. */
#include "ingest/auth/token.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/files.h"
#include "common/base/hex.h"
#include "common/base/text.h"

#define KEY_MIN_BYTES 32
#define KEY_MAX_BYTES 4096
#define SIGNATURE_DIGITS 32

static int read_private_file(struct buffer *key, const char *path, struct error *err)
{
    struct stat status;

    if (buffer_read_file(key, path, KEY_MAX_BYTES, err) < 0)
        return -1;
    if (stat(path, &status) < 0 || (status.st_mode & S_IRWXO))
        return error_set(err, "every user has access to the secret in %s: run 'chmod 600' on it",
                         path);
    return 0;
}

int token_read_key(struct buffer *key, const char *path, struct error *err)
{
    if (read_private_file(key, path, err) < 0)
        return -1;
    if (key->size < KEY_MIN_BYTES)
        return error_set(err,
                         "the secret in %s is too short: fill it with 'head -c %d /dev/urandom'",
                         path, KEY_MIN_BYTES);
    return 0;
}

int token_read_text_key(struct buffer *key, const char *path, struct error *err)
{
    size_t length = 0;

    if (read_private_file(key, path, err) < 0)
        return -1;
    while (length < key->size && isalnum((unsigned char)key->data[length]))
        length++;
    if (length < KEY_MIN_BYTES || (length < key->size && strcmp(key->data + length, "\n") != 0))
        return error_set(err,
                         "the secret in %s must be one line of %d or more letters and digits: "
                         "fill it with 'openssl rand -hex %d'",
                         path, KEY_MIN_BYTES, KEY_MIN_BYTES);
    key->size = length;
    return 0;
}

static int sign(const char *claims, const struct buffer *key, char signature[SIGNATURE_DIGITS + 1])
{
    unsigned char digest[EVP_MAX_MD_SIZE];

    if (!HMAC(EVP_sha256(), key->data, (int)key->size, (const unsigned char *)claims,
              strlen(claims), digest, NULL)) {
        errno = ENOMEM;
        return -1;
    }
    hex_write(signature, digest, SIGNATURE_DIGITS / 2);
    return 0;
}

int token_write(const struct token *token, const struct buffer *key, char text[TOKEN_MAX_BYTES])
{
    char *claims = text + SIGNATURE_DIGITS + 1;

    snprintf(claims, TOKEN_MAX_BYTES - SIGNATURE_DIGITS - 1, "%" PRId64 ".%u.%" PRId64 ".%s",
             token->only_job, token->uid, token->expires_s, token->cluster);
    if (sign(claims, key, text) < 0)
        return -1;
    text[SIGNATURE_DIGITS] = '.';
    return 0;
}

static bool is_signed(const char *text, const struct buffer *key)
{
    char signature[SIGNATURE_DIGITS + 1];

    return strlen(text) > SIGNATURE_DIGITS && text[SIGNATURE_DIGITS] == '.'
           && sign(text + SIGNATURE_DIGITS + 1, key, signature) == 0
           && CRYPTO_memcmp(signature, text, SIGNATURE_DIGITS) == 0;
}

static bool read_claims(struct token *token, const char *claims)
{
    char copy[TOKEN_MAX_BYTES];
    char *rest = copy;
    uint64_t job;
    uint64_t uid;
    uint64_t expires_s;

    snprintf(copy, sizeof copy, "%s", claims);
    if (!text_to_number(strsep(&rest, "."), INT64_MAX, &job)
        || !text_to_number(strsep(&rest, "."), UINT32_MAX, &uid)
        || !text_to_number(strsep(&rest, "."), INT64_MAX, &expires_s) || !rest)
        return false;
    *token = (struct token){(int64_t)job, (uid_t)uid, (int64_t)expires_s, ""};
    snprintf(token->cluster, sizeof token->cluster, "%s", rest);
    return true;
}

int token_read(struct token *token, const struct buffer *key, const char *text, int64_t now_s,
               struct error *err)
{
    errno = 0;
    if (!is_signed(text, key) || !read_claims(token, text + SIGNATURE_DIGITS + 1))
        return error_set(err, "this link is not valid: copy all of it, or get a new one from "
                              "'siteprof login'");
    if (token->expires_s <= now_s)
        return error_set(err, "this link has expired: get a new one from 'siteprof login'");
    return 0;
}

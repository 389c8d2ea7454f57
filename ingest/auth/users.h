/* Lists of users in the config file, held against this machine's user database. After a look-up
 * that finds nobody, errno is ENOMEM if that may be for lack of memory. */
#ifndef SITEPROF_INGEST_AUTH_USERS_H
#define SITEPROF_INGEST_AUTH_USERS_H

#include <stdbool.h>
#include <sys/types.h>

/* `list` has names, uids and @groups, with commas between them. */
bool users_include(const char *list, uid_t uid);

#define USERS_NAME_SIZE 256

/* Whether a list would take `item` for a user's name, and not for a uid or a group. */
bool users_is_plain_name(const char *item);

/* By name alone: digits are not taken for a uid. */
bool users_find_uid(const char *name, uid_t *uid);
/* `name` is "" if the uid has none. */
void users_find_name(uid_t uid, char name[USERS_NAME_SIZE]);

/* Logs each name that this machine does not know, as a mistyped one would just match nobody. */
void users_log_unknown(const char *key, const char *list);

#endif

/* Lists of users in the config file, held against this machine's user database. */
#ifndef SITEPROF_INGEST_USERS_H
#define SITEPROF_INGEST_USERS_H

#include <stdbool.h>
#include <sys/types.h>

/* `list` has names, uids and @groups, with commas between them. */
bool users_include(const char *list, uid_t uid);

/* Logs each name that this machine does not know, as a mistyped one would just match nobody. */
void users_log_unknown(const char *key, const char *list);

#endif

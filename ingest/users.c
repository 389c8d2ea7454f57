#include "ingest/users.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"
#include "ingest/log.h"

/* Room for the texts of one entry; a group's entry lists all its members. */
#define ENTRY_BYTES MIB

static bool find_uid(const char *name, uid_t *uid, char *texts)
{
    struct passwd entry;
    struct passwd *found = NULL;
    uint64_t number;

    if (text_to_number(name, UINT32_MAX, &number))
        *uid = (uid_t)number;
    else if (getpwnam_r(name, &entry, texts, ENTRY_BYTES, &found) == 0 && found)
        *uid = found->pw_uid;
    else
        return false;
    return true;
}

static bool is_user(const char *name, uid_t uid, char *texts)
{
    uid_t named;

    return find_uid(name, &named, texts) && named == uid;
}

static bool has_group(const struct passwd *user, gid_t gid)
{
    int count = 0;
    gid_t *gids;
    bool has = false;

    getgrouplist(user->pw_name, user->pw_gid, NULL, &count);
    gids = calloc((size_t)count, sizeof *gids);
    if (gids && getgrouplist(user->pw_name, user->pw_gid, gids, &count) >= 0)
        for (int i = 0; i < count; i++)
            has |= gids[i] == gid;
    free(gids);
    return has;
}

static bool is_in_group(const char *name, uid_t uid, char *texts)
{
    struct group group;
    struct group *found_group = NULL;
    struct passwd user;
    struct passwd *found_user = NULL;

    return getgrnam_r(name, &group, texts, ENTRY_BYTES, &found_group) == 0 && found_group
           && getpwuid_r(uid, &user, texts, ENTRY_BYTES, &found_user) == 0 && found_user
           && has_group(&user, group.gr_gid);
}

bool users_include(const char *list, uid_t uid)
{
    char *texts = malloc(ENTRY_BYTES);
    char *copy = strdup(list);
    char *rest = copy;
    bool included = false;
    const char *item;

    while (texts && !included && (item = strsep(&rest, ",")))
        included = item[0] == '@' ? is_in_group(item + 1, uid, texts) : is_user(item, uid, texts);
    free(copy);
    free(texts);
    return included;
}

static bool is_known(const char *item, char *texts)
{
    struct group group;
    struct group *found_group = NULL;
    uid_t uid;

    if (item[0] != '@')
        return find_uid(item, &uid, texts);
    return getgrnam_r(item + 1, &group, texts, ENTRY_BYTES, &found_group) == 0 && found_group;
}

void users_log_unknown(const char *key, const char *list)
{
    char *texts = malloc(ENTRY_BYTES);
    char *copy = strdup(list);
    char *rest = copy;
    const char *item;

    while (texts && (item = strsep(&rest, ",")))
        if (*item && !is_known(item, texts))
            log_line("%s lists '%s', which is no user or @group here", key, item);
    free(copy);
    free(texts);
}

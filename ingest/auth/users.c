#include "ingest/auth/users.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "ingest/log.h"

/* Room for the texts of one entry; a group's entry lists all its members. */
#define ENTRY_BYTES MIB
#define USER_ENTRY_BYTES (16 * KIB)

bool users_is_plain_name(const char *item)
{
    uint64_t number;

    return item[0] != '@' && !text_to_number(item, UINT32_MAX, &number);
}

bool users_find_uid(const char *name, uid_t *uid)
{
    struct passwd entry;
    struct passwd *found = NULL;
    char texts[USER_ENTRY_BYTES];

    errno = 0;
    if (getpwnam_r(name, &entry, texts, sizeof texts, &found) != 0 || !found)
        return false;
    *uid = found->pw_uid;
    return true;
}

void users_find_name(uid_t uid, char name[USERS_NAME_SIZE])
{
    struct passwd entry;
    struct passwd *found = NULL;
    char texts[USER_ENTRY_BYTES];

    errno = 0;
    if (getpwuid_r(uid, &entry, texts, sizeof texts, &found) != 0)
        found = NULL;
    snprintf(name, USERS_NAME_SIZE, "%s", found ? found->pw_name : "");
}

static bool find_uid(const char *item, uid_t *uid)
{
    uint64_t number;

    if (!text_to_number(item, UINT32_MAX, &number))
        return users_find_uid(item, uid);
    *uid = (uid_t)number;
    return true;
}

static bool is_user(const char *item, uid_t uid)
{
    uid_t named;

    return find_uid(item, &named) && named == uid;
}

static bool has_group(const struct passwd *user, gid_t gid)
{
    int count = 0;
    gid_t *gids;
    bool has = false;

    getgrouplist(user->pw_name, user->pw_gid, NULL, &count);
    gids = count > 0 ? calloc((size_t)count, sizeof *gids) : NULL;
    if (gids && getgrouplist(user->pw_name, user->pw_gid, gids, &count) >= 0)
        for (int i = 0; i < count; i++)
            has |= gids[i] == gid;
    free(gids);
    return has;
}

static bool is_in_group(const char *name, uid_t uid)
{
    char *texts = malloc(ENTRY_BYTES);
    struct group group;
    struct group *found_group = NULL;
    struct passwd user;
    struct passwd *found_user = NULL;
    bool is_in = texts && getgrnam_r(name, &group, texts, ENTRY_BYTES, &found_group) == 0
                 && found_group && getpwuid_r(uid, &user, texts, ENTRY_BYTES, &found_user) == 0
                 && found_user && has_group(&user, group.gr_gid);

    free(texts);
    return is_in;
}

bool users_include(const char *list, uid_t uid)
{
    char *copy = strdup(list);
    char *rest = copy;
    bool included = false;
    bool lacked_memory = !copy;
    const char *item;

    while (!included && (item = strsep(&rest, ","))) {
        errno = 0;
        included = item[0] == '@' ? is_in_group(item + 1, uid) : is_user(item, uid);
        lacked_memory |= errno == ENOMEM;
    }
    free(copy);
    errno = lacked_memory ? ENOMEM : 0;
    return included;
}

static bool is_known(const char *item, char *texts)
{
    struct group group;
    struct group *found_group = NULL;
    uid_t uid;

    if (item[0] != '@')
        return find_uid(item, &uid);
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

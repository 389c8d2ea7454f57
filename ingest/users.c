#include "ingest/users.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#include "common/limits.h"
#include "common/text.h"

/* Room for the texts of one entry; a group's entry lists all its members. */
#define ENTRY_BYTES MIB

static bool is_user(const char *name, uid_t uid, char *texts)
{
    struct passwd entry;
    struct passwd *found = NULL;
    uint64_t number;

    if (text_to_number(name, UINT32_MAX, &number))
        return number == uid;
    return getpwnam_r(name, &entry, texts, ENTRY_BYTES, &found) == 0 && found
           && found->pw_uid == uid;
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

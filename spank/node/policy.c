#include "spank/node/policy.h"

#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "common/inject/arguments.h"

static bool is_listed(const char *list, const char *name)
{
    while (*list) {
        size_t length = strcspn(list, ",");

        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

static bool is_excluded_user(const struct node *node)
{
    const char *list = node->config->exclude_users;
    const struct passwd *user = *list ? getpwuid((uid_t)argument_number(node->argv, "uid")) : NULL;

    return is_listed(list, argument_text(node->argv, "uid"))
           || (user && is_listed(list, user->pw_name));
}

static const char *find_objection(const struct node *node)
{
    if (!node->config->enabled)
        return "this site has turned profiling off";
    if (is_listed(node->config->exclude_partitions, argument_text(node->argv, "partition")))
        return "this site does not profile in this partition";
    return is_excluded_user(node) ? "this site does not profile your jobs" : NULL;
}

bool policy_declines(const struct node *node)
{
    const char *partitions = node->config->default_partitions;
    const char *objection = find_objection(node);

    if (argument_number(node->argv, "by_default"))
        return objection
               || (*partitions && !is_listed(partitions, argument_text(node->argv, "partition")));
    if (objection)
        fprintf(stderr, "siteprof: not profiled: %s\n", objection);
    return objection != NULL;
}

#include "common/site/node_name.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *node_name_or_host(const char *name)
{
    static char host[HOST_NAME_MAX + 1];

    if (name[0] || gethostname(host, sizeof host - 1) < 0)
        return name;
    host[strcspn(host, ".")] = '\0';
    return host;
}

void node_name_expand(char path[PATH_MAX], const char *pattern, const char *name)
{
    size_t used = 0;

    path[0] = '\0';
    while (*pattern && used < PATH_MAX - 1) {
        bool is_name = strncmp(pattern, "%n", 2) == 0;

        snprintf(path + used, PATH_MAX - used, "%.*s", is_name ? NAME_MAX : 1,
                 is_name ? name : pattern);
        used = strlen(path);
        pattern += is_name ? 2 : 1;
    }
}

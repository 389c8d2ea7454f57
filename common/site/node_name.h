/* Slurm's name of this node, which stands for %n in the config's folders. */
#ifndef SITEPROF_COMMON_SITE_NODE_NAME_H
#define SITEPROF_COMMON_SITE_NODE_NAME_H

#include <limits.h>

/* Returns `name`, or for "" the host's short name. */
const char *node_name_or_host(const char *name);

void node_name_expand(char path[PATH_MAX], const char *pattern, const char *name);

#endif

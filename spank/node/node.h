/* siteprof-node: the plugin's work outside slurmstepd, as slurmd's user. It never looks inside a
 * profile. Each command prints at most one line on stderr, for the job's user. */
#ifndef SITEPROF_SPANK_NODE_NODE_H
#define SITEPROF_SPANK_NODE_NODE_H

#include <limits.h>

#include "common/base/error.h"
#include "common/site/config.h"

struct node {
    char *const *argv; /* NAME=VALUE */
    struct config *config;
    const char *name;
    char runtime_dir[PATH_MAX];
    char spool_dir[PATH_MAX];
};

/* Loads the config, and works out this node's folders. */
int node_open(struct node *node, const char *conf, const char *name, struct error *err);

/* Makes the folder if need be, and refuses one that somebody else could change. */
int node_open_folder(const char *path, unsigned mode, struct error *err);

int command_begin(struct node *node, struct error *err);
int command_watch(struct node *node, struct error *err);
int command_end(struct node *node, struct error *err);
int command_report(struct node *node, struct error *err);
int command_epilog(struct node *node, struct error *err);

/* `siteprof flush`. Returns the exit status. */
int command_flush(int argc, char **argv);

#endif

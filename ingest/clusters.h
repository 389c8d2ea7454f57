/* The clusters that this server serves: the one under [site] first, then each [cluster NAME]. */
#ifndef SITEPROF_INGEST_CLUSTERS_H
#define SITEPROF_INGEST_CLUSTERS_H

#include "common/site/config.h"

struct cluster {
    const char *name;
    const char *munge_socket;
    const char *slurm_conf; /* "" for wherever Slurm looks; NULL if its Slurm is not to be asked */
    const char *managers;

    /* Clusters with one MUNGE key have one set of uids. The first of them stands for the key. */
    const struct cluster *key_holder;
    char *names_with_key; /* comma-separated */
};

struct clusters {
    struct cluster *list;
    size_t count;
};

/* `config` must outlive them. Release them even if this fails. */
int clusters_init(struct clusters *clusters, const struct config *config, struct error *err);
void clusters_release(struct clusters *clusters);

const struct cluster *clusters_find(const struct clusters *clusters, const char *name);

#endif

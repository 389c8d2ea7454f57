#include "ingest/clusters.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/buffer.h"

static struct cluster describe_other(const struct config *config,
                                     const struct config_cluster *other)
{
    return (struct cluster){
        .name = other->name,
        .munge_socket = *other->munge_socket ? other->munge_socket : config->munge_socket,
        .slurm_conf = config->ask_slurm && *other->slurm_conf ? other->slurm_conf : NULL,
        .managers = other->managers,
    };
}

static int group_by_key(const struct clusters *clusters, struct cluster *cluster)
{
    struct buffer names = {0};

    for (const struct cluster *peer = clusters->list; peer < clusters->list + clusters->count;
         peer++) {
        if (strcmp(peer->munge_socket, cluster->munge_socket) != 0)
            continue;
        if (!cluster->key_holder)
            cluster->key_holder = peer;
        if ((names.size > 0 && buffer_append(&names, ",", 1) < 0)
            || buffer_append(&names, peer->name, strlen(peer->name)) < 0) {
            buffer_release(&names);
            return -1;
        }
    }
    cluster->names_with_key = names.data;
    return 0;
}

int clusters_init(struct clusters *clusters, const struct config *config, struct error *err)
{
    if (!*config->cluster)
        return error_set(err, "the cluster has no name: set cluster under [site] in %s",
                         config->path);
    clusters->list = calloc(1 + config->other_cluster_count, sizeof *clusters->list);
    if (!clusters->list)
        return error_set(err, "out of memory for the clusters");
    clusters->list[clusters->count++] = (struct cluster){
        .name = config->cluster,
        .munge_socket = config->munge_socket,
        .slurm_conf = config->ask_slurm ? config->slurm_conf : NULL,
        .managers = config->managers,
    };
    for (size_t i = 0; i < config->other_cluster_count; i++) {
        if (strcmp(config->other_clusters[i].name, config->cluster) == 0)
            return error_set(err, "%s is the cluster under [site]: remove [cluster %s] from %s",
                             config->cluster, config->cluster, config->path);
        clusters->list[clusters->count++] = describe_other(config, &config->other_clusters[i]);
    }
    for (size_t i = 0; i < clusters->count; i++)
        if (group_by_key(clusters, &clusters->list[i]) < 0)
            return error_set(err, "out of memory for the clusters");
    return 0;
}

void clusters_release(struct clusters *clusters)
{
    for (size_t i = 0; i < clusters->count; i++)
        free(clusters->list[i].names_with_key);
    free(clusters->list);
}

const struct cluster *clusters_find(const struct clusters *clusters, const char *name)
{
    for (size_t i = 0; i < clusters->count; i++)
        if (strcmp(clusters->list[i].name, name) == 0)
            return &clusters->list[i];
    return NULL;
}

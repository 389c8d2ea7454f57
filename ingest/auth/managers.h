/* Who manages which Slurm account: those that the config names, and Slurm's coordinators.
 * Thread-safe. Coordinators are a copy of Slurm's answer, which lapses unless it is renewed. */
#ifndef SITEPROF_INGEST_AUTH_MANAGERS_H
#define SITEPROF_INGEST_AUTH_MANAGERS_H

#include <sys/types.h>

#include "common/base/buffer.h"
#include "ingest/clusters.h"

struct managers;

/* `clusters` must outlive it. */
struct managers *managers_create(const struct clusters *clusters, struct error *err);
void managers_destroy(struct managers *managers);

/* Runs sacctmgr for one cluster. It gives up when `stop_fd` becomes readable. */
int managers_ask_slurm(struct managers *managers, const struct cluster *cluster, int stop_fd,
                       struct error *err);

/* Appends "CLUSTER/ACCOUNT," for each account that `uid` manages on the clusters of one key. */
int managers_list_accounts(struct managers *managers, const struct cluster *key_holder, uid_t uid,
                           struct buffer *accounts);

#endif

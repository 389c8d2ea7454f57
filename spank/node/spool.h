/* Uploads that the server has not yet acknowledged, one file each. Any number of processes may work
 * on the spool at once: files appear whole, and are never changed. */
#ifndef SITEPROF_SPANK_NODE_SPOOL_H
#define SITEPROF_SPANK_NODE_SPOOL_H

#include <limits.h>
#include <stdio.h>

#include "common/base/vector.h"
#include "common/format/upload.h"
#include "spank/node/node.h"

struct spool_entry {
    char name[NAME_MAX + 1];
    uint64_t size;
    int64_t written_ns;
    bool rejected; /* set aside: the server refused it for good */
};

struct spool {
    int fd;
    const char *path;
    uint64_t max_bytes;
    VECTOR(struct spool_entry) entries; /* as of the last spool_list, oldest first */
};

/* Call spool_close even if it fails. */
int spool_open(struct spool *spool, const struct node *node, struct error *err);
void spool_close(struct spool *spool);

int spool_list(struct spool *spool, struct error *err);
size_t spool_count_waiting(struct spool *spool);

/* What the names of one job's uploads begin with. */
void spool_job_prefix(const Upload *upload, char prefix[NAME_MAX]);

/* Replaces earlier snapshots of the same step. If the spool is then over its size, the oldest files
 * are dropped, and `notice` and the system log say so. */
int spool_add(struct spool *spool, const Upload *upload, const struct buffer *encoded,
              struct error *notice, struct error *err);

/* Names the files that were dropped since the last call, if any. */
void spool_tell_dropped(const struct spool *spool, FILE *out);

void spool_remove(const struct spool *spool, const struct spool_entry *entry);
void spool_set_aside(const struct spool *spool, const struct spool_entry *entry);

#endif

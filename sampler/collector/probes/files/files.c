/* Gives the symbolizer its turns with the files that it keeps open (symbols/kept_files.h). */
#include "sampler/collector/core/probe.h"

#define REVIEW_GAP_NS NS_PER_S

struct files_node {
    uint64_t reviewed_ns;
};

/* Hashing comes in the round before a snapshot, so that the snapshot tells of its cost. */
static void review_files(const struct active_probe *self)
{
    struct collector *collector = self->collector;
    struct symbolizer *symbolizer = collector->symbolizer;
    struct files_node *node = self->node;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t before_ns;

    if (!collector->answering && now_ns - node->reviewed_ns < REVIEW_GAP_NS)
        return;
    node->reviewed_ns = now_ns;
    before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    kept_files_let_deleted_go(&symbolizer->kept_files, collector->state);
    if (collector->answering)
        kept_files_hash_owed(&symbolizer->kept_files, collector->state);
    symbolizer->loading_cpu_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

const struct probe files_probe = {
    .node_bytes = sizeof(struct files_node),
    .after_round = review_files,
};

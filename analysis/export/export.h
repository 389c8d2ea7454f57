/* A job's whole stacks, for other tools and for flame graphs. A format is handed the node profiles
 * one by one, and in each the threads of the chosen runs. */
#ifndef SITEPROF_ANALYSIS_EXPORT_EXPORT_H
#define SITEPROF_ANALYSIS_EXPORT_EXPORT_H

#include <stdio.h>

#include "analysis/core/charge.h"
#include "analysis/core/job.h"
#include "common/base/buffer.h"

#define EXPORT_UNPLACED "[place unknown]"

/* A thread's time with one call innermost. Call 0 is no known place. */
struct exported_stack {
    uint32_t call;
    uint64_t cpu_us;
    uint64_t time_us; /* also a main thread's blocked time, as in the report */
};

struct exported_thread {
    const NodeProfile *profile;
    const struct charged_call *calls;
    const struct known_function *functions;
    size_t function_count;
    const char *program;
    uint32_t rank;
    uint32_t thread;
    bool core_wait_known;
    const ProfileTimeline *timeline; /* of its process's main thread, or NULL */
    const struct exported_stack *stacks;
    size_t stack_count;
};

struct export_format {
    const char *name;
    bool one_run; /* into a folder; the others write every run into one file */

    /* Returns the writer for the others. `out` is the caller's, and NULL for a folder. */
    void *(*begin)(const struct job *job, const char *folder, FILE *out, struct error *err);
    int (*add_node)(void *writer, const struct exported_thread *first,
                    struct error *err); /* or NULL */
    int (*add_thread)(void *writer, const struct exported_thread *thread, struct error *err);
    int (*end)(void *writer, struct error *err); /* frees the writer, even if it fails */

    const struct export_format *of_gpu; /* its form for GPU time, or NULL */
};

extern const struct export_format export_pprof;
extern const struct export_format export_folded;
extern const struct export_format export_tau;

/* Writes the stack's calls, innermost first and without siteprof's own. Returns how many. */
size_t export_frames(const struct exported_thread *thread, uint32_t call,
                     uint32_t frames[LIMIT_STACK_DEPTH + 1]);

struct exporter;

/* Analyses `uploads`, each a 4-byte little-endian length and an Upload. They and `rules` must
 * outlive it. `step` is the one step to look at, or NULL. */
struct exporter *exporter_create(const struct buffer *uploads, const struct rules *rules,
                                 const uint32_t *step, struct error *err);
void exporter_destroy(struct exporter *exporter);
const struct job *exporter_job(const struct exporter *exporter);

/* Chooses the run with this number, or all with 0; and in them one rank, or all with NULL. */
int exporter_choose(struct exporter *exporter, uint32_t number, const uint32_t *rank,
                    struct error *err);

/* Until the next choice, the stacks are those of the GPU's work, with its time. Fails if the chosen
 * runs have none. */
int exporter_choose_gpu(struct exporter *exporter, struct error *err);

/* Both hand over what was chosen. The first leaves beginning and ending to the caller. */
int exporter_visit(struct exporter *exporter, const struct export_format *format, void *writer,
                   struct error *err);
int exporter_write(struct exporter *exporter, const struct export_format *format,
                   const char *folder, FILE *out, struct error *err);

#endif

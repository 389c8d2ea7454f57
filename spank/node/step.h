/* A step on this node, as the plugin's arguments describe it, and the delivery of its profiles. */
#ifndef SITEPROF_SPANK_NODE_STEP_H
#define SITEPROF_SPANK_NODE_STEP_H

#include "common/inject/task_log.h"
#include "common/site/collector_link.h"
#include "spank/node/controller.h"
#include "spank/node/pace.h"
#include "spank/node/sender.h"

struct step {
    struct node *node;
    Upload envelope;
    char prefix[NAME_MAX]; /* of its job's files in the spool */
    char user[256];
    int64_t started_ms;
    struct account account;
    struct collector_link link;
    struct spool spool;
    struct job_status job_status;
    struct error notice; /* a mishap that did not stop the work */
};

void step_open(struct step *step, struct node *node);
void step_close(struct step *step);

static inline bool step_is_batch(const struct step *step)
{
    return step->envelope.step_id == STEP_BATCH;
}

/* Makes the profiles from now on final. */
void step_note_end(struct step *step, struct tasks_end end);

/* Spools the profile in its envelope. If the spool cannot take it, sends it at once. */
int step_keep(struct step *step, const struct buffer *profile, struct error *err);

/* Takes a profile from the collector by `deadline`, and keeps it. */
int step_keep_profile(struct step *step, int64_t deadline, struct error *err);

/* For an srun step that has ended: sends its job's uploads, if the node's pace allows. */
void step_send_at_end(struct step *step);

/* report.c. For a batch step that has ended: sends its job's uploads, and prints the report. */
int report_batch_job(struct step *step, struct error *err);

#endif

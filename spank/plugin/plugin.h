/* What the parts of the SPANK plugin share.
 *
 * The plugin lives inside Slurm's own programs, as root in slurmstepd. So it links libc alone and
 * parses nothing: siteprof-node does the work, in children that are ended by a deadline. No hook
 * ever fails, since that could end a job or drain a node. */
#ifndef SITEPROF_SPANK_PLUGIN_PLUGIN_H
#define SITEPROF_SPANK_PLUGIN_PLUGIN_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <slurm/spank.h>

#include "common/base/buffer.h"
#include "common/inject/arguments.h"
#include "common/inject/mode.h"

#define OPTION_NAME "siteprof"

/* How Slurm carries the option in a command's own environment, and in a job's. */
#define OPTION_VARIABLE "_SLURM_SPANK_OPTION_siteprof_" OPTION_NAME
#define JOB_OPTION_VARIABLE "SLURM_SPANK_" OPTION_VARIABLE

/* From srun to slurmstepd, which removes it: the job was there before the step, and outlasts it.
 * Slurm passes on a name that begins so even under --export=NONE. */
#define ENCLOSED_VARIABLE "SLURM_SITEPROF_ENCLOSED"

#define RELAYED_BYTES_MAX 16384

struct plugin {
    char conf[PATH_MAX];
    char prefix[PATH_MAX / 2];
    bool claim_profile;
    struct mode default_mode; /* for jobs that name none */
    struct mode mode;         /* not valid until the option is given */
};

extern struct plugin plugin;

/* Begins the arguments of a call of siteprof-node. */
void helper_begin_arguments(struct arguments *arguments, const char *command);

/* The few variables of slurmstepd's own that the helper needs. None is the job's. */
char *const *helper_environment(void);

/* Runs the helper and releases the arguments. Returns its wait status, or -1 if it has none. Unless
 * that is 0, `complaint` says why. */
int helper_run(struct arguments *arguments, int64_t deadline, struct buffer *output,
               struct buffer *complaint);

/* Shows a child's text to the user, made printable. A warning is its first line alone. */
void relay_report(struct buffer *text, void (*show)(const char *line));
void relay_warning(struct buffer *text, void (*show)(const char *line));

/* client.c: in sbatch, salloc and srun. */
void client_init(void);
void client_note_options(void);
void client_note_step(spank_t spank);
void client_exit(void);

/* step.c: in slurmstepd. */
void step_begin(spank_t spank);
void step_enter_task(spank_t spank);
void step_task_forked(spank_t spank);
void step_task_ended(spank_t spank);
void step_end(spank_t spank);

#endif

/* Makes --profile=MODE mean --siteprof=MODE in an unmodified Slurm.
 *
 * --profile is Slurm's own option, for acct_gather series. It refuses our modes, and Slurm drops a
 * SPANK option of that name. But sbatch, salloc and srun load plugins before they parse anything,
 * and parse #SBATCH lines and the command line alike with getopt_long. So that call is wrapped: for
 * a mode of ours it returns our option, and Slurm's own values go on to Slurm. */
#ifndef SITEPROF_SPANK_PLUGIN_CLAIM_H
#define SITEPROF_SPANK_PLUGIN_CLAIM_H

#define PROFILE_VALUE_BYTES 256

struct profile_value {
    char ours[PROFILE_VALUE_BYTES]; /* the first word that nobody knows, else a mode; or empty */
    char slurms[PROFILE_VALUE_BYTES];
};

/* Ends with NULL. */
extern const char *const slurm_profile_words[];

/* "lite,task" is ours and Slurm's, and so is "none". */
void profile_value_split(const char *text, struct profile_value *value);

void claim_profile_option(void);

/* The same for the variable that this command reads as --profile. */
void claim_profile_variable(const char *variable);

#endif

/* The checks of `siteprof doctor` on a node. */
#ifndef SITEPROF_CLI_DOCTOR_DOCTOR_H
#define SITEPROF_CLI_DOCTOR_DOCTOR_H

#include "common/base/child.h"
#include "common/site/checkup.h"

/* slurm.c */
uid_t doctor_slurmd_uid(void);
enum verdict check_slurm(struct diagnosis *diagnosis);
enum verdict check_plugin(struct diagnosis *diagnosis);
enum verdict check_option(struct diagnosis *diagnosis);

/* folders.c */
enum verdict check_runtime(struct diagnosis *diagnosis);
enum verdict check_spool(struct diagnosis *diagnosis);

/* sampler.c */
enum verdict check_sampler(struct diagnosis *diagnosis);
enum verdict check_outside(struct diagnosis *diagnosis);
enum verdict check_counters(struct diagnosis *diagnosis);

/* What a program printed. Neither text is NULL. */
struct answer {
    bool succeeded;
    struct buffer output;
    struct buffer complaint;
};

/* Runs a program that PATH may have to find. `account` may be NULL. */
struct answer doctor_ask(char *argv[]);
struct answer doctor_ask_as(char *argv[], char *const envp[], const struct account *account);
void answer_release(struct answer *answer);

#endif

/* What squeue and sacct print about jobs, and which of their lines is about a stored job. */
#ifndef SITEPROF_INGEST_SLURM_SLURM_RECORD_H
#define SITEPROF_INGEST_SLURM_SLURM_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The two commands' options for the lines that slurm_record_parse() reads. */
#define SQUEUE_FORMAT                                                                              \
    ("--Format=JobID:|,UserID:|,Account:|,Partition:|,State:|,StartTime:|,EndTime:|,RestartCnt:|," \
     "BatchFlag:|")
#define SACCT_FORMAT "--format=JobIDRaw,UID,Account,Partition,State,Start,End"

/* One attempt of a job. The texts point into the parsed line, and are NULL where unknown. */
struct slurm_record {
    int64_t job_id;
    int64_t uid;
    int64_t restart_count; /* -1 from sacct, which does not tell */
    int64_t start_s;       /* 0 if it has not started */
    int64_t end_s;         /* 0 unless final_state is set */
    const char *account;
    const char *partition;
    const char *final_state;
    bool running;        /* or suspended */
    bool script_running; /* it is a batch job that has not ended */
};

/* Changes `line`. Returns false for anything but a record, such as a warning. */
bool slurm_record_parse(struct slurm_record *record, char *line);

struct slurm_question {
    int64_t job_id;
    int64_t uid;
    int64_t restart_count;
    int64_t start_s; /* of the job's earliest known step */
};

/* Returns false if no record is about this attempt of this job, as when its id was used again. */
bool slurm_record_find(const struct slurm_question *question, const struct slurm_record *records,
                       size_t count, struct slurm_record *answer);

#endif

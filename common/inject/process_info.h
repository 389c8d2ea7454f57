/* How a process introduces itself to the collector: a file in the step's segment folder that begins
 * with process info. A sampled process's file goes on as its segment. A program that the sampler
 * cannot enter gets process info alone, posted by whoever starts it or by the collector.
 *
 * The preloaded library uses this between vfork and exec: no allocation, locks or stdio. */
#ifndef SITEPROF_COMMON_INJECT_PROCESS_INFO_H
#define SITEPROF_COMMON_INJECT_PROCESS_INFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Process info and segments never outlive a step, so their layout may change: change this with it.
 */
#define PROCESS_INFO_MAGIC 0x3530666f72707473ULL

#define PROCESS_INFO_FOLDER_BYTES 448
#define PROCESS_INFO_PATH_BYTES (PROCESS_INFO_FOLDER_BYTES + 32)
#define PROCESS_INFO_TRACERS_NAMESPACE 0 /* which is also the collector's */
#define PROCESS_INFO_NO_NUMBER UINT32_MAX

/* The same numbers as NotSampled in profile.proto. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_UNEXPLAINED,
    OBSTACLE_STATIC,
    OBSTACLE_SETUID,
    OBSTACLE_FOREIGN,
    OBSTACLE_EXCLUDED,
    OBSTACLE_ENVIRONMENT,
    OBSTACLE_HIDDEN,
    OBSTACLE_CHOSEN, /* nothing of ours was to enter the step's programs */
    OBSTACLES
};

enum rank_variable {
    VARIABLE_OPEN_MPI_RANK,
    VARIABLE_OPEN_MPI_SIZE,
    VARIABLE_PMI_RANK,
    VARIABLE_PMI_SIZE,
    VARIABLE_HYDRA_LAUNCH,
    VARIABLE_PMIX_RANK,
    VARIABLE_SLURM_RANK,

    /* These are read only where their launcher has named the launch, of which there is a hash. */
    VARIABLE_TORCH_LAUNCH,
    VARIABLE_TORCH_RANK,
    VARIABLE_TORCH_SIZE,
    VARIABLE_TORCH_LOCAL_SIZE,
    VARIABLE_FLUX_LAUNCH,
    VARIABLE_FLUX_RANK,
    VARIABLE_FLUX_SIZE,
    RANK_VARIABLES
};

struct process_info {
    uint64_t magic; /* written last */
    uint64_t id;    /* also the file's name */
    uint64_t forked_from_id;
    uint64_t start_ns; /* monotonic */
    uint64_t pid_namespace;
    uint32_t pid; /* as seen in that namespace */
    uint32_t parent_pid;
    /* An exec keeps the counts of the program before it. */
    uint64_t user_us_before;
    uint64_t system_us_before;
    uint64_t peak_rss_kib_before;
    uint64_t program_mark; /* by which the collector knows a program that has no sampler; or 0 */
    uint64_t word_breaks;  /* which of the command's first 64 blanks part two arguments */
    uint32_t obstacle;
    uint32_t variables[RANK_VARIABLES];
    char pmix_namespace[100];
    char executable[512];
    char command[1024];
};

/* Says what the calling process runs, or is about to. */
void process_info_describe(struct process_info *info, const char *executable, char *const argv[],
                           char *const envp[]);

/* Gives the process info the calling process's identity, and the present time. `tracer` may be 0.
 */
void process_info_stamp(struct process_info *info, pid_t tracer);

/* The costly part of that, alone: for process info whose start_ns is set. */
void process_info_identify(struct process_info *info, pid_t tracer);

/* Creates the process info's empty file and returns its descriptor, or -1 if the folder is too full
 * or the process may not write `size` bytes. `path` receives its name. */
int process_info_create_file(const struct process_info *info, const char *folder, uint64_t size,
                             char path[PROCESS_INFO_PATH_BYTES]);

/* Creates the file with the process info as its whole content. */
bool process_info_post(struct process_info *info, const char *folder,
                       char path[PROCESS_INFO_PATH_BYTES]);

/* The largest file that the process can make without being sent SIGXFSZ. */
uint64_t process_file_size_limit(void);

#endif

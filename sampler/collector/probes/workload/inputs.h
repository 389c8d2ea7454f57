/* Fingerprints what a process was given to work on: its arguments, the files that they name, its
 * stdin and its working folder. docs/regressions.md has the rules.
 *
 * Only regular files are ever opened, but a file system may hang, so the two looks are for a thread
 * that nobody waits for. They allocate nothing. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_PROBES_WORKLOAD_INPUTS_H
#define SITEPROF_SAMPLER_COLLECTOR_PROBES_WORKLOAD_INPUTS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/argument_hash.h"
#include "common/base/buffer.h"

#define INPUTS_ARGUMENTS_MAX 64 /* later ones count as words, whatever they name */

struct argument {
    enum argument_kind kind;
    bool surely_input; /* however the file changes later */
    bool script;       /* it tells what runs, and not on what */
    uint64_t content;
    uint64_t inode;
};

/* The caller sets the first group, and the looks set the rest. Points in time are the calendar's.
 */
struct inputs {
    int process_fd;           /* its folder in /proc */
    int parent_fd;            /* or -1 if a launcher gave it its stdin */
    struct buffer arguments;  /* as in /proc/PID/cmdline */
    char job_id[16];          /* or "" */
    uint64_t srun_stdin_hash; /* or 0 */
    uint64_t start_ns;
    uint64_t end_ns;

    int cwd_fd;
    int root_fd;
    struct argument seen[INPUTS_ARGUMENTS_MAX];
    uint64_t hash;       /* of the arguments and their files; 0 if not known */
    uint64_t stdin_hash; /* 0 unless it is a file */
    bool stdin_unseen;
    bool input_named;
    uint64_t folder_hash;
    uint64_t usual_files_hash;
};

/* While the process lives. It closes `process_fd` and `parent_fd`. */
void inputs_look_first(struct inputs *inputs);

/* Once it has ended, when it is known which files it wrote. It closes what the first look opened.
 */
void inputs_look_last(struct inputs *inputs);

#endif

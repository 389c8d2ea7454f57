/* Reads a `stat` file of /proc. */
#ifndef SITEPROF_COMMON_BASE_PROCESS_STAT_H
#define SITEPROF_COMMON_BASE_PROCESS_STAT_H

#include <stdbool.h>
#include <stdint.h>

/* Of a process, or of one of its threads. */
struct process_stat {
    bool ended;      /* a zombie */
    bool ending;     /* or on its way there */
    bool is_fork;    /* it has not run a program of its own */
    bool in_exec;    /* between two programs, with no arguments or variables to be read */
    int wait_status; /* with which it is ending; -1 if it is not, or Linux does not tell */
    uint32_t parent;
    uint64_t start_ns; /* monotonic, and right to a clock tick */
    uint64_t user_us;
    uint64_t system_us;
    uint64_t children_us; /* of those that it has waited for */
    uint64_t program;     /* changes with each exec; 0 if Linux does not tell */
};

bool process_stat_read(int folder_fd, const char *name, struct process_stat *stat);

#endif

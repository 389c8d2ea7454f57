/* How a process introduces itself to the collector: a file in the step's segment folder that begins
 * with a card. A sampled process's file goes on as its segment. A program that cannot be sampled
 * gets a card alone, posted by whoever starts it.
 *
 * The preloaded library uses this between vfork and exec: no allocation, locks or stdio. */
#ifndef SITEPROF_COMMON_INJECT_PROCESS_INFO_H
#define SITEPROF_COMMON_INJECT_PROCESS_INFO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Cards and segments never outlive a step, so their layout may change: change this with it. */
#define CARD_MAGIC 0x3130666f72707473ULL

#define CARD_FOLDER_BYTES 448
#define CARD_PATH_BYTES (CARD_FOLDER_BYTES + 32)
#define CARD_TRACERS_NAMESPACE 0 /* which is also the collector's */
#define CARD_NO_NUMBER UINT32_MAX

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
};

enum card_variable {
    CARD_OPEN_MPI_RANK,
    CARD_OPEN_MPI_SIZE,
    CARD_PMI_RANK,
    CARD_PMI_SIZE,
    CARD_PMIX_RANK,
    CARD_SLURM_RANK,
    CARD_VARIABLES
};

struct card {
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
    uint32_t obstacle;
    uint32_t variables[CARD_VARIABLES];
    char pmix_namespace[100];
    char executable[512];
    char command[1024];
};

/* Says what the calling process runs, or is about to. */
void card_describe(struct card *card, const char *executable, char *const argv[],
                   char *const envp[]);

/* Gives the card the calling process's identity, and the present time. `tracer` may be 0. */
void card_stamp(struct card *card, pid_t tracer);

/* The costly part of that, alone: for a card whose start_ns is set. */
void card_identify(struct card *card, pid_t tracer);

/* Creates the card's empty file and returns its descriptor, or -1 if the folder is too full or the
 * process may not write `size` bytes. `path` receives its name. */
int card_create_file(const struct card *card, const char *folder, uint64_t size,
                     char path[CARD_PATH_BYTES]);

/* Creates the file with the card as its whole content. */
bool card_post(struct card *card, const char *folder, char path[CARD_PATH_BYTES]);

/* The largest file that the process can make without being sent SIGXFSZ. */
uint64_t card_file_size_limit(void);

#endif

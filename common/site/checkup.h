/* `doctor`: a table of named checks, each of which prints what it found and, if need be, the cure.
 * A check changes nothing that it looks at. */
#ifndef SITEPROF_COMMON_SITE_CHECKUP_H
#define SITEPROF_COMMON_SITE_CHECKUP_H

#include "common/command/command.h"
#include "common/site/config.h"

/* For each daemon or program that a check asks. */
#define CHECK_PATIENCE_MS 20000

enum verdict {
    VERDICT_OK,
    VERDICT_SKIPPED,
    VERDICT_WARNING,
    VERDICT_FAILED,
};

struct diagnosis {
    const struct config *config; /* for the check to read */
    const char *node;            /* likewise: Slurm's name of this node */
    struct error found;
    struct error cure;
};

struct check {
    const char *name;
    const char *help; /* what holds if it passes */
    enum verdict (*run)(struct diagnosis *diagnosis);
};

/* Sets what was found, and returns `verdict`. */
enum verdict diagnose(struct diagnosis *diagnosis, enum verdict verdict, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

struct checkup {
    const struct check *checks; /* ends with {0} */
    char *const *chosen;        /* names; ends with NULL, and stands for all if it is empty */
    const char *config_path;    /* as for config_load() */
    const char *node;
};

/* For a doctor's help: the check of the config, and then `checks`. */
struct command_word checkup_word_at(const struct check *checks, size_t index);

/* Returns the first of the chosen names that no check has, or NULL. */
const char *checkup_find_unknown(const struct checkup *checkup);

/* Checks the config and then the rest, on stdout. Returns the number of failures. */
int checkup_run(const struct checkup *checkup);

#endif

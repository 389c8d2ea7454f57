/* The NAME=VALUE arguments that our programs start each other with. A name that the reader does not
 * know is passed over, since a site may be upgraded while jobs run. */
#ifndef SITEPROF_COMMON_INJECT_ARGUMENTS_H
#define SITEPROF_COMMON_INJECT_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARGUMENTS_MAX 40

/* Start from {0}. */
struct arguments {
    char *argv[ARGUMENTS_MAX + 1];
    size_t count;
    bool failed;
};

void arguments_add(struct arguments *arguments, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void arguments_release(struct arguments *arguments);

/* These give "" and 0 for a name that is absent. */
const char *argument_text(char *const argv[], const char *name);
uint64_t argument_number(char *const argv[], const char *name);

#endif

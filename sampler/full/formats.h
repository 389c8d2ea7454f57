/* Counts the arguments that a format of printf or scanf takes, so that exactly those are passed on:
 * the caller's frame may be the last on its stack, as in a coroutine. */
#ifndef SITEPROF_SAMPLER_FULL_FORMATS_H
#define SITEPROF_SAMPLER_FULL_FORMATS_H

#include <stdbool.h>
#include <stddef.h>

struct format_arguments {
    bool known;      /* not with positions, long doubles, or conversions of the program's own */
    size_t integers; /* and pointers */
    size_t doubles;
};

struct format_arguments format_printed(const char *format);
struct format_arguments format_scanned(const char *format);

#endif

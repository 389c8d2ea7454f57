/* The modes of --profile and --siteprof. */
#ifndef SITEPROF_COMMON_INJECT_MODE_H
#define SITEPROF_COMMON_INJECT_MODE_H

#include <stddef.h>

enum mode {
    MODE_INVALID,
    MODE_NONE,
    MODE_LITE,
    MODE_FULL,
};

#define MODE_CHOICES "lite, full or none"

/* Takes `length` bytes, in any case, as Slurm does for its own values. */
enum mode mode_parse(const char *text, size_t length);
const char *mode_name(enum mode mode);

/* The library that the mode preloads, from the prefix. */
const char *mode_library(enum mode mode);

#endif

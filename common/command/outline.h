/* What a command's help says and in which order, apart from how it is set: --help and the man page
 * are two styles of this one outline. */
#ifndef SITEPROF_COMMON_COMMAND_OUTLINE_H
#define SITEPROF_COMMON_COMMAND_OUTLINE_H

#include <stdio.h>

#include "common/command/command.h"

#define OUTLINE_LINE_BYTES 256

enum outline_part {
    OUTLINE_USAGE,
    OUTLINE_TEXT,
    OUTLINE_ROWS,
    OUTLINE_EXAMPLES,
};

/* A style embeds this as its first member. */
struct outline_style {
    /* Only rows may have a heading. */
    void (*begin)(struct outline_style *style, enum outline_part part, const char *heading);
    void (*line)(struct outline_style *style, const char *text);
    void (*row)(struct outline_style *style, const char *term, const char *meaning);
};

void outline_walk(const struct command_table *table, const struct command *command,
                  struct outline_style *style);

#endif

/* Where a run's ranks were last seen, merged into one tree, and where the first of them crashed. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_STACKS_STACKS_H
#define SITEPROF_ANALYSIS_SECTIONS_STACKS_STACKS_H

#include "analysis/core/job.h"
#include "analysis/sections/lines/lines.h"

/* A frame in the tree of latest stacks. Its callees follow it, one deeper. */
struct stack_row {
    const char *function;
    const char *ranks; /* as "0-3,8"; a long list ends in "..." */
    uint32_t count;
    uint32_t depth;
};

struct crash {
    uint32_t signal;
    const char *frames;   /* outermost first, each ended by a newline */
    struct line_row line; /* of the innermost; its `line` is 0 if not known */
};

struct stacks {
    struct stack_row *rows;
    size_t count;
    bool cut;                  /* some branches were left out */
    const struct crash *crash; /* the first one, or NULL */
    const struct rank_row *crash_row;
    uint32_t ranks_crashed;
};

static inline const struct stacks *stacks_of(const struct run *run)
{
    return run->sections[SECTION_STACKS];
}

void stacks_to_json(struct fields *object, const struct run_json *view);
extern const struct section_text stacks_text;

#endif

/* The loops that a run's CPU time fell in, the width of their instructions, and how their functions
 * were compiled. A run's first process on a node has those of them all. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_LOOPS_LOOPS_H
#define SITEPROF_ANALYSIS_SECTIONS_LOOPS_LOOPS_H

#include "analysis/core/records.h"
#include "analysis/report/fields.h"
#include "analysis/report/page.h"
#include "analysis/sections/lines/rows.h"

#define WORK_KINDS (PROFILE_LOOPS__WORK__OTHER_512 + 1)

/* One build of one function. */
struct compiled_function {
    const char *name;
    const char *path; /* of its file */
    uint64_t build;   /* a hash that tells that file's builds apart */
    uint64_t offset;
    const char *compiler; /* with its flags, or "" */
    bool can_rebuild;     /* it is the user's own code, in the user's own file */
    bool unoptimized;
    bool only_sse;
};

struct loop_row {
    const struct compiled_function *function;
    uint32_t offset; /* of its head, in the function */
    bool innermost;
    bool on_arrays;
    const struct loop_row *outer; /* or NULL */
    struct line_row place;        /* its line is 0 if not known */
    uint32_t last_line;
    double work_s[WORK_KINDS]; /* by ProfileLoops__Work, outside its inner loops */
    double cpu_s;              /* their sum */
    double total_s;            /* with its inner loops */
};

/* Time that a finding is about, and the function that has most of it on some node. */
struct blamed_time {
    double cpu_s;
    double most_s;
    const struct compiled_function *function;
};

struct loops {
    bool measured; /* older uploads say nothing */
    bool no_decoder;
    InstructionSet cpu; /* that each of its nodes has */
    double work_s[WORK_KINDS];
    double undecoded_s;
    struct blamed_time unoptimized; /* only in what the user can rebuild */

    const struct loop_row **rows; /* those with time of their own, largest first */
    size_t count;
};

static inline const struct loops *loops_of(const struct run *run)
{
    return run->sections[SECTION_LOOPS];
}

/* The width on which most of its own time fell; 0 if that is scalar code. */
unsigned loop_vector_bits(const struct loop_row *loop);

/* Whether half of its own time is in floating-point code. */
bool loop_is_floating(const struct loop_row *loop);

/* The base of the shares. */
double loops_whole_s(const struct run *run);

void loops_to_json(struct fields *object, const struct run_json *view);

/* Of a row of the JSON, as "256-bit FP" and "heat.c:12-14". */
struct phrase describe_loop_width(const json_t *loop);
struct phrase describe_loop_lines(const json_t *loop);

/* Why the run's JSON has no loops. */
const char *explain_no_loops(const json_t *run);

extern const struct section_text loops_text;

#endif

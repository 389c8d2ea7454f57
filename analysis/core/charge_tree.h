/* A node's call tree while its calls are being charged. */
#ifndef SITEPROF_ANALYSIS_CORE_CHARGE_TREE_H
#define SITEPROF_ANALYSIS_CORE_CHARGE_TREE_H

#include "analysis/core/catalog.h"
#include "profile.pb-c.h"

/* Calls are numbered as in the profile, and 0 is none. */
struct charged_call {
    uint32_t function; /* the catalog's number */
    uint32_t charged;  /* this call or an outer one; 0 for no known place */
    uint32_t caller;   /* of a call that is charged itself: the next such call outwards */
    uint32_t script;   /* the innermost charged call that is known by its source, or 0 */
    uint32_t own;      /* the innermost of those that is the user's, or 0 */
    bool reentry;      /* one of its callers is the same function */
    bool importing;    /* it is part of an import, outside the user's code */
    bool interpreting; /* it is the interpreter's own code, below a script's */
    bool preamble;     /* the process or thread has yet to reach code worth showing */
    bool under_matrix_routine;
    bool formatting;        /* it is part of turning numbers into text, or back */
    bool cut;               /* its outer frames are missing */
    uint32_t openmp_region; /* the function of the outermost OpenMP region that it is in, or 0 */
};

struct charge_tree {
    const NodeProfile *profile;
    struct charged_call *calls;
    const struct known_function *functions;
    bool has_sources;
};

static inline const struct known_function *tree_function(const struct charge_tree *tree,
                                                         uint32_t call)
{
    return &tree->functions[tree->calls[call].function];
}

static inline const ProfileFunction *tree_profiled(const struct charge_tree *tree, uint32_t call)
{
    return tree->profile->functions[tree->profile->call_function[call - 1]];
}

#endif

/* Decides, for each call in a node's call tree, which frame is charged with its time: time inside a
 * library goes to the call that the program made. docs/report.md gives the rules. */
#ifndef SITEPROF_ANALYSIS_CORE_CHARGE_H
#define SITEPROF_ANALYSIS_CORE_CHARGE_H

#include "analysis/core/catalog.h"
#include "profile.pb-c.h"

/* Calls are numbered as in the profile, and 0 is none. */
struct charged_call {
    uint32_t function; /* the catalog's number */
    uint32_t charged;  /* this call or an outer one; 0 for no known place */
    uint32_t caller;   /* of a call that is charged itself: the next such call outwards */
    bool preamble;     /* the process or thread has yet to reach code worth showing */
    bool under_matrix_routine;
    bool formatting;        /* it is part of turning numbers into text, or back */
    bool cut;               /* its outer frames are missing */
    uint32_t openmp_region; /* the function of the outermost OpenMP region that it is in, or 0 */
};

/* Returns an array by call number, which the caller frees, or NULL for lack of memory. */
struct charged_call *charge_calls(const NodeProfile *profile, struct catalog *catalog);

#endif

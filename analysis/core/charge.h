/* Decides, for each call in a node's call tree, which frame is charged with its time: time inside a
 * library goes to the call that the program made. docs/report.md gives the rules. */
#ifndef SITEPROF_ANALYSIS_CORE_CHARGE_H
#define SITEPROF_ANALYSIS_CORE_CHARGE_H

#include "analysis/core/charge_tree.h"

/* Returns an array by call number, which the caller frees, or NULL for lack of memory. */
struct charged_call *charge_calls(const NodeProfile *profile, struct catalog *catalog);

#endif

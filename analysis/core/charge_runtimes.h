/* The rules of charging for a language's runtime. Its garbage collector and its compiler each have
 * one row, wherever they run, and code that only passes a call on has none. */
#ifndef SITEPROF_ANALYSIS_CORE_CHARGE_RUNTIMES_H
#define SITEPROF_ANALYSIS_CORE_CHARGE_RUNTIMES_H

#include "analysis/core/charge_tree.h"

/* Returns whether it has charged the call. */
bool runtimes_charge_call(struct charge_tree *tree, struct catalog *catalog, uint32_t number,
                          uint32_t parent);

#endif

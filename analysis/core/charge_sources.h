/* Charges the calls of a script, and the native ones below them: time in an installed package goes
 * to the call that the user made. docs/python.md gives the rules. */
#ifndef SITEPROF_ANALYSIS_CORE_CHARGE_SOURCES_H
#define SITEPROF_ANALYSIS_CORE_CHARGE_SOURCES_H

#include "analysis/core/charge_tree.h"

/* The catalog's number for a function that has a source. */
uint32_t sources_add_function(struct catalog *catalog, const ProfileFunction *function);

bool profile_has_sources(const NodeProfile *profile);

/* Returns false if the rules for native code are to decide. */
bool sources_charge_call(struct charge_tree *tree, struct catalog *catalog, uint32_t number,
                         uint32_t parent);

#endif

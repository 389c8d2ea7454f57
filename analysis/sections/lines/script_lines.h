/* A script's lines. They come from the call tree, in which its innermost frame has its line, and so
 * take in the time of the packages and libraries that were called there. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_LINES_SCRIPT_LINES_H
#define SITEPROF_ANALYSIS_SECTIONS_LINES_SCRIPT_LINES_H

#include "analysis/core/records.h"
#include "analysis/sections/lines/rows.h"

/* The line at which a call of the user's script was, with no time. Its `line` is 0 if it has none.
 */
struct line_row script_line_of(struct catalog *catalog, const NodeProfile *profile, uint32_t call);

/* Adds them to the lines of each run's first process on the node. */
int script_lines_digest(struct analysis *analysis, const struct node_digestion *digestion);

#endif

/* The command that opens a crashed rank's core file in gdb, or attaches to one that may hang. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_DEBUGGER_DEBUGGER_H
#define SITEPROF_ANALYSIS_SECTIONS_DEBUGGER_DEBUGGER_H

#include "analysis/report/page.h"
#include "analysis/report/reading.h"

void debugger_print(struct page *page, const json_t *run);

extern const struct section_text debugger_text;

#endif

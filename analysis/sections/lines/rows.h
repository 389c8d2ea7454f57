/* The lines of a run, or of its processes on one node. */
#ifndef SITEPROF_ANALYSIS_SECTIONS_LINES_ROWS_H
#define SITEPROF_ANALYSIS_SECTIONS_LINES_ROWS_H

#include <stddef.h>
#include <stdint.h>

/* All threads' CPU time in a line. The last three fields are for inlined code, else "" and 0. */
struct line_row {
    double cpu_s;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t call_line;
    const char *call_file;
    const char *inlined; /* "inner < outer" */
};

struct lines {
    struct line_row *rows; /* largest first */
    size_t count;
};

#endif

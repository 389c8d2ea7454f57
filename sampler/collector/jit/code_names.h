/* Turns what a compiler calls its code into the name that the program's author would use, and says
 * whose it is. Names hold no address, so that ranks and jobs agree. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_JIT_CODE_NAMES_H
#define SITEPROF_SAMPLER_COLLECTOR_JIT_CODE_NAMES_H

#include <stdbool.h>

#include "common/base/limits.h"
#include "profile.pb-c.h"

#define CODE_LIBRARY_BYTES 128

/* As ProfileSource has them. */
struct code_origin {
    const char *language; /* a constant */
    ProfileSource__Role role;
    bool internal; /* it only passes a call on */
};

struct code_name {
    struct code_origin origin;
    char function[LIMIT_TEXT_BYTES + 1];
    char library[CODE_LIBRARY_BYTES];
};

/* From a perf map, a jitdump or a symbol table, of any compiler. `source` is the path of the
 * function's source file, or "". */
void code_name_of_symbol(struct code_name *name, const char *symbol, const char *source);

/* `class_name` may have slashes for dots. */
void code_name_of_java_method(struct code_name *name, const char *class_name, const char *method);

/* For code of HotSpot's own, such as its interpreter. */
void code_name_of_java_stub(struct code_name *name, const char *stub);

/* A line of the perf map that HotSpot writes names either. */
void code_name_of_java_line(struct code_name *name, const char *line);

#endif

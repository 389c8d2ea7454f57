/* The reader of R's frames, which it keeps as a chain of contexts on the C stack. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_R_H
#define SITEPROF_SAMPLER_INTERPRETERS_R_H

#include "sampler/interpreters/interpreter.h"

/* A function's `file` is its package, and empty for the user's own. These two are no functions. */
#define R_TOP_LEVEL "(top level)"
#define R_COLLECTING "(garbage collection)"

extern const struct interpreter r_interpreter;

#endif

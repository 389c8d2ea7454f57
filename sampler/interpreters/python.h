/* The reader of CPython's frames. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_PYTHON_H
#define SITEPROF_SAMPLER_INTERPRETERS_PYTHON_H

#include "sampler/interpreters/interpreter.h"

extern const struct interpreter python_interpreter;

#endif

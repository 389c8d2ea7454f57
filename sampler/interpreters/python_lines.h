/* Finds an instruction's source line in a code object's table, of which CPython has three forms. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_PYTHON_LINES_H
#define SITEPROF_SAMPLER_INTERPRETERS_PYTHON_LINES_H

#include "sampler/interpreters/exports.h"

/* `offset` is the instruction's, in bytes. Returns 0 if it has no line. */
uint32_t python_line_at(struct target *target, unsigned minor, struct address_range table,
                        uint32_t first_line, uint32_t offset);

#endif

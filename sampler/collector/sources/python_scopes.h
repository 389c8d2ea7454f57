/* Before 3.11 a code object does not have its class in its name. This finds the qualified name in
 * the source, by the indentation of the statements before the definition. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SOURCES_PYTHON_SCOPES_H
#define SITEPROF_SAMPLER_COLLECTOR_SOURCES_PYTHON_SCOPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes a name such as "Grid.relax". Fails unless `text` defines `name` at that line, which may be
 * that of its first decorator. A name such as "<lambda>" gets the scope of its line. */
bool python_qualify(const char *text, const char *name, uint32_t first_line, char *qualified,
                    size_t size);

#endif

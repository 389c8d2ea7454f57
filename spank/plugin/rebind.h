/* Points the main program's calls of one library function somewhere else. */
#ifndef SITEPROF_SPANK_PLUGIN_REBIND_H
#define SITEPROF_SPANK_PLUGIN_REBIND_H

#include <stdbool.h>

/* Sets each of the program's GOT entries for `name`. Returns whether there was one. */
bool rebind(const char *name, void *function);

#endif

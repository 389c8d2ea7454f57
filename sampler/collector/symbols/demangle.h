/* Undoes the manglings that libiberty knows: those of C++, Rust and D. A symbol comes from the
 * job's files, so the stack and the output that it may take are bounded. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_DEMANGLE_H
#define SITEPROF_SAMPLER_COLLECTOR_SYMBOLS_DEMANGLE_H

/* The name without its arguments, return type and clone suffixes, which the caller frees. NULL if
 * the symbol is of none of these languages, or is beyond the bounds. */
char *demangle(const char *symbol);

#endif

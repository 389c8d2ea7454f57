/* The library's own copies of the few libc functions that it calls between fork and exec, hidden
 * from the program. A fork's child has none of libc's code mapped, so each of these would cost it a
 * page fault. */
#ifndef SITEPROF_SAMPLER_PRELOAD_OWN_LIBC_H
#define SITEPROF_SAMPLER_PRELOAD_OWN_LIBC_H

/* The linker sends our calls of syscall() here, since that name is exported (raw_calls.c). */
long __wrap_syscall(long number, ...);

#endif

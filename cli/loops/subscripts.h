/* Proves from gfortran's own parse (-fdump-fortran-original) that a loop's iterations write to
 * different elements. gcc's test of dependences sees only addresses, and gives up on an array whose
 * extents are not constants, which is most of Fortran's. The subscripts still tell: an iteration
 * keeps to its own elements if every use of the array has the loop's index in the same place. */
#ifndef SITEPROF_CLI_LOOPS_SUBSCRIPTS_H
#define SITEPROF_CLI_LOOPS_SUBSCRIPTS_H

#include "cli/loops/gimple.h"

/* A clause by which the loop is found in the dump, in the source's spelling and in the dump's. */
#define SUBSCRIPTS_CLAUSE "num_threads(31415)"
#define SUBSCRIPTS_MARK "NUM_THREADS(31415)"

/* Whether the marked loop only assigns to such arrays, and to what `loop` has in registers. */
bool subscripts_prove_independence(const char *dump, const struct gimple_loop *loop);

#endif

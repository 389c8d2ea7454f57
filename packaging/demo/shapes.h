/* The demo's simulated jobs that are not spinning MPI ranks, each on one node:
 * - sim-mesher's ranks sleep in MPI_Finalize while rank 0 writes the result;
 * - sim-seismic has two ranks of four OpenMP threads, with uneven work;
 * - sim-dock is a farm of tasks, with one straggler;
 * - sim-train.py is Python, with pandas and two versions of NumPy over a BLAS. */
#ifndef SITEPROF_PACKAGING_DEMO_SHAPES_H
#define SITEPROF_PACKAGING_DEMO_SHAPES_H

#include "tests/support/simulated.h"

/* Gives an empty node the processes of the shape whose `turn` it is. `pace` scales its times. */
void shapes_fill(struct simulated *sim, unsigned turn, double pace);

#endif

/* Simulated communication matrices. It aborts when memory runs out. */
#ifndef SITEPROF_TESTS_E2E_RANK_ORDER_SIMULATED_MATRIX_H
#define SITEPROF_TESTS_E2E_RANK_ORDER_SIMULATED_MATRIX_H

#include "analysis/sections/traffic/traffic.h"

#define FACE_BYTES 1000000 /* to a neighbour; a hundredth of it to a diagonal one */

struct stencil {
    uint32_t extents[3]; /* ranks count fastest along the last */
    bool periodic[3];
    bool diagonals;
    uint64_t shuffle_seed; /* unless 0, the ranks get random numbers, which hides the grid */
};

/* The caller frees the matrix's pairs. */
struct matrix simulated_stencil(const struct stencil *stencil);

/* Each rank sends up to FACE_BYTES to each of `peers` random ranks. */
struct matrix simulated_random_matrix(uint32_t ranks, uint32_t peers, uint64_t seed);

#endif

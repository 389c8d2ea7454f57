/* Seeded, simulated node profiles with the shape of a real one of LAMMPS: a spine of callers, a few
 * heavy functions and a long tail below it, and MPI calls with the library's frames inside.
 * Every rank has a timeline, and time in every function, which real runs do not reach. */
#ifndef SITEPROF_TESTS_BENCH_SCALE_GENERATOR_H
#define SITEPROF_TESTS_BENCH_SCALE_GENERATOR_H

#include "tests/support/simulated.h"

#define GENERATED_RUN_S 60

struct shape {
    uint32_t nodes;
    uint32_t ranks_a_node;
    uint32_t functions; /* as the report counts them */
};

/* Appends one node's encoded profile. Equal arguments give equal bytes. */
void generate_profile(const struct shape *shape, uint32_t node, unsigned seed, struct buffer *out);

/* Appends the final upload of that node, for a job of the user with this uid. */
void generate_upload(const struct shape *shape, uint32_t node, uint32_t job_id, uint32_t uid,
                     const struct buffer *profile, struct buffer *out);

#endif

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
    uint32_t snapshot;  /* after so many intervals of 300 s; 0 for a final upload */
};

/* Appends one node's encoded profile. Equal arguments give equal bytes. */
void generate_profile(const struct shape *shape, uint32_t node, uint32_t step_id, unsigned seed,
                      struct buffer *out);

/* Appends the upload of that node and step, for a job of the user with this uid. */
void generate_upload(const struct shape *shape, uint32_t node, uint32_t job_id, uint32_t step_id,
                     uint32_t uid, const struct buffer *profile, struct buffer *out);

#endif

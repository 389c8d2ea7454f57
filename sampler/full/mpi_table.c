#include "sampler/full/mpi_table.h"

#define DESCRIBE(name, kind, ...) {#name, kind, {__VA_ARGS__}},

const struct call_facts mpi_calls[CALL_COUNT] = {MPI_CALLS(DESCRIBE, DESCRIBE)};

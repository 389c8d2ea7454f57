#include "analysis/core/activity.h"

const struct activity_type activity_types[ACTIVITY_COUNT] = {
    [ACTIVITY_COMPUTE] = {"compute_s", "compute_pct", "Compute", "compute", '#'},
    [ACTIVITY_MPI] = {"mpi_s", "mpi_pct", "MPI", "MPI", '.'},
    [ACTIVITY_IO] = {"io_s", "io_pct", "I/O", "I/O", 'o'},
    [ACTIVITY_BLOCKED] = {"idle_s", "idle_pct", "Blocked", "blocked", '-'},
};

double activities_sum(const double seconds[ACTIVITY_COUNT])
{
    double sum = 0;

    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        sum += seconds[activity];
    return sum;
}

double activities_useful(const double seconds[ACTIVITY_COUNT])
{
    double sum = 0;

    for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++)
        sum += activity == ACTIVITY_MPI ? 0 : seconds[activity];
    return sum;
}

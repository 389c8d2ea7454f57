/* A plug-in with a real MPI. */
#include <mpi.h>
#include <stddef.h>

#include "tests/support/programs/spin.h"

int start(void)
{
    spin(0.1);
    return MPI_Init(NULL, NULL);
}

int jump(void)
{
    return MPI_Barrier(MPI_COMM_WORLD);
}

int sum(void)
{
    int own = 5;
    int all = 0;

    MPI_Allreduce(&own, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

int finish(void)
{
    return MPI_Finalize();
}

/* ranks SECONDS: rank R works for (R + 1) times that, and then waits for the others. */
#include <mpi.h>
#include <stdlib.h>

#include "tests/support/programs/spin.h"

APART static void rank_work(double seconds)
{
    spin(seconds);
}

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    rank_work((rank + 1) * (argc > 1 ? strtod(argv[1], NULL) : 0));
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}

/* Three ranks with known traffic, in C or C++. ring.F90 and ring.py do the same. */
#include <mpi.h>

#define ROUNDS 3
#define ROOM 1000

/* mpi4py makes these calls wherever the MPI has them. */
#if defined(WIDE) && MPI_VERSION >= 4
#define MPI_Isend MPI_Isend_c
#define MPI_Recv MPI_Recv_c
#define MPI_Allreduce MPI_Allreduce_c
#endif

int main(int argc, char **argv)
{
    static int out[ROOM];
    static int in[ROOM];
    double sums[4] = {1, 1, 1, 1};
    MPI_Request requests[2];
    MPI_Comm reversed;
    int place;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_rank(reversed, &place);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Isend(out, 100 * (rank + 1), MPI_INT, (place + 1) % 3, 0, reversed, &requests[0]);
        MPI_Recv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, reversed, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);

        MPI_Irecv(in, ROOM, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Send(out, 16, MPI_INT, (rank + 1) % 3, 0, MPI_COMM_WORLD);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Allreduce(MPI_IN_PLACE, sums, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Bcast(out, 10, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 5, MPI_INT, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return sums[3] != 3;
}

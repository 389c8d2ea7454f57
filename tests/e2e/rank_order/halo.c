/* A grid of 2 x N ranks that exchange halos of known sizes with their neighbours. */
#include <mpi.h>

#define STEPS 10
#define ALONG_BYTES 4000 /* within a row of N */
#define ACROSS_BYTES 1000

int main(int argc, char **argv)
{
    static char sent[ALONG_BYTES];
    static char received[ALONG_BYTES];
    int extents[2] = {2, 0};
    int periodic[2] = {0, 0};
    MPI_Comm grid;
    int ranks;

    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    extents[1] = ranks / 2;
    MPI_Cart_create(MPI_COMM_WORLD, 2, extents, periodic, 0, &grid);
    for (int i = 0; i < 4 * STEPS; i++) {
        int axis = i / 2 % 2;
        int bytes = axis == 0 ? ACROSS_BYTES : ALONG_BYTES;
        int from;
        int to;

        MPI_Cart_shift(grid, axis, i % 2 ? 1 : -1, &from, &to);
        MPI_Sendrecv(sent, bytes, MPI_BYTE, to, 0, received, bytes, MPI_BYTE, from, 0, grid,
                     MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
    return 0;
}

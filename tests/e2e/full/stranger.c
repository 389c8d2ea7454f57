/* Calls strange_mpi.c. */
#include <stdio.h>

#include "tests/support/programs/spin.h"

int MPI_Sendrecv(long, long, long, long, long, long, long, long, long, long, long, long);

int main(void)
{
    spin(0.2);
    printf("%d\n", MPI_Sendrecv(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048));
    return 0;
}

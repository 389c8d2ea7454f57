/* The one-rank MPI that the serial build of a solver carries. Its handles are small numbers. */
#include <string.h>

#define STUB_BARRIER_RESULT 77

int MPI_Barrier(int comm)
{
    return STUB_BARRIER_RESULT + comm;
}

int MPI_Allreduce(const void *own, void *all, int count, int type, int operation, int comm)
{
    memcpy(all, own, (size_t)count * sizeof(double));
    return type + operation + comm;
}

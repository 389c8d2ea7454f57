/* A simulated MPI that siteprof cannot know. A call returns the sum of its arguments. */
#include <string.h>

int MPI_Comm_rank(long comm, int *rank)
{
    *rank = (int)comm;
    return 0;
}

int PMPI_Get_library_version(char *text, int *length)
{
    *length = (int)(stpcpy(text, "Strange MPI 1.0") - text);
    return 0;
}

int MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j,
                 long k, long l)
{
    return (int)(a + b + c + d + e + f + g + h + i + j + k + l);
}

/* A plug-in that is meant for stubs.c. */
int MPI_Barrier(int comm);
int MPI_Allreduce(const void *own, void *all, int count, int type, int operation, int comm);

/* The compiler makes this a jump, so the call seems to come from the host. */
int jump(void)
{
    return MPI_Barrier(0);
}

int sum(void)
{
    double own = 42;
    double all = 0;

    MPI_Allreduce(&own, &all, 1, 3, 1, 0);
    return (int)all;
}

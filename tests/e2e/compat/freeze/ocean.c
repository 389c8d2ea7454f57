/* ocean SECONDS: an MPI program with halos, a reduction, a file and named regions. The ranks share
 * so many seconds of work, and rank 0 does twice as much as any other. */
#include <mpi.h>

#include "sampler/include/siteprof.h"
#include "tests/e2e/report/work.h"

#define STEPS 4
#define HALO_BYTES 40000

static char halo[HALO_BYTES];
static int rank;
static int ranks;

NAMED static void read_mesh(void)
{
    burn(0.1);
    MPI_Barrier(MPI_COMM_WORLD);
}

NAMED static void advect(double seconds)
{
    siteprof_region_begin("advect");
    burn(rank == 0 ? 2 * seconds : seconds);
    siteprof_region_end("advect");
}

NAMED static void exchange(void)
{
    int partner = rank ^ 1;
    int next = (rank + 1) % ranks;
    int previous = (rank + ranks - 1) % ranks;
    double residual = 1;

    MPI_Sendrecv_replace(halo, HALO_BYTES, MPI_BYTE, partner, 0, partner, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(halo, 100, MPI_BYTE, next, 1, previous, 1, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

NAMED static void checkpoint(void)
{
    char name[32];
    FILE *file;

    snprintf(name, sizeof name, "ocean.%d.dat", rank);
    file = fopen(name, "w+");
    if (!file || fwrite(halo, HALO_BYTES, 1, file) != 1 || fseek(file, 0, SEEK_SET) != 0
        || fread(halo, HALO_BYTES, 1, file) != 1)
        abort();
    fclose(file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    siteprof_stop();
    read_mesh();
    siteprof_start();
    for (int step = 0; step < STEPS; step++) {
        siteprof_region_begin("step");
        advect(strtod(argv[1], NULL) / (ranks + 1) / STEPS);
        exchange();
        siteprof_region_end("step");
    }
    checkpoint();
    MPI_Finalize();
    return 0;
}

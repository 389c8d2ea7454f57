/* What the wrappers add to MPI calls. Run it in mode full: short batches take turns between the
 * wrappers and MPI's own functions, so both see the same machine.
 *
 * A line has a name, the median over the pairs of batches, and its 95% interval. With one rank they
 * are the nanoseconds added to a call; with two, the per cent added to a ping-pong, and its time.
 */
#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/programs/spin.h"

#define PAIRS 2001
#define BATCH 50
#define MESSAGE_BYTES 8192

#define CALLS(X) X(Send) X(Recv) X(Isend) X(Irecv) X(Waitall) X(Iprobe) X(Allreduce)

struct calls {
#define DECLARE(name) __typeof__(MPI_##name) *(name);
    CALLS(DECLARE)
};

typedef void exercise_function(const struct calls *mpi);

static struct calls ways[2]; /* MPI's own, then the wrappers */
static char out[MESSAGE_BYTES];
static char in[MESSAGE_BYTES];
static int rank;

static void find_ways(void)
{
    Dl_info info;
    void *library =
        dladdr(dlsym(RTLD_DEFAULT, "PMPI_Init"), &info) ? dlopen(info.dli_fname, RTLD_LAZY) : NULL;

#define FIND(name)                                                                                 \
    ways[0].name = dlsym(library, "MPI_" #name);                                                   \
    ways[1].name = dlsym(RTLD_DEFAULT, "MPI_" #name);
    CALLS(FIND)
    if (ways[0].Send == ways[1].Send) {
        fputs("cost: run me under siteprof run --profile=full\n", stderr);
        exit(2);
    }
}

static void probe(const struct calls *mpi)
{
    int found;

    mpi->Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void reduce(const struct calls *mpi)
{
    mpi->Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(const struct calls *mpi)
{
    MPI_Request requests[2];

    mpi->Irecv(in, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[0]);
    mpi->Isend(out, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &requests[1]);
    mpi->Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void ping_pong(const struct calls *mpi)
{
    if (rank == 0)
        mpi->Send(out, MESSAGE_BYTES, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    mpi->Recv(in, MESSAGE_BYTES, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        mpi->Send(out, MESSAGE_BYTES, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

/* ns[1] is through the wrappers. Which of the two goes first alternates. */
static void time_pair(exercise_function *exercise, int pair, double ns[2])
{
    for (int turn = 0; turn < 2; turn++) {
        int way = (pair + turn) % 2;
        double start = seconds_on(CLOCK_MONOTONIC);

        for (int i = 0; i < BATCH; i++)
            exercise(&ways[way]);
        ns[way] = (seconds_on(CLOCK_MONOTONIC) - start) * 1e9 / BATCH;
    }
}

static int order(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right)
           - (*(const double *)left < *(const double *)right);
}

static void print_median(const char *name, double values[PAIRS])
{
    int reach = (int)ceil(0.98 * sqrt(PAIRS));

    qsort(values, PAIRS, sizeof *values, order);
    printf("%s %.1f %.1f %.1f\n", name, values[PAIRS / 2], values[PAIRS / 2 - reach],
           values[PAIRS / 2 + reach]);
}

static void measure_call(const char *name, exercise_function *exercise, int calls)
{
    static double added[PAIRS];
    double ns[2];

    for (int pair = 0; pair < PAIRS; pair++) {
        time_pair(exercise, pair, ns);
        added[pair] = (ns[1] - ns[0]) / calls;
    }
    print_median(name, added);
}

static void measure_ping_pong(void)
{
    static double slowed[PAIRS];
    static double one_way[PAIRS];
    double ns[2];

    for (int pair = 0; pair < PAIRS; pair++) {
        time_pair(ping_pong, pair, ns);
        slowed[pair] = 100 * (ns[1] / ns[0] - 1);
        one_way[pair] = ns[0] / 2;
    }
    if (rank == 0) {
        print_median("ping-pong", slowed);
        print_median("one-way", one_way);
    }
}

int main(int argc, char **argv)
{
    int ranks;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    find_ways();
    if (ranks == 1) {
        measure_call("MPI_Iprobe", probe, 1);
        measure_call("MPI_Allreduce", reduce, 1);
        measure_call("MPI_Irecv,MPI_Isend,MPI_Waitall", exchange, 3);
    } else {
        measure_ping_pong();
    }
    return MPI_Finalize();
}

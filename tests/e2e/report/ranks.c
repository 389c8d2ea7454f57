/* An MPI program with one habit for each pair of arguments. */
#include <mpi.h>
#include <stdbool.h>
#include <unistd.h>

#include "tests/e2e/report/work.h"

#define STEPS 4

static int rank;

NAMED static void solve(double seconds)
{
    burn(seconds);
}

NAMED static void exchange(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void even(double seconds)
{
    for (int step = 0; step < STEPS; step++) {
        solve(seconds / STEPS);
        exchange();
    }
}

static void uneven(double seconds)
{
    even(rank == 0 ? seconds : seconds / 4);
}

NAMED static void prepare(double seconds)
{
    if (rank == 0)
        burn(seconds);
    exchange();
}

NAMED static void chatter(double seconds)
{
    double until = cpu_seconds() + seconds;
    int go_on = 1;

    while (go_on) {
        int wish = cpu_seconds() < until;

        for (int i = 0; i < 20; i++)
            MPI_Allreduce(&wish, &go_on, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    }
}

/* One rank never comes to the barrier. */
NAMED static void hang(double culprit)
{
    if (rank == (int)culprit) {
        fclose(fopen("hanging", "w"));
        pause();
    }
    exchange();
}

/* One rank stays in the function from which the others call MPI. */
NAMED static void loop(double culprit)
{
    if (rank == (int)culprit)
        fclose(fopen("hanging", "w"));
    for (volatile bool stuck = rank == (int)culprit; stuck;)
        continue;
    exchange();
}

/* A single message, so that the mean rank makes less than one call. */
NAMED static void greet(double receiver)
{
    if (rank == 0)
        MPI_Ssend(&receiver, 1, MPI_DOUBLE, (int)receiver, 0, MPI_COMM_WORLD);
    if (rank == (int)receiver)
        MPI_Recv(&receiver, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The others go on to MPI_Finalize, where Open MPI sleeps. */
NAMED static void outlast(double seconds)
{
    if (rank == 0)
        burn(seconds);
}

NAMED static void crash(double culprit)
{
    static int *volatile nowhere;

    if (rank == (int)culprit) {
        burn(0.5);
        *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
    }
    exchange();
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"even", even},       {"uneven", uneven}, {"prepare", prepare}, {"chatter", chatter},
        {"hang", hang},       {"crash", crash},   {"loop", loop},       {"greet", greet},
        {"outlast", outlast}, {NULL, NULL},
    };
    int status;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    status = behave(behaviours, argc, argv);
    MPI_Finalize();
    return status;
}

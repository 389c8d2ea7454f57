/* The demo's program: heat spreading through a plate that is cut into strips, one for each rank.
 * The cut is uneven on purpose: rank 0 gets the widest strip, and the others wait for it.
 * `heat even` cuts the same plate evenly. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a function in the report under its own name. */
#define NOINLINE __attribute__((noinline))

enum {
    COLUMNS = 1024,
    FIRST_RANK_ROWS = 512,
    OTHER_RANK_ROWS = 128,
    STEPS = 500,
};

static const double HEATER_TEMPERATURE = 100;

typedef double row[COLUMNS];

/* Rows 0 and `rows + 1` are copies of the neighbours' edges. */
struct strip {
    int rows;
    int above;
    int below;
    row *now;
    row *next;
};

NOINLINE static void exchange_edges(struct strip *strip)
{
    MPI_Sendrecv(strip->now[1], COLUMNS, MPI_DOUBLE, strip->above, 0, strip->now[strip->rows + 1],
                 COLUMNS, MPI_DOUBLE, strip->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(strip->now[strip->rows], COLUMNS, MPI_DOUBLE, strip->below, 0, strip->now[0],
                 COLUMNS, MPI_DOUBLE, strip->above, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

NOINLINE static void conduct(struct strip *strip)
{
    row *now = strip->now;

    for (int y = 1; y <= strip->rows; y++) {
        for (int x = 1; x < COLUMNS - 1; x++) {
            double around = now[y - 1][x] + now[y + 1][x] + now[y][x - 1] + now[y][x + 1];
            double conductivity = 0.2 / sqrt(1 + now[y][x] / HEATER_TEMPERATURE);

            strip->next[y][x] = now[y][x] + conductivity * (around - 4 * now[y][x]);
        }
    }
    strip->now = strip->next;
    strip->next = now;
}

NOINLINE static double total_heat(const struct strip *strip)
{
    double heat = 0;

    for (int y = 1; y <= strip->rows; y++)
        for (int x = 1; x < COLUMNS - 1; x++)
            heat += strip->now[y][x];
    MPI_Allreduce(MPI_IN_PLACE, &heat, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return heat;
}

/* A plate at 1 degree, with a heater along its left side. */
static row *plate_create(int rows)
{
    row *plate = calloc(rows + 2, sizeof *plate);

    if (!plate) {
        fputs("heat: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    for (int y = 0; y < rows + 2; y++)
        for (int x = 0; x < COLUMNS; x++)
            plate[y][x] = x == 0 ? HEATER_TEMPERATURE : 1;
    return plate;
}

static int strip_rows(int rank, int ranks, int even)
{
    int all_rows = FIRST_RANK_ROWS + (ranks - 1) * OTHER_RANK_ROWS;

    if (even)
        return all_rows / ranks + (rank < all_rows % ranks);
    return rank == 0 ? FIRST_RANK_ROWS : OTHER_RANK_ROWS;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    double heat = 0;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    int rows = strip_rows(rank, ranks, argc > 1 && strcmp(argv[1], "even") == 0);
    struct strip strip = {
        .rows = rows,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL,
        .now = plate_create(rows),
        .next = plate_create(rows),
    };

    for (int step = 0; step < STEPS; step++) {
        exchange_edges(&strip);
        conduct(&strip);
        heat = total_heat(&strip);
    }
    if (rank == 0)
        printf("heat: the plate holds %.6g after %d steps on %d ranks\n", heat, STEPS, ranks);

    free(strip.now);
    free(strip.next);
    MPI_Finalize();
    return 0;
}

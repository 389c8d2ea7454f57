/* Two ranks that meet at a semaphore, without MPI. Rank 0 works for the first argument's seconds,
 * and rank 1 for the second's. */
#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

#include "tests/e2e/report/work.h"

#define STEPS 4

NAMED static void train(double seconds)
{
    burn(seconds);
}

int main(int argc, char **argv)
{
    const char *rank_text = getenv("OMPI_COMM_WORLD_RANK");
    int rank = rank_text && *rank_text == '1';
    char names[2][64];
    sem_t *turns[2];

    if (argc != 3)
        return EXIT_FAILURE;
    for (int i = 0; i < 2; i++) {
        snprintf(names[i], sizeof names[i], "/siteprof-test.%d.%d", getppid(), i);
        turns[i] = sem_open(names[i], O_CREAT, 0600, 0);
    }
    for (int step = 0; step < STEPS; step++) {
        train(strtod(argv[1 + rank], NULL) / STEPS);
        sem_post(turns[!rank]);
        sem_wait(turns[rank]);
    }
    return sem_unlink(names[rank]);
}

/* A program of threads with one habit for each pair of arguments. */
#include <omp.h>
#include <pthread.h>

#include "tests/e2e/report/work.h"

NAMED static void even(double seconds)
{
#pragma omp parallel num_threads(2)
    burn(seconds);
}

NAMED static void uneven(double seconds)
{
#pragma omp parallel num_threads(2)
    burn(omp_get_thread_num() == 0 ? seconds / 4 : seconds);
}

/* These two leave the number of threads and the schedule to the environment. */
NAMED static void shared(double seconds)
{
#pragma omp parallel
    burn(seconds / omp_get_num_threads());
}

NAMED static void scheduled(double seconds)
{
#pragma omp parallel for schedule(runtime) num_threads(2)
    for (int i = 0; i < 200; i++)
        burn(i < 100 ? seconds / 100 : 0);
}

NAMED static void alone(double seconds)
{
    burn(seconds);
}

static void *work(void *seconds)
{
    burn(*(double *)seconds);
    return NULL;
}

static void run_workers(double first_s, double second_s)
{
    pthread_t first;
    pthread_t second;

    pthread_create(&first, NULL, work, &first_s);
    pthread_create(&second, NULL, work, &second_s);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

static void even_workers(double seconds)
{
    run_workers(seconds, seconds);
}

static void uneven_workers(double seconds)
{
    run_workers(seconds / 4, seconds);
}

int main(int argc, char **argv)
{
    static const struct behaviour behaviours[] = {
        {"even", even},
        {"uneven", uneven},
        {"shared", shared},
        {"scheduled", scheduled},
        {"alone", alone},
        {"even-workers", even_workers},
        {"uneven-workers", uneven_workers},
        {NULL, NULL},
    };

    return behave(behaviours, argc, argv);
}

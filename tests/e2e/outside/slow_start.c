/* A library whose constructor computes for CONSTRUCTOR_WORK seconds and sleeps for
 * CONSTRUCTOR_WAIT, and which starts threads of its own. */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/programs/spin.h"

void start_own_threads(double seconds);

static double seconds_in(const char *variable)
{
    return strtod(getenv(variable) ?: "0", NULL);
}

APART __attribute__((constructor)) static void build_tables(void)
{
    spin(seconds_in("CONSTRUCTOR_WORK"));
    usleep((useconds_t)(seconds_in("CONSTRUCTOR_WAIT") * 1e6));
}

APART static void *own_worker(void *seconds)
{
    spin(*(double *)seconds);
    return NULL;
}

void start_own_threads(double seconds)
{
    pthread_t threads[2];

    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, own_worker, &seconds);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

/* An ordinary program, to be built in unusual ways. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cases.h"

static void *allocate_and_compute(void *unused)
{
    while (cpu_ms() < WORK_MS) {
        void *volatile block = malloc(1000);

        compute_briefly();
        free(block);
    }
    return unused;
}

static void work(void)
{
    pthread_t thread = start_thread(allocate_and_compute, NULL);
    pid_t child;

    allocate_and_compute(NULL);
    pthread_join(thread, NULL);
    child = fork();
    if (child == 0) {
        compute(20);
        _exit(4);
    }
    printf("the child gave %#x\n", reap(child));
}

/* Just more than the tests ask for. Linux rounds user and system time down to 10 ms each. */
static void briefly(void)
{
    compute(90);
}

const struct test_case cases[] = {{"work", work}, {"briefly", briefly}, {0}};

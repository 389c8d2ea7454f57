/* Threads that come and go in every way. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#include "cases.h"

#define KEYS 40 /* glibc allocates room for those beyond 32 */
#define CHURNED_THREADS 20000
#define CROWD 300

static pthread_key_t keys[KEYS];
static pthread_barrier_t barrier;

static void *allocate_for_keys(void *unused)
{
    for (int i = 0; i < 100 * KEYS; i++) {
        free(pthread_getspecific(keys[i % KEYS]));
        pthread_setspecific(keys[i % KEYS], malloc(100 + i));
    }
    return unused;
}

static void run_short_thread(void)
{
    pthread_join(start_thread(allocate_for_keys, NULL), NULL);
}

static void many_keys(void)
{
    for (int i = 0; i < KEYS; i++)
        CHECK(pthread_key_create(&keys[i], free) == 0);
    race(run_short_thread, run_short_thread, 2);
    compute(WORK_MS / 3);
}

static int count_lines(const char *path)
{
    FILE *file = fopen(path, "r");
    int lines = 0;

    for (int byte; file && (byte = getc(file)) != EOF;)
        lines += byte == '\n';
    if (file)
        fclose(file);
    return lines;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void churn(void)
{
    for (int i = 0; i < CHURNED_THREADS; i++)
        pthread_join(start_thread(do_nothing, NULL), NULL);
    compute(WORK_MS / 3);
    CHECK(count_lines("/proc/self/maps") < 200);
    CHECK(count_lines("/proc/self/timers") < 20);
}

static void *meet_and_compute(void *unused)
{
    pthread_barrier_wait(&barrier);
    compute(2);
    return unused;
}

static void crowd(void)
{
    pthread_t threads[CROWD];

    pthread_barrier_init(&barrier, NULL, CROWD);
    for (int i = 0; i < CROWD; i++)
        threads[i] = start_thread(meet_and_compute, NULL);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
    compute(WORK_MS / 3);
}

static void *compute_until_cancelled(void *unused)
{
    // NOLINTNEXTLINE(cert-pos47-c): that is the case.
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;)
        compute_briefly();
    return unused;
}

static void cancel(void)
{
    for (int i = 0; i < 30; i++) {
        pthread_t thread = start_thread(compute_until_cancelled, NULL);
        void *result;

        compute(5);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
}

static int compute_in_c11(void *unused)
{
    (void)unused;
    compute(WORK_MS);
    return -7;
}

static void *outlive_main(void *unused)
{
    thrd_t thread;
    int result;

    CHECK(thrd_create(&thread, compute_in_c11, NULL) == thrd_success);
    thrd_join(thread, &result);
    printf("the C11 thread gave %d\n", result);
    return unused;
}

static void main_leaves_first(void)
{
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

static void *nap(void *unused)
{
    usleep(6000);
    return unused;
}

static void run_napping_thread(void)
{
    pthread_join(start_thread(nap, NULL), NULL);
}

static void open_lowest(void)
{
    CHECK(dup(STDOUT_FILENO) == 3 && close(3) == 0);
}

static void descriptors_while_threads_end(void)
{
    closefrom(3);
    race(open_lowest, run_napping_thread, 8);
}

const struct test_case cases[] = {
    {"keys", many_keys},
    {"churn", churn},
    {"crowd", crowd},
    {"cancel", cancel},
    {"main-leaves", main_leaves_first},
    {"descriptors", descriptors_while_threads_end},
    {0},
};

/* Boehm's garbage collector in a process with Go's runtime. Go marks every handler that it finds
 * SA_ONSTACK, and the collector scans each thread's stack from where its handler runs. */
#define GC_THREADS
#include <dlfcn.h>
#include <gc.h>
#include <signal.h>

#include "cases.h"

#define CELLS 20000

struct cell {
    struct cell *next;
    int number;
};

static void *go_function(const char *name)
{
    void *library = dlopen(case_arguments[0], RTLD_NOW);

    CHECK(library);
    return dlsym(library, name);
}

static void *build_lists(void *unused)
{
    while (cpu_ms() < WORK_MS) {
        struct cell *list = NULL;

        for (int i = 0; i < CELLS; i++) {
            struct cell *cell = GC_MALLOC(sizeof *cell);

            *cell = (struct cell){list, i};
            list = cell;
        }
        for (int i = CELLS - 1; i >= 0; i--, list = list->next)
            CHECK(list->number == i);
    }
    return unused;
}

static void collect(void)
{
    pthread_t threads[2];

    GC_INIT();
    GC_allow_register_threads();
    CHECK(((int (*)(void))go_function("Recover"))() == 1);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&threads[i], NULL, build_lists, NULL) == 0);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void use_much_stack(int number)
{
    volatile char frame[16384];

    for (size_t i = 0; i < sizeof frame; i++)
        frame[i] = (char)number;
}

/* A handler in C interrupts goroutines, whose stacks are too small for it. */
static void interrupt_goroutines(void)
{
    int (*work)(void);

    signal(SIGUSR1, use_much_stack);
    work = go_function("Work");
    compute(WORK_MS / 3);
    for (int i = 0; i < 20; i++)
        CHECK(work() == 1);
}

const struct test_case cases[] = {{"collect", collect}, {"goroutines", interrupt_goroutines}, {0}};

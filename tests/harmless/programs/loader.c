/* Programs that keep the dynamic loader, and the unwinder of exceptions, busy. The argument is a
 * plug-in. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "cases.h"

static int visit(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(int *)count += info->dlpi_phnum;
    return 0;
}

static void iterate(void)
{
    int count = 0;

    dl_iterate_phdr(visit, &count);
    CHECK(count > 0);
}

static void load_and_unload(void)
{
    void *plugin = dlopen(case_arguments[0], RTLD_NOW);

    CHECK(plugin);
    CHECK(((int (*)(void))dlsym(plugin, "plugin_work"))() > 0);
    CHECK(dlclose(plugin) == 0);
}

static void allocate(void)
{
    void *volatile block = malloc(5000);

    free(block);
}

static void load_and_allocate(void)
{
    load_and_unload();
    for (int i = 0; i < 1000; i++)
        allocate();
}

/* The child is sampled with the loader's locks held by threads that it does not have. */
static void fork_and_compute(void)
{
    pid_t child = fork();

    if (child == 0) {
        compute(10);
        _exit(0);
    }
    CHECK(reap(child) == 0);
}

static void *from_plugin(const char *name)
{
    void *plugin = dlopen(case_arguments[0], RTLD_NOW);

    CHECK(plugin && dlsym(plugin, name));
    return dlsym(plugin, name);
}

static void iterate_in_threads(void)
{
    race(iterate, iterate, 3);
}

static void load_while_allocating(void)
{
    race(load_and_unload, load_and_allocate, 3);
}

static void fork_while_iterating(void)
{
    race(fork_and_compute, iterate, 2);
}

static void fork_while_loading(void)
{
    race(fork_and_compute, load_and_allocate, 2);
}

static void throw_in_threads(void)
{
    void (*throw_and_catch)(void) = from_plugin("throw_and_catch");

    race(throw_and_catch, throw_and_catch, 2);
}

static void exit_thread_in_cxx(void)
{
    compute(WORK_MS);
    pthread_join(start_thread(from_plugin("leave_thread"), NULL), NULL);
}

const struct test_case cases[] = {
    {"iterate", iterate_in_threads},
    {"load", load_while_allocating},
    {"fork-iterate", fork_while_iterating},
    {"fork-load", fork_while_loading},
    {"throw", throw_in_threads},
    {"thread-exit", exit_thread_in_cxx},
    {0},
};

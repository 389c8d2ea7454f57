/* Programs that keep the dynamic loader, and the unwinder of exceptions, busy. The argument is a
 * plug-in. */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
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

static int find_unwind_data(struct dl_phdr_info *info, size_t size, void *offset)
{
    (void)size;
    for (int i = 0; strcmp(info->dlpi_name, case_arguments[0]) == 0 && i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            *(off_t *)offset = (off_t)info->dlpi_phdr[i].p_offset;
    }
    return 0;
}

/* As when a file is replaced on NFS: the code in use stays, and the rest cannot be paged in. */
static void lose_unwind_data(void)
{
    void (*spin)(void) = from_plugin("plugin_spin");
    off_t offset = 0;

    dl_iterate_phdr(find_unwind_data, &offset);
    CHECK(offset > 0 && truncate(case_arguments[0], offset / 4096 * 4096) == 0);
    while (cpu_ms() < WORK_MS)
        spin();
    _exit(0);
}

const struct test_case cases[] = {
    {"iterate", iterate_in_threads},
    {"load", load_while_allocating},
    {"fork-iterate", fork_while_iterating},
    {"fork-load", fork_while_loading},
    {"throw", throw_in_threads},
    {"thread-exit", exit_thread_in_cxx},
    {"lose-data", lose_unwind_data},
    {0},
};

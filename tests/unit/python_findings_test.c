/* The findings about Python that need many ranks or PyTorch, on simulated runs. */
#include <string.h>

#include "analysis/sections/packages/packages.h"
#include "tests/support/analysed.h"

#define PACKAGES "/env/site-packages/"
#define SCRIPT "train.py:<module>@train.py"
#define IMPORTING                                                                                  \
    SCRIPT " > importlib._find_and_load@" SIMULATED_IMPORTER " > torch.<module>@" PACKAGES         \
           "torch/__init__.py"
#define STEPPING SCRIPT " > Linear.forward@" PACKAGES "torch/nn/linear.py"
#define LOADING SCRIPT " > _BaseDataLoaderIter.__next__@" PACKAGES "torch/dataloader.py"

/* Gives "" if the first run does not have it. */
static const char *finding_text(struct analysed *test, const char *id)
{
    const struct run *run = &(test->job ?: analyse(test))->runs[0];

    for (size_t i = 0; i < run->finding_count; i++) {
        if (strcmp(run->findings[i].id, id) == 0)
            return run->findings[i].text;
    }
    return "";
}

/* Each rank takes 100 s, of which its imports have these two parts. */
static void start_ranks(struct analysed *test, uint32_t ranks, double cpu_s, double files_s)
{
    struct simulated *sim = analysed_node(test, 0, "n1");

    simulated_package(sim, "torch", "2.5.1");
    for (uint32_t rank = 0; rank < ranks; rank++) {
        ProfileProcess *process = simulated_rank(sim, "train.py", "step:0", rank, ranks);

        simulated_python(sim, process, "3.12.4");
        simulated_cpu(sim, process, 0, IMPORTING, cpu_s);
        simulated_blocked(sim, process, 0, IMPORTING " > open64@libc.so.6", files_s);
        simulated_cpu(sim, process, 0, STEPPING, 100 - cpu_s - files_s);
    }
}

static void imports_that_wait_for_files_blame_the_file_system(void **state)
{
    start_ranks(*state, 16, 10, 30);
    assert_text_has(finding_text(*state, "slow-imports"),
                    "Each of 16 ranks spends 40% of its time importing modules, mostly torch. Much "
                    "of that is the file system's");
}

static void imports_that_compute_do_not(void **state)
{
    start_ranks(*state, 16, 38, 2);
    assert_text_has(finding_text(*state, "slow-imports"), "Import only what is used");
}

static void brief_imports_are_not_slow(void **state)
{
    start_ranks(*state, 16, 5, 10);
    assert_string_equal(finding_text(*state, "slow-imports"), "");
}

static void a_package_has_its_import_apart_from_its_work(void **state)
{
    const struct packages *packages;

    start_ranks(*state, 16, 10, 30);
    packages = packages_of(&analyse(*state)->runs[0]);
    assert_int_equal(packages->count, 1);
    assert_string_equal(packages->rows[0].version, "2.5.1");
    assert_near(packages->rows[0].cpu_s, 16 * 60, 1e-3);
    assert_near(packages->rows[0].import_s, 16 * 40, 1e-3);
}

static void train(struct analysed *test, double loading_s)
{
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "train.py", "step:0", 0, 1);

    simulated_python(sim, process, "3.12.4");
    simulated_cpu(sim, process, 0, LOADING " > Images.__getitem__@train.py", loading_s);
    simulated_cpu(sim, process, 0, STEPPING, 100 - loading_s);
}

static void a_trainer_that_loads_its_own_batches_is_to_have_workers(void **state)
{
    train(*state, 60);
    assert_text_has(finding_text(*state, "waits-for-data"),
                    "60% of its time getting batches from its DataLoader, and trains on none");
}

static void one_that_mostly_trains_is_left_alone(void **state)
{
    train(*state, 15);
    assert_string_equal(finding_text(*state, "waits-for-data"), "");
}

/* Two threads that each work for 10 s, and wait for as long. */
static void work_in_threads(struct analysed *test, const char *wait)
{
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "train.py", "step:0", 0, 1);

    simulated_python(sim, process, "3.12.4");
    simulated_blocked(sim, process, 0, SCRIPT " > sem_wait@libc.so.6", 20);
    for (size_t thread = 1; thread <= 2; thread++) {
        simulated_cpu(sim, process, thread, "score@train.py", 10);
        simulated_blocked(sim, process, thread, wait, 10);
    }
}

static void threads_that_wait_for_the_gil_take_turns(void **state)
{
    work_in_threads(*state,
                    "score@train.py > take_gil@libpython3.12.so"
                    " > pthread_cond_timedwait@libc.so.6 > __futex_abstimed_wait@libc.so.6");
    assert_text_has(finding_text(*state, "threads-take-turns"), "2 threads run Python code");
}

static void threads_that_sleep_do_not(void **state)
{
    work_in_threads(*state, "score@train.py > clock_nanosleep@libc.so.6");
    assert_string_equal(finding_text(*state, "threads-take-turns"), "");
}

/* Two rows of threads, of which the first has three times the work. */
static void start_short_threads(struct analysed *test, uint32_t first_lives, uint32_t second_lives)
{
    struct simulated *sim = analysed_node(test, 0, "n1");
    ProfileProcess *process = simulated_rank(sim, "train.py", "step:0", 0, 1);

    simulated_blocked(sim, process, 0, "main > pthread_join@libc.so.6", 30);
    simulated_cpu(sim, process, 1, "work", 30);
    simulated_cpu(sim, process, 2, "work", 10);
    process->threads[1]->threads = first_lives;
    process->threads[2]->threads = second_lives;
}

static void short_threads_with_more_work_each_are_uneven(void **state)
{
    start_short_threads(*state, 100, 100);
    assert_text_has(finding_text(*state, "thread-imbalance"), "In work the busiest thread");
}

static void a_row_that_more_threads_passed_through_is_not(void **state)
{
    start_short_threads(*state, 300, 100);
    assert_string_equal(finding_text(*state, "thread-imbalance"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(imports_that_wait_for_files_blame_the_file_system),
        ANALYSED_TEST(imports_that_compute_do_not),
        ANALYSED_TEST(brief_imports_are_not_slow),
        ANALYSED_TEST(a_package_has_its_import_apart_from_its_work),
        ANALYSED_TEST(a_trainer_that_loads_its_own_batches_is_to_have_workers),
        ANALYSED_TEST(one_that_mostly_trains_is_left_alone),
        ANALYSED_TEST(threads_that_wait_for_the_gil_take_turns),
        ANALYSED_TEST(threads_that_sleep_do_not),
        ANALYSED_TEST(short_threads_with_more_work_each_are_uneven),
        ANALYSED_TEST(a_row_that_more_threads_passed_through_is_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The merging of kernels across ranks, and their part in a series' points. */
#include "analysis/compare/point.h"
#include "analysis/report/reading.h"
#include "analysis/sections/kernels/kernels.h"
#include "common/format/extension.h"
#include "tests/support/analysed.h"

#define RANKS 9
#define NAMES 4
#define NS 1000000000ULL

typedef ProfileKernels__Operation Operation;

static char names[NAMES][2] = {"a", "b", "c", "d"};

static ProfileProcess *add_rank(struct simulated *node, uint32_t rank, uint32_t ranks)
{
    ProfileProcess *process = simulated_rank(node, "solver", "0", rank, ranks);

    simulated_cpu(node, process, 0, "main > cudaDeviceSynchronize@libcudart.so.12", 90);
    simulated_cpu(node, process, 0, "main > prepare", 10);
    return process;
}

static void trace(ProfileProcess *process, Operation *operations, size_t count, struct arena *arena)
{
    ProfileKernels message = PROFILE_KERNELS__INIT;
    Operation *list[2 * NAMES];

    for (size_t i = 0; i < count; i++)
        list[i] = &operations[i];
    message.state = PROFILE_KERNELS__STATE__TRACING;
    message.operations = list;
    message.n_operations = count;
    assert_int_equal(extension_add(&process->base, &message.base, arena), 0);
}

static Operation kernel_of(char *name, uint64_t count, uint64_t seconds)
{
    Operation operation = PROFILE_KERNELS__OPERATION__INIT;

    operation.name = name;
    operation.count = count;
    operation.time_ns = seconds * NS;
    return operation;
}

/* Every third rank has no CUDA, and several operations may share a name. */
static void spreads_are_of_the_ranks_that_were_traced(void **state)
{
    struct simulated *node = analysed_node(*state, 0, "n1");
    double seconds[NAMES][RANKS] = {0};
    const struct kernels *kernels;
    double calls[NAMES] = {0};
    struct arena arena = {0};
    uint64_t seed = 5;

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ProfileProcess *process = add_rank(node, rank, RANKS);
        Operation operations[2 * NAMES];
        size_t count = draw(&seed, 2 * NAMES + 1);

        for (size_t i = 0; rank % 3 != 0 && i < count; i++) {
            uint32_t name = draw(&seed, NAMES);

            operations[i] = kernel_of(names[name], 1 + draw(&seed, 99), 1 + draw(&seed, 9));
            seconds[name][rank] += (double)operations[i].time_ns / NS;
            calls[name] += (double)operations[i].count;
        }
        if (rank % 3 != 0)
            trace(process, operations, count, &arena);
    }
    kernels = kernels_of(analyse(*state)->runs);
    assert_int_equal(kernels->ranks_traced, 6);
    assert_int_equal(kernels->count, NAMES);
    for (const struct kernel_row *row = kernels->rows; row < kernels->rows + NAMES; row++) {
        const double *by_rank = seconds[row->name[0] - 'a'];
        double sum = 0;

        for (uint32_t rank = 0; rank < RANKS; rank++) {
            sum += by_rank[rank];
            assert_true(by_rank[rank] <= row->time_s.max);
            assert_true(by_rank[rank] >= row->time_s.min || rank % 3 == 0);
        }
        assert_near(row->time_s.mean, sum / 6, 1e-9);
        assert_near(row->time_s.max, by_rank[row->time_s.max_rank], 1e-9);
        assert_near(row->calls.mean, calls[row->name[0] - 'a'] / 6, 1e-9);
        assert_near(row->callers[0].seconds, sum, 1e-9);
    }
    arena_release(&arena);
}

static void a_point_has_the_kernel_in_place_of_the_wait_for_it(void **state)
{
    struct analysed *test = *state;
    Operation operation = kernel_of(names[0], 1, 80);
    struct arena arena = {0};
    struct point point;
    const json_t *run;

    trace(add_rank(analysed_node(test, 0, "n1"), 0, 1), &operation, 1, &arena);
    analyse(test);
    run = json_array_get(value_at(test->json, "runs"), 0);
    point = point_of_run(run);
    assert_int_equal(point.function_count, 2);
    assert_near(point_function_s(&point, function_key("a", "")), 80, 1e-3);
    assert_near(point_function_s(&point, function_key("prepare", "USER")), 10, 1e-3);
    assert_string_equal(text_at(point_find_row(run, point.functions[0].key), "name"), "a");
    arena_release(&arena);
}

static void a_call_beyond_the_tree_is_refused(void **state)
{
    struct analysed *test = *state;
    struct simulated *node = analysed_node(test, 0, "n1");
    Operation operation = kernel_of(names[0], 1, 80);
    struct arena arena = {0};

    operation.calls = &(uint32_t){1000};
    operation.call_ns = &(uint64_t){NS};
    operation.n_calls = operation.n_call_ns = 1;
    trace(add_rank(node, 0, 1), &operation, 1, &arena);
    analysed_begin(test);
    assert_int_equal(analysis_add_upload(test->analysis, simulated_upload(node), NULL), 0);
    assert_int_equal(analysed_finish(test)->profiles_unreadable, 1);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ANALYSED_TEST(spreads_are_of_the_ranks_that_were_traced),
        ANALYSED_TEST(a_point_has_the_kernel_in_place_of_the_wait_for_it),
        ANALYSED_TEST(a_call_beyond_the_tree_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

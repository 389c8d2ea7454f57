/* Placements for simulated matrices: exact sizes, never worse, grids, and load. */
#include <math.h>
#include <stdlib.h>

#include "cli/rank_order/plan.h"
#include "tests/e2e/rank_order/simulated_matrix.h"
#include "tests/support/analysed.h"

#define RANKS_MAX 4096
#define LINK_BYTES (2.0 * FACE_BYTES)

static uint32_t sizes[RANKS_MAX];
static const double no_loads[RANKS_MAX];

static struct problem even_problem(const struct matrix *matrix, uint32_t ranks_per_node)
{
    struct problem problem = {matrix, {matrix->ranks / ranks_per_node, sizes}, .loads = no_loads};

    for (uint32_t node = 0; node < problem.layout.nodes; node++)
        sizes[node] = ranks_per_node;
    return problem;
}

/* From the matrix itself, and not from the planner's graph. */
static double bytes_between_nodes(const struct matrix *matrix, const uint32_t *placement)
{
    double bytes = 0;

    for (size_t i = 0; i < matrix->pair_count; i++) {
        if (placement[matrix->pairs[i].from] != placement[matrix->pairs[i].to])
            bytes += (double)matrix->pairs[i].bytes;
    }
    return bytes;
}

/* Asserts what must hold of any plan. */
static struct plan sound_plan(const struct problem *problem)
{
    uint32_t counts[RANKS_MAX] = {0};
    struct error err;
    struct plan plan;
    double bytes;

    assert_int_equal(plan_make(&plan, problem, &err), 0);
    for (uint32_t rank = 0; rank < problem->matrix->ranks; rank++)
        counts[plan.placement[rank]]++;
    assert_memory_equal(counts, sizes, problem->layout.nodes * sizeof *sizes);
    bytes = bytes_between_nodes(problem->matrix, plan.placement);
    assert_near(plan.proposed.between_nodes_bytes, bytes, 1e-12 * bytes);
    for (enum method method = METHOD_PRESENT; method <= METHOD_CYCLIC; method++)
        assert_false(plan.proposed.between_nodes_bytes > plan.scores[method].between_nodes_bytes);
    return plan;
}

/* Returns the plan's figures, without its placement. */
static struct plan plan_stencil(struct stencil stencil, uint32_t ranks_per_node)
{
    struct matrix matrix = simulated_stencil(&stencil);
    struct problem problem = even_problem(&matrix, ranks_per_node);
    struct plan plan = sound_plan(&problem);

    plan_release(&plan);
    free(matrix.pairs);
    return plan;
}

static void a_grid_gets_the_best_tiles(void **state)
{
    struct plan flat = plan_stencil((struct stencil){.extents = {1, 16, 16}}, 16);
    struct plan torus =
        plan_stencil((struct stencil){{16, 16, 16}, .periodic = {true, true, true}}, 64);

    (void)state;
    assert_near(flat.scores[METHOD_BLOCK].between_nodes_bytes, 15 * 16 * LINK_BYTES, 0);
    assert_near(flat.scores[METHOD_CYCLIC].between_nodes_bytes, 15 * 16 * LINK_BYTES, 0);
    assert_near(flat.proposed.between_nodes_bytes, 2 * 3 * 16 * LINK_BYTES, 0);
    assert_near(flat.proposed.busiest_node_bytes, 4 * 4 * LINK_BYTES, 0);
    assert_near(torus.proposed.between_nodes_bytes, 3 * 4 * 256 * LINK_BYTES, 0);
}

static void a_hidden_grid_comes_close_to_them(void **state)
{
    struct plan plan = plan_stencil((struct stencil){{12, 12, 12}, .shuffle_seed = 7}, 27);

    (void)state;
    assert_int_equal(plan.grid.dimensions, 0);
    assert_int_equal(plan.method, METHOD_PARTITION);
    assert_true(plan.proposed.between_nodes_bytes <= 1.25 * 3 * 3 * 144 * LINK_BYTES);
}

static struct grid grid_of(struct matrix matrix)
{
    struct graph graph;
    struct grid grid;

    assert_int_equal(graph_init(&graph, &matrix, NULL), 0);
    grid = grid_find(&graph);
    graph_release(&graph);
    free(matrix.pairs);
    return grid;
}

static void every_grid_is_named(void **state)
{
    uint64_t seed = 1;

    (void)state;
    for (int round = 0; round < 300; round++) {
        uint32_t dimensions = 1 + draw(&seed, GRID_AXES);
        struct stencil stencil = {{1, 1, 1}, .diagonals = draw(&seed, 2)};
        struct grid grid;

        for (uint32_t axis = GRID_AXES - dimensions; axis < GRID_AXES; axis++) {
            stencil.extents[axis] = 2 + draw(&seed, 7);
            stencil.periodic[axis] = stencil.extents[axis] > 2 && draw(&seed, 2);
        }
        grid = grid_of(simulated_stencil(&stencil));
        assert_int_equal(grid.dimensions, dimensions);
        assert_memory_equal(grid.extents, stencil.extents, sizeof grid.extents);
        assert_memory_equal(grid.periodic, stencil.periodic, sizeof grid.periodic);
    }
}

static void other_traffic_is_no_grid(void **state)
{
    (void)state;
    for (uint32_t ranks = 4; ranks <= 64; ranks++) {
        assert_int_equal(grid_of(simulated_random_matrix(ranks, 50 * ranks, ranks)).dimensions, 0);
        assert_int_equal(grid_of(simulated_random_matrix(4 * ranks, 3, ranks)).dimensions, 0);
    }
}

static void any_matrix_fits_any_nodes_and_is_never_worse(void **state)
{
    uint64_t seed = 2;

    (void)state;
    for (int round = 0; round < 200; round++) {
        struct problem problem = {.layout = {2 + draw(&seed, 9), sizes}, .loads_differ = true};
        uint32_t present[RANKS_MAX];
        double loads[RANKS_MAX];
        struct matrix matrix;
        struct plan plan;
        uint32_t ranks = 0;

        for (uint32_t node = 0; node < problem.layout.nodes; node++)
            ranks += sizes[node] = 1 + draw(&seed, round % 2 ? 3 : 40);
        for (uint32_t rank = 0; rank < ranks; rank++)
            loads[rank] = draw(&seed, 100);
        matrix = simulated_random_matrix(ranks, draw(&seed, 6), seed);
        for (size_t i = 0; round % 10 == 0 && i < matrix.pair_count; i++)
            matrix.pairs[i].bytes <<= draw(&seed, 44);
        assert_int_equal(placement_deal(&problem.layout, ranks, present), 0);
        problem.matrix = &matrix;
        problem.present = present;
        problem.loads = loads;
        plan = sound_plan(&problem);
        plan_release(&plan);
        free(matrix.pairs);
    }
}

static void an_order_that_cannot_be_bettered_is_kept(void **state)
{
    struct matrix matrix = simulated_stencil(&(struct stencil){.extents = {1, 1, 8}});
    struct problem problem = even_problem(&matrix, 4);
    const uint32_t present[] = {1, 1, 1, 1, 0, 0, 0, 0};
    struct plan plan;

    (void)state;
    problem.present = present;
    plan = sound_plan(&problem);
    assert_int_equal(plan.method, METHOD_PRESENT);
    assert_memory_equal(plan.placement, present, sizeof present);
    plan_release(&plan);
    free(matrix.pairs);
}

static void busy_ranks_are_spread_unless_that_is_noise(void **state)
{
    struct matrix matrix = simulated_stencil(&(struct stencil){.extents = {1, 16, 16}});
    struct problem problem = even_problem(&matrix, 16);
    double loads[16 * 16];
    struct plan plain;
    struct plan even;

    (void)state;
    for (uint32_t rank = 0; rank < matrix.ranks; rank++)
        loads[rank] = rank / 16 < 4 && rank % 16 < 4 ? 5 : 1;
    problem.loads = loads;
    plain = sound_plan(&problem);
    problem.loads_differ = true;
    even = sound_plan(&problem);
    assert_false(plain.load_evened);
    assert_near(plain.proposed.busiest_node_load, 4, 1e-9);
    assert_true(even.load_evened);
    assert_true(even.proposed.busiest_node_load < 3.5);
    assert_true(even.proposed.between_nodes_bytes <= 1.1 * plain.proposed.between_nodes_bytes);
    plan_release(&plain);
    plan_release(&even);
    free(matrix.pairs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_gets_the_best_tiles),
        cmocka_unit_test(a_hidden_grid_comes_close_to_them),
        cmocka_unit_test(every_grid_is_named),
        cmocka_unit_test(other_traffic_is_no_grid),
        cmocka_unit_test(any_matrix_fits_any_nodes_and_is_never_worse),
        cmocka_unit_test(an_order_that_cannot_be_bettered_is_kept),
        cmocka_unit_test(busy_ranks_are_spread_unless_that_is_noise),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

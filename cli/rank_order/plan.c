#include "cli/rank_order/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/rank_order/partition.h"
#include "cli/rank_order/swaps.h"
#include "common/base/arena.h"

/* Evening out the load may add this share of the bytes between nodes, or of the saving over the
 * best usual order if that is less; and must take at least so much off the busiest node. */
#define LOAD_SPARE_SHARE 0.1
#define LOAD_MIN_RELIEF 0.02

struct planner {
    const struct problem *problem;
    struct plan *plan;
    struct graph graph;
    uint32_t *trial;
    double *node_bytes;
    double *node_loads;
};

static struct score score_trial(const struct planner *planner)
{
    const struct problem *problem = planner->problem;
    const struct graph *graph = &planner->graph;
    const uint32_t *trial = planner->trial;
    struct score score = {placement_bytes_between_nodes(graph, trial), 0, 0};
    double mean_load = 0;

    memset(planner->node_bytes, 0, problem->layout.nodes * sizeof *planner->node_bytes);
    memset(planner->node_loads, 0, problem->layout.nodes * sizeof *planner->node_loads);
    for (uint32_t rank = 0; rank < graph->ranks; rank++) {
        graph_each_link(link, graph, rank)
            planner->node_bytes[trial[rank]] += trial[link->peer] != trial[rank] ? link->bytes : 0;
        planner->node_loads[trial[rank]] += problem->loads[rank];
        mean_load += problem->loads[rank] / graph->ranks;
    }
    for (uint32_t node = 0; node < problem->layout.nodes; node++) {
        score.busiest_node_bytes = fmax(score.busiest_node_bytes, planner->node_bytes[node]);
        score.busiest_node_load = fmax(score.busiest_node_load, planner->node_loads[node]);
    }
    score.busiest_node_load /=
        mean_load > 0 ? mean_load * layout_largest_size(&problem->layout) : NAN;
    return score;
}

static void copy_placement(const struct planner *planner, uint32_t *to, const uint32_t *from)
{
    memcpy(to, from, planner->graph.ranks * sizeof *to);
}

static void propose_trial(struct planner *planner, struct score score)
{
    copy_placement(planner, planner->plan->placement, planner->trial);
    planner->plan->proposed = score;
}

static bool applies(const struct planner *planner, enum method method)
{
    return (method != METHOD_PRESENT || planner->problem->present)
           && (method != METHOD_TILES || planner->plan->grid.dimensions > 0);
}

static int place_trial(struct planner *planner, enum method method, struct error *err)
{
    const struct layout *layout = &planner->problem->layout;
    int result = 0;

    if (method == METHOD_PARTITION)
        return partition_graph(&planner->graph, layout, planner->trial, err);
    if (method == METHOD_PRESENT)
        copy_placement(planner, planner->trial, planner->problem->present);
    else if (method == METHOD_BLOCK)
        placement_fill(layout, NULL, planner->trial);
    else if (method == METHOD_CYCLIC)
        result = placement_deal(layout, planner->graph.ranks, planner->trial);
    else
        result = grid_tile(&planner->plan->grid, &planner->graph, layout, planner->trial);
    return result < 0 ? error_set(err, RANK_ORDER_NO_MEMORY) : 0;
}

static int try_methods(struct planner *planner, struct error *err)
{
    struct plan *plan = planner->plan;

    plan->proposed.between_nodes_bytes = INFINITY;
    for (enum method method = 0; method < METHOD_COUNT; method++) {
        plan->scores[method] = (struct score){NAN, NAN, NAN};
        if (!applies(planner, method))
            continue;
        if (place_trial(planner, method, err) < 0)
            return -1;
        plan->scores[method] = score_trial(planner);
        if (plan->scores[method].between_nodes_bytes < plan->proposed.between_nodes_bytes) {
            propose_trial(planner, plan->scores[method]);
            plan->method = method;
        }
    }
    return 0;
}

static int refine(struct planner *planner)
{
    struct plan *plan = planner->plan;
    struct score score;

    copy_placement(planner, planner->trial, plan->placement);
    if (swaps_lower_bytes(&planner->graph, &planner->problem->layout, planner->trial) < 0)
        return -1;
    score = score_trial(planner);
    plan->refined = score.between_nodes_bytes < plan->proposed.between_nodes_bytes;
    if (plan->refined)
        propose_trial(planner, score);
    return 0;
}

static int even_load(struct planner *planner)
{
    const struct problem *problem = planner->problem;
    struct plan *plan = planner->plan;
    double bytes = plan->proposed.between_nodes_bytes;
    double usual_bytes = INFINITY;
    struct score score;

    for (enum method method = METHOD_PRESENT; method <= METHOD_CYCLIC; method++)
        usual_bytes = fmin(usual_bytes, plan->scores[method].between_nodes_bytes);
    copy_placement(planner, planner->trial, plan->placement);
    if (swaps_even_load(&planner->graph, &problem->layout, problem->loads,
                        LOAD_SPARE_SHARE * fmin(bytes, usual_bytes - bytes), planner->trial)
        < 0)
        return -1;
    score = score_trial(planner);
    plan->load_evened =
        score.between_nodes_bytes <= usual_bytes
        && score.busiest_node_load <= (1 - LOAD_MIN_RELIEF) * plan->proposed.busiest_node_load;
    if (plan->load_evened)
        propose_trial(planner, score);
    return 0;
}

static int search(struct planner *planner, struct arena *arena, struct error *err)
{
    uint32_t nodes = planner->problem->layout.nodes;
    uint32_t ranks = planner->graph.ranks;
    struct plan *plan = planner->plan;

    if (!(plan->placement = calloc(ranks, sizeof *plan->placement))
        || !(planner->trial = arena_array(arena, ranks, sizeof *planner->trial))
        || !(planner->node_bytes = arena_array(arena, nodes, sizeof *planner->node_bytes))
        || !(planner->node_loads = arena_array(arena, nodes, sizeof *planner->node_loads)))
        return error_set(err, RANK_ORDER_NO_MEMORY);
    plan->bytes = planner->graph.bytes;
    plan->grid = grid_find(&planner->graph);
    if (try_methods(planner, err) < 0)
        return -1;
    if (refine(planner) < 0 || (planner->problem->loads_differ && even_load(planner) < 0))
        return error_set(err, RANK_ORDER_NO_MEMORY);
    return 0;
}

int plan_make(struct plan *plan, const struct problem *problem, struct error *err)
{
    struct planner planner = {.problem = problem, .plan = plan};
    struct arena arena = {0};
    int result;

    *plan = (struct plan){0};
    result = graph_init(&planner.graph, problem->matrix, err);
    if (result == 0)
        result = search(&planner, &arena, err);
    graph_release(&planner.graph);
    arena_release(&arena);
    return result;
}

void plan_release(struct plan *plan)
{
    free(plan->placement);
}

/* A plan as JSON. docs/rank-order.md defines the fields. */
#include <limits.h>

#include "analysis/report/fields.h"
#include "analysis/report/mpi_name.h"
#include "cli/rank_order/output.h"
#include "common/base/text.h"

static const char *const method_names[METHOD_COUNT] = {
    [METHOD_PRESENT] = "present", [METHOD_BLOCK] = "block",         [METHOD_CYCLIC] = "cyclic",
    [METHOD_TILES] = "tiles",     [METHOD_PARTITION] = "partition",
};

static json_t *grid_to_json(const struct plan *plan)
{
    const struct grid *grid = &plan->grid;
    struct fields fields = {json_object()};
    struct fields extents = {json_array()};
    struct fields periodic = {json_array()};

    for (uint32_t axis = GRID_AXES - grid->dimensions; axis < GRID_AXES; axis++) {
        put_item(&extents, json_integer(grid->extents[axis]));
        put_item(&periodic,
                 grid->extents[axis] > 2 ? json_boolean(grid->periodic[axis]) : json_null());
    }
    put_json(&fields, "extents", extents.json);
    put_json(&fields, "periodic", periodic.json);
    put_figure(&fields, "bytes_pct", 100 * grid->bytes / plan->bytes);
    return fields.json;
}

static json_t *score_to_json(const struct score *score)
{
    struct fields fields = {json_object()};

    put_amount(&fields, "between_nodes_bytes", score->between_nodes_bytes);
    put_amount(&fields, "busiest_node_bytes", score->busiest_node_bytes);
    put_figure(&fields, "busiest_node_load_pct", 100 * score->busiest_node_load);
    return fields.json;
}

static json_t *orders_to_json(const struct plan *plan, const struct problem *problem)
{
    struct fields fields = {json_object()};

    for (enum method method = METHOD_PRESENT; method <= METHOD_CYCLIC; method++)
        put_json(&fields, method_names[method],
                 method != METHOD_PRESENT || problem->present ? score_to_json(&plan->scores[method])
                                                              : json_null());
    put_json(&fields, "proposed", score_to_json(&plan->proposed));
    return fields.json;
}

static json_t *node_to_json(const struct setting *setting, const struct roster *roster,
                            uint32_t node)
{
    struct fields fields = {json_object()};
    struct fields ranks = {json_array()};

    for (uint32_t place = roster->first[node]; place < roster->first[node + 1]; place++)
        put_item(&ranks, json_integer(roster->ranks[place]));
    put_text(&fields, "node", setting->node_names ? setting->node_names[node] : NULL);
    put_json(&fields, "ranks", ranks.json);
    return fields.json;
}

static json_t *placement_to_json(const struct plan *plan, const struct setting *setting)
{
    const struct problem *problem = &setting->problem;
    struct fields list = {NULL};
    struct roster roster;

    if (roster_init(&roster, &problem->layout, problem->matrix->ranks, plan->placement) == 0)
        list.json = json_array();
    for (uint32_t node = 0; list.json && node < problem->layout.nodes; node++)
        put_item(&list, node_to_json(setting, &roster, node));
    roster_release(&roster);
    return list.json;
}

static void put_path(struct fields *object, const char *key, const char *folder, const char *name)
{
    char path[PATH_MAX] = "";

    if (name)
        snprintf(path, sizeof path, "%s/%s", folder, name);
    text_make_printable(path, sizeof path - 1);
    put_text(object, key, path);
}

json_t *plan_to_json(const struct plan *plan, const struct setting *setting, const char *folder)
{
    const struct problem *problem = &setting->problem;
    struct fields fields = {json_object()};

    put_json(&fields, "program", json_string(setting->run->program));
    put_text(&fields, "mpi", mpi_name(setting->run->mpi_library));
    put_count(&fields, "ranks", problem->matrix->ranks);
    put_count(&fields, "nodes", problem->layout.nodes);
    put_amount(&fields, "bytes", plan->bytes);
    put_amount(&fields, "unplaced_bytes", problem->matrix->unplaced_bytes);
    put_json(&fields, "grid", plan->grid.dimensions ? grid_to_json(plan) : json_null());
    put_json(&fields, "orders", orders_to_json(plan, problem));
    put_text(&fields, "method", method_names[plan->method]);
    put_json(&fields, "refined", json_boolean(plan->refined));
    put_json(&fields, "load_evened", json_boolean(plan->load_evened));
    put_path(&fields, "hostfile", folder, setting->node_names ? HOST_FILE_NAME : NULL);
    put_path(&fields, "mpich_rank_order", folder, MPICH_FILE_NAME);
    put_json(&fields, "placement", placement_to_json(plan, setting));
    return fields.json;
}

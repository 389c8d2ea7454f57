#include "cli/rank_order/setting.h"
#include "analysis/sections/nodes/nodes.h"
#include "analysis/sections/traffic/traffic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOISE_MARGIN 2
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define NAME_SEPARATORS ", \t\n"

static bool has_every_rank(const struct run *run)
{
    uint32_t ranks = traffic_of(run)->mpi->matrix.ranks;

    for (uint32_t i = 0; i < run->ranks_reported; i++) {
        if (run->rank_rows[i].rank != i)
            return false;
    }
    return run->ranks_reported == ranks && traffic_of(run)->mpi->ranks_counted == ranks;
}

static int check_run(const struct run *run, struct error *err)
{
    const struct mpi_traffic *traffic = traffic_of(run)->mpi;

    if (!run->uses_mpi)
        return error_set(err, "%.64s does not use MPI; --run N chooses another run", run->program);
    if (!traffic)
        return error_set(err, "%.64s has no communication matrix: profile it with --profile=full",
                         run->program);
    if (traffic->not_counted != NOT_COUNTED_NO)
        return error_set(err, "the MPI calls of %.64s were not counted; its report says why",
                         run->program);
    if (traffic->matrix.pair_count == 0)
        return error_set(err, "%.64s sent no point-to-point or one-sided messages to place it by",
                         run->program);
    if (!has_every_rank(run))
        return error_set(err, "an order needs all %u ranks, and the run of %.64s has counts of %u",
                         traffic->matrix.ranks, run->program, traffic->ranks_counted);
    return 0;
}

/* As Slurm sorts them: n9 before n10. */
static int order_names(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static int take_own_layout(struct setting *setting)
{
    const struct run *run = setting->run;
    const char **names = arena_array(&setting->arena, nodes_of(run)->count, sizeof *names);
    uint32_t *sizes = arena_array(&setting->arena, nodes_of(run)->count, sizeof *sizes);
    uint32_t *present = arena_array(&setting->arena, run->ranks_reported, sizeof *present);

    if (!names || !sizes || !present)
        return -1;
    for (uint32_t node = 0; node < nodes_of(run)->count; node++)
        names[node] = nodes_of(run)->rows[node].name;
    qsort(names, nodes_of(run)->count, sizeof *names, order_names);
    for (uint32_t rank = 0; rank < run->ranks_reported; rank++) {
        const char **name = bsearch(&run->rank_rows[rank].node, names, nodes_of(run)->count,
                                    sizeof *names, order_names);

        present[rank] = (uint32_t)(name - names);
        sizes[present[rank]]++;
    }
    setting->node_names = names;
    setting->problem.layout = (struct layout){nodes_of(run)->count, sizes};
    setting->problem.present = present;
    return 0;
}

/* The last node takes what is left. */
static int change_layout(struct setting *setting, uint32_t ranks_per_node)
{
    struct problem *problem = &setting->problem;
    uint32_t ranks = problem->matrix->ranks;
    uint32_t nodes = (ranks - 1) / ranks_per_node + 1;
    uint32_t *sizes = arena_array(&setting->arena, nodes, sizeof *sizes);

    if (!sizes)
        return -1;
    for (uint32_t node = 0; node < nodes; node++)
        sizes[node] = node + 1 < nodes ? ranks_per_node : ranks - node * ranks_per_node;
    if (nodes != problem->layout.nodes
        || memcmp(sizes, problem->layout.sizes, nodes * sizeof *sizes) != 0)
        problem->present = NULL;
    if (nodes > problem->layout.nodes)
        setting->node_names = NULL;
    problem->layout = (struct layout){nodes, sizes};
    return 0;
}

static int take_loads(struct setting *setting)
{
    const struct run *run = setting->run;
    double *loads = arena_array(&setting->arena, run->ranks_reported, sizeof *loads);

    if (!loads)
        return -1;
    for (uint32_t rank = 0; rank < run->ranks_reported; rank++)
        loads[rank] = fmax(0, run->rank_rows[rank].activity_s[ACTIVITY_COMPUTE]);
    setting->problem.loads = loads;
    setting->problem.loads_differ = run->imbalance.seconds > NOISE_MARGIN * run->imbalance.noise_s;
    return 0;
}

static int take_node_list(struct setting *setting, const char *list, struct error *err)
{
    uint32_t nodes = setting->problem.layout.nodes;
    char *copy = arena_array(&setting->arena, strlen(list) + 1, 1);
    const char **names = arena_array(&setting->arena, nodes, sizeof *names);
    uint32_t count = 0;
    char *rest;

    if (!copy || !names)
        return error_set(err, RANK_ORDER_NO_MEMORY);
    if (strchr(list, '['))
        return error_set(err, "--nodelist takes no ranges; use --nodelist \"$(scontrol show "
                              "hostnames LIST)\"");
    memcpy(copy, list, strlen(list) + 1);
    for (char *name = strtok_r(copy, NAME_SEPARATORS, &rest); name && count < nodes;
         name = strtok_r(NULL, NAME_SEPARATORS, &rest))
        names[count++] = name;
    if (count < nodes)
        return error_set(err, "the order needs %u nodes, and --nodelist names %u", nodes, count);
    setting->node_names = names;
    return 0;
}

/* Slurm reads commas, brackets, '*' and '#' in a host file as its own syntax. */
static int check_names(struct setting *setting, struct error *err)
{
    uint32_t nodes = setting->problem.layout.nodes;
    const char **names = arena_array(&setting->arena, nodes, sizeof *names);

    if (!names)
        return error_set(err, RANK_ORDER_NO_MEMORY);
    memcpy(names, setting->node_names, nodes * sizeof *names);
    qsort(names, nodes, sizeof *names, order_names);
    for (uint32_t i = 0; i < nodes; i++) {
        if (!names[i][0] || names[i][strspn(names[i], NAME_CHARACTERS)])
            return error_set(err, "'%.64s' cannot be a node's name in a host file", names[i]);
        if (i > 0 && strcmp(names[i], names[i - 1]) == 0)
            return error_set(err, "--nodelist names %.64s twice", names[i]);
    }
    return 0;
}

int setting_init(struct setting *setting, const struct run *run, const struct wishes *wishes,
                 struct error *err)
{
    *setting = (struct setting){.run = run};
    if (check_run(run, err) < 0)
        return -1;
    setting->problem.matrix = &traffic_of(run)->mpi->matrix;
    if (take_own_layout(setting) < 0 || take_loads(setting) < 0
        || (wishes->ranks_per_node && change_layout(setting, wishes->ranks_per_node) < 0))
        return error_set(err, RANK_ORDER_NO_MEMORY);
    if (setting->problem.layout.nodes < 2)
        return error_set(err,
                         "all %u ranks are on one node; a smaller --ranks-per-node N plans for "
                         "several",
                         run->ranks_reported);
    if (wishes->node_list && take_node_list(setting, wishes->node_list, err) < 0)
        return -1;
    return setting->node_names ? check_names(setting, err) : 0;
}

void setting_release(struct setting *setting)
{
    arena_release(&setting->arena);
}

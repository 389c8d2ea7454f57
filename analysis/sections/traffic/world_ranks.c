/* Numbers a launch's ranks as MPI_COMM_WORLD does. Cray's MPI can reorder them, and the launcher's
 * variables then give only the number of the task. */
#include <stdlib.h>
#include <string.h>

#include "analysis/sections/traffic/records.h"

#define NO_RANK UINT32_MAX

static const struct process_traffic *world_of(const struct process_record *process)
{
    const struct process_traffic *counted = process_traffic_of(process);

    return counted && counted->mpi == MPI_COUNTING__EXACT ? counted : NULL;
}

static bool is_reordered(const struct process_record *process)
{
    const struct process_traffic *world = world_of(process);

    return process->launch && world && world->world_size == process->launch_ranks
           && world->world_rank != process->row.rank;
}

/* Fills `rank_of` by task. Fails unless the tasks that reported have one rank each, and none twice.
 * `task_of` is its inverse. Both have `size` places, which begin as NO_RANK. */
static bool pair_tasks_with_ranks(struct process_record *const *launch, size_t count, uint32_t size,
                                  uint32_t *rank_of, uint32_t *task_of)
{
    for (size_t i = 0; i < count; i++) {
        const struct process_traffic *world = world_of(launch[i]);
        uint32_t task = launch[i]->row.rank;

        if (task >= size || (world && (world->world_size != size || world->world_rank >= size)))
            return false;
        if (!world || rank_of[task] == world->world_rank)
            continue;
        if (rank_of[task] != NO_RANK || task_of[world->world_rank] != NO_RANK)
            return false;
        rank_of[task] = world->world_rank;
        task_of[world->world_rank] = task;
    }
    for (size_t i = 0; i < count; i++) {
        if (rank_of[launch[i]->row.rank] == NO_RANK)
            return false;
    }
    return true;
}

/* A rank's wrappers and workers go with it. */
static int renumber_launch(struct process_record *const *launch, size_t count)
{
    uint32_t size = 0;
    uint32_t *rank_of;

    for (size_t i = 0; i < count && size == 0; i++)
        size = is_reordered(launch[i]) ? launch[i]->launch_ranks : 0;
    if (size == 0)
        return 0;
    rank_of = malloc(2 * sizeof *rank_of * size);
    if (!rank_of)
        return -1;
    memset(rank_of, 0xff, 2 * sizeof *rank_of * size);
    if (pair_tasks_with_ranks(launch, count, size, rank_of, rank_of + size)) {
        for (size_t i = 0; i < count; i++)
            launch[i]->row.rank = rank_of[launch[i]->row.rank];
    }
    free(rank_of);
    return 0;
}

/* Equal names of launches have equal pointers. */
static int order_by_launch(const void *left, const void *right)
{
    const struct process_record *a = *(struct process_record *const *)left;
    const struct process_record *b = *(struct process_record *const *)right;

    return ORDER((uintptr_t)a->launch, (uintptr_t)b->launch);
}

int world_ranks_adopt(struct analysis *analysis)
{
    size_t count = analysis->process_count;
    struct process_record **sorted;
    bool any = false;
    int result = 0;

    for (size_t i = 0; i < count; i++)
        any |= is_reordered(analysis->processes[i]);
    if (!any)
        return 0;
    sorted = arena_array(&analysis->arena, count, sizeof(struct process_record *));
    if (!sorted)
        return -1;
    memcpy(sorted, analysis->processes, count * sizeof(struct process_record *));
    qsort(sorted, count, sizeof(struct process_record *), order_by_launch);
    for (size_t first = 0, end = 0; result == 0 && first < count; first = end) {
        while (end < count && sorted[end]->launch == sorted[first]->launch)
            end++;
        result = renumber_launch(sorted + first, end - first);
    }
    return result;
}

/* Merges the rows of the communication matrix that a run's ranks recorded. */
#include <stdlib.h>
#include <string.h>

#include "analysis/sections/traffic/records.h"

static int order_pairs(const void *left, const void *right)
{
    const struct rank_pair *a = left;
    const struct rank_pair *b = right;

    return ORDER(a->from, b->from) ?: ORDER(a->to, b->to);
}

/* A peer may run another program of the same launch. NULL if it did not report. */
static const char *node_of_rank(const struct analysis *analysis, const struct run *run,
                                uint32_t rank)
{
    const struct process_record *process;

    if (!*run->launch)
        return rank == run->rank_rows[0].rank ? run->rank_rows[0].node : NULL;
    process = grouping_find_rank(analysis, run->launch, rank);
    return process ? process->row.node : NULL;
}

/* A pair comes twice if one rank put to the other, and the other got from it. */
static void fold_pairs(struct matrix *matrix)
{
    size_t kept = 0;

    qsort(matrix->pairs, matrix->pair_count, sizeof *matrix->pairs, order_pairs);
    for (size_t i = 0; i < matrix->pair_count; i++) {
        if (kept > 0 && order_pairs(&matrix->pairs[kept - 1], &matrix->pairs[i]) == 0) {
            matrix->pairs[kept - 1].bytes += matrix->pairs[i].bytes;
            matrix->pairs[kept - 1].messages += matrix->pairs[i].messages;
        } else {
            matrix->pairs[kept++] = matrix->pairs[i];
        }
    }
    matrix->pair_count = kept;
}

static void add_up(const struct analysis *analysis, const struct run *run, struct matrix *matrix)
{
    for (size_t i = 0; i < matrix->pair_count; i++) {
        const struct rank_pair *pair = &matrix->pairs[i];
        const char *from = node_of_rank(analysis, run, pair->from);
        const char *to = node_of_rank(analysis, run, pair->to);

        matrix->bytes += (double)pair->bytes;
        matrix->messages += (double)pair->messages;
        if (from && to && strcmp(from, to) == 0)
            matrix->within_nodes_bytes += (double)pair->bytes;
        else if (from && to)
            matrix->between_nodes_bytes += (double)pair->bytes;
    }
}

static const struct process_traffic *exact_counts(const struct process_record *process)
{
    return process_was_counted(process) && process_traffic_of(process)->mpi == MPI_COUNTING__EXACT
               ? process_traffic_of(process)
               : NULL;
}

/* They differ when srun starts copies of a program that each form a world of their own. */
static bool ranks_are_the_worlds(const struct run *run)
{
    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_traffic *counted = exact_counts(run->processes[i]);

        if (counted && counted->world_rank != run->rank_rows[i].rank)
            return false;
    }
    return true;
}

static void add_rank(const struct process_traffic *counted, bool placed, struct matrix *matrix)
{
    matrix->unplaced_bytes += counted->unplaced_bytes;
    if (counted->world_size > matrix->ranks)
        matrix->ranks = counted->world_size;
    for (size_t i = 0; i < counted->pair_count; i++) {
        if (placed)
            matrix->pairs[matrix->pair_count++] = counted->pairs[i];
        else
            matrix->unplaced_bytes += (double)counted->pairs[i].bytes;
    }
}

int matrix_merge(struct analysis *analysis, const struct run *run, struct matrix *matrix)
{
    bool placed = ranks_are_the_worlds(run);
    size_t count = 0;

    for (size_t i = 0; i < run->ranks_reported; i++)
        count +=
            exact_counts(run->processes[i]) ? process_traffic_of(run->processes[i])->pair_count : 0;
    if (!(matrix->pairs = arena_array(&analysis->arena, count, sizeof *matrix->pairs)))
        return -1;
    for (size_t i = 0; i < run->ranks_reported; i++) {
        if (exact_counts(run->processes[i]))
            add_rank(process_traffic_of(run->processes[i]), placed, matrix);
    }
    fold_pairs(matrix);
    add_up(analysis, run, matrix);
    return 0;
}

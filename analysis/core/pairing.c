/* Finds which processes of one launch and program ran together, as the ranks of one run.
 *
 * Where every rank did the same, its nth process goes with the others' nth. Otherwise, as when one
 * rank has a pass of its own to set up or to check, they are paired by when and what they ran. */
#include <math.h>
#include <stdlib.h>

#include "analysis/core/records.h"

/* A rank that runs a program so often, without MPI, works through tasks on its own. */
#define FARM_MIN_PASSES 4

/* Pairing by time takes the square of this for each rank. */
#define PAIRED_MAX_PASSES 32
#define OVERLAP_MIN_SHARE 0.5 /* of the shorter life */

/* Numbers each rank's processes from 1. Returns the most that a rank has. */
static size_t number_in_order(struct process_record **processes, size_t count)
{
    size_t most = 0;
    size_t pass = 0;

    for (size_t i = 0; i < count; i++) {
        if (i > 0 && processes[i - 1]->row.rank != processes[i]->row.rank)
            pass = 0;
        processes[i]->pass = ++pass;
        most = pass > most ? pass : most;
    }
    return most;
}

static bool ranks_did_alike(struct process_record *const *processes, size_t count, size_t passes)
{
    for (size_t i = 0; i < count; i++) {
        if (processes[i]->pass != i % passes + 1
            || processes[i]->shape != processes[i % passes]->shape)
            return false;
    }
    return count % passes == 0;
}

static bool any_uses_mpi(struct process_record *const *processes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (*processes[i]->mpi_library || processes[i]->row.mpi_call)
            return true;
    }
    return false;
}

/* How well the two go together; 0 if they cannot. Ranks that work together also end together. */
static double affinity(const struct process_record *a, const struct process_record *b)
{
    double overlap_s = fmin(seconds_of(a->end_us), seconds_of(b->end_us))
                       - fmax(seconds_of(a->start_us), seconds_of(b->start_us));
    double ends_apart_s = fabs(seconds_of(a->end_us) - seconds_of(b->end_us));

    if (overlap_s < OVERLAP_MIN_SHARE * fmin(a->row.elapsed_s, b->row.elapsed_s))
        return 0;
    return 2 * (a->shape == b->shape) + (!a->row.mpi_call == !b->row.mpi_call)
           + 1 / (1 + ends_apart_s);
}

static struct process_record *find_longest_unpaired(struct process_record *const *processes,
                                                    size_t count)
{
    struct process_record *longest = NULL;

    for (size_t i = 0; i < count; i++) {
        if (!processes[i]->pass
            && (!longest || processes[i]->row.elapsed_s > longest->row.elapsed_s))
            longest = processes[i];
    }
    return longest;
}

/* Gives the seed's pass to the best match of each other rank. */
static void gather_around(const struct process_record *seed,
                          struct process_record *const *processes, size_t count)
{
    struct process_record *best = NULL;
    double best_affinity = 0;

    for (size_t i = 0; i < count; i++) {
        struct process_record *process = processes[i];
        bool is_free = !process->pass && process->row.rank != seed->row.rank;

        if (is_free && affinity(seed, process) > best_affinity) {
            best = process;
            best_affinity = affinity(seed, process);
        }
        if (i + 1 < count && processes[i + 1]->row.rank == process->row.rank)
            continue;
        if (best)
            best->pass = seed->pass;
        best = NULL;
        best_affinity = 0;
    }
}

/* What is left after so many rounds stays alone. */
static void pair_by_time(struct process_record **processes, size_t count)
{
    struct process_record *seed;
    size_t pass = 0;

    for (size_t i = 0; i < count; i++)
        processes[i]->pass = 0;
    while (pass < 2UL * PAIRED_MAX_PASSES && (seed = find_longest_unpaired(processes, count))) {
        seed->pass = ++pass;
        gather_around(seed, processes, count);
    }
    for (size_t i = 0; i < count; i++)
        processes[i]->pass = processes[i]->pass ? processes[i]->pass : ++pass;
}

void pairing_find_passes(struct process_record **processes, size_t count, bool by_order)
{
    size_t passes = number_in_order(processes, count);

    if (by_order)
        return;
    if (passes >= FARM_MIN_PASSES && !any_uses_mpi(processes, count)) {
        for (size_t i = 0; i < count; i++)
            processes[i]->pass = i + 1;
    } else if (passes > 0 && passes <= PAIRED_MAX_PASSES
               && !ranks_did_alike(processes, count, passes)) {
        pair_by_time(processes, count);
    }
}

/* Finds the programs that one launch ran side by side, on ranks of their own, as a coupled model's.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"

#define OVERLAP_MIN_SHARE 0.5 /* of the longer run */
#define COUPLED_MAX 32

static int order_by_launch(const void *left, const void *right)
{
    const struct run *a = *(struct run *const *)left;
    const struct run *b = *(struct run *const *)right;

    return strcmp(a->launch, b->launch) ?: ORDER(a->start_us, b->start_us) ?: ORDER(a, b);
}

static bool share_a_rank(const struct run *a, const struct run *b)
{
    for (size_t i = 0, k = 0; i < a->ranks_reported && k < b->ranks_reported;) {
        if (a->rank_rows[i].rank == b->rank_rows[k].rank)
            return true;
        if (a->rank_rows[i].rank < b->rank_rows[k].rank)
            i++;
        else
            k++;
    }
    return false;
}

static bool ran_beside(const struct run *a, const struct run *b)
{
    double overlap_s = fmin(seconds_of(a->end_us), seconds_of(b->end_us))
                       - fmax(seconds_of(a->start_us), seconds_of(b->start_us));

    return strcmp(a->launch, b->launch) == 0
           && overlap_s >= OVERLAP_MIN_SHARE * fmax(a->elapsed_s, b->elapsed_s)
           && !share_a_rank(a, b);
}

/* Forms the ring of the first run, from those that started next. */
static void form_ring(struct run *const *runs, size_t count)
{
    struct run *last = runs[0];

    for (size_t i = 1; i < count && i < COUPLED_MAX; i++) {
        bool joins = !runs[i]->next_coupled && ran_beside(last, runs[i]);

        for (const struct run *member = runs[0]; joins && member != last;
             member = member->next_coupled)
            joins = ran_beside(member, runs[i]);
        if (joins) {
            last->next_coupled = runs[i];
            last = runs[i];
        }
    }
    if (last != runs[0])
        last->next_coupled = runs[0];
}

int coupling_link_runs(struct job *job)
{
    VECTOR(struct run *) runs = {0};
    int result = 0;

    for (size_t i = 0; i < job->run_count; i++) {
        if (run_has_ranks(&job->runs[i]) && *job->runs[i].launch)
            result |= vector_push(&runs, &job->runs[i]);
    }
    vector_sort(&runs, order_by_launch);
    for (size_t i = 0; i < runs.count; i++) {
        if (!runs.items[i]->next_coupled)
            form_ring(runs.items + i, runs.count - i);
    }
    vector_release(&runs);
    return result;
}

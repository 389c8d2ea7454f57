/* Many launches of one program are one run: a task farm, a loop in a script, GNU parallel.
 *
 * Launches belong together if their commands have the same shape, so that a pipeline's few uses of
 * one tool for different ends stay apart. Where many are left over, words are what the tasks differ
 * in, and they belong together too. */
#include <math.h>

#include "analysis/core/candidates.h"
#include "common/inject/mode.h"

#define FARM_MIN_ALIKE 4
#define FARM_MIN_UNLIKE 10

/* A few launches in turn, or of several ranks each, say more as runs of their own: each has
 * its table of ranks, and is a point of its series. */
#define LOOP_MIN_LAUNCHES 10

static const struct process_record *first_of(const struct candidate *candidate)
{
    return candidate->members[0];
}

static int order_by_program(const struct candidate *a, const struct candidate *b)
{
    return strcmp(first_of(a)->program, first_of(b)->program)
               ?: ORDER(a->launch_size, b->launch_size);
}

static int order_by_shape(const struct candidate *a, const struct candidate *b)
{
    return order_by_program(a, b) ?: ORDER(first_of(a)->shape, first_of(b)->shape);
}

static int sort_by_age(const void *left, const void *right)
{
    return order_by_age(first_of(left), first_of(right));
}

static int sort_by_shape(const void *left, const void *right)
{
    return order_by_shape(left, right) ?: sort_by_age(left, right);
}

static size_t count_launches(const struct candidate *launches, size_t count)
{
    size_t sum = 0;

    for (size_t i = 0; i < count; i++)
        sum += first_of(&launches[i])->tasks;
    return sum;
}

/* Adds one candidate with all their processes. */
static int add_farm(struct arena *arena, struct candidate *launches, size_t count,
                    candidate_list *list)
{
    struct candidate farm = {.launch_size = launches->launch_size, .kind = RUN_TASKS};

    farm.members = arena_array(arena, count * farm.launch_size, sizeof(struct process_record *));
    if (!farm.members)
        return -1;
    qsort(launches, count, sizeof *launches, sort_by_age);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < launches[i].count; k++)
            farm.members[farm.count++] = launches[i].members[k];
    }
    return vector_push(list, farm);
}

static int add_each(const struct candidate *launches, size_t count, candidate_list *list)
{
    for (size_t i = 0; i < count; i++) {
        if (vector_push(list, launches[i]) < 0)
            return -1;
    }
    return 0;
}

/* A launch with most of the CPU time is the job's work, and the others only serve it. */
static bool has_principal(const struct candidate *launches, size_t count)
{
    double most_s = 0;
    double sum_s = 0;

    for (size_t i = 0; i < count; i++) {
        const struct process_record *process = first_of(&launches[i]);

        most_s = fmax(most_s, process->row.cpu_s / process->tasks);
        sum_s += fmax(0, process->row.cpu_s);
    }
    return most_s > sum_s / 2;
}

/* The launches are sorted by age. */
static bool ran_in_turn(const struct candidate *launches, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct process_record *before = first_of(&launches[i - 1]);
        const struct process_record *next = first_of(&launches[i]);
        uint64_t middle_us = before->start_us + (before->end_us - before->start_us) / 2;

        if (next->start_us < middle_us)
            return false;
    }
    return true;
}

/* The launches are of one shape. Brief tasks are summed whatever their number. */
static bool form_a_farm(const struct candidate *launches, size_t count)
{
    size_t tasks = count_launches(launches, count);

    if (tasks > count || tasks >= LOOP_MIN_LAUNCHES)
        return true;
    return tasks >= FARM_MIN_ALIKE && launches->launch_size == 1 && !ran_in_turn(launches, count);
}

/* The launches are of one program and size, sorted by shape. */
static int fold_program(struct arena *arena, struct candidate *launches, size_t count,
                        candidate_list *list)
{
    size_t left = 0;

    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order_by_shape(&launches[first], &launches[end]) == 0)
            end++;
        if (form_a_farm(launches + first, end - first)) {
            if (add_farm(arena, launches + first, end - first, list) < 0)
                return -1;
            continue;
        }
        memmove(launches + left, launches + first, (end - first) * sizeof *launches);
        left += end - first;
    }
    if (left >= FARM_MIN_UNLIKE && !has_principal(launches, left))
        return add_farm(arena, launches, left, list);
    return add_each(launches, left, list);
}

/* A launch that lacks ranks must say so, and one of mode full has a matrix of its own. */
static bool may_fold(const struct candidate *launch)
{
    return launch->missing == 0
           && (launch->count == 1
               || !mode_text_has(first_of(launch)->node->upload.mode, MODE_FULL));
}

int farms_fold(struct arena *arena, candidate_list *candidates)
{
    struct candidate *launches = candidates->items;
    candidate_list folded = {0};
    size_t count = 0;
    int result = 0;

    for (size_t i = 0; i < candidates->count; i++) {
        if (may_fold(&launches[i]))
            launches[count++] = launches[i];
        else
            result |= vector_push(&folded, launches[i]);
    }
    candidates->count = count;
    vector_sort(candidates, sort_by_shape);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order_by_program(&launches[first], &launches[end]) == 0)
            end++;
        result |= fold_program(arena, launches + first, end - first, &folded);
    }
    vector_release(candidates);
    *candidates = folded;
    return result;
}

/* Moves the times of nodes whose clocks are far off to those of the others. Left alone, a node that
 * is an hour ahead would add an hour to its job and to every run that it has a rank of. */
#include <stdlib.h>

#include "analysis/core/records.h"
#include "common/base/bounds.h"
#include "common/base/limits.h"
#include "common/base/order.h"

/* Twice what MUNGE lets two clocks differ by, and far more than a launch takes. */
#define WRONG_CLOCK_US (10 * 60 * 1000000LL)

struct correction {
    const char *node; /* of the catalog */
    int64_t us;
};

typedef VECTOR(struct correction) corrections;

static int64_t distance_us(uint64_t from_us, uint64_t to_us)
{
    return (int64_t)to_us - (int64_t)from_us;
}

static bool is_far(uint64_t from_us, uint64_t to_us)
{
    return llabs(distance_us(from_us, to_us)) > WRONG_CLOCK_US;
}

static uint64_t moved(uint64_t time_us, int64_t by_us)
{
    return by_us < 0 ? excess(time_us, (uint64_t)-by_us)
                     : lesser(time_us + (uint64_t)by_us, LIMIT_TIME_US);
}

static void move_times(struct node_record *node, int64_t by_us)
{
    node->upload.start_us = moved(node->upload.start_us, by_us);
    node->upload.end_us = moved(node->upload.end_us, by_us);
    for (size_t i = 0; i < node->process_count; i++) {
        node->processes[i].start_us = moved(node->processes[i].start_us, by_us);
        node->processes[i].end_us = moved(node->processes[i].end_us, by_us);
    }
}

/* Keeps the largest for each node. */
static int note_correction(corrections *known, const char *node, int64_t us)
{
    for (size_t i = 0; i < known->count; i++) {
        if (known->items[i].node != node)
            continue;
        if (llabs(us) > llabs(known->items[i].us))
            known->items[i].us = us;
        return 0;
    }
    return vector_push(known, (struct correction){node, us});
}

static void apply_correction(const corrections *known, struct node_record *node)
{
    for (size_t i = 0; i < known->count; i++) {
        if (known->items[i].node == node->upload.node)
            move_times(node, known->items[i].us);
    }
}

static int order_by_start(const void *left, const void *right)
{
    const Upload *a = *(const Upload *const *)left;
    const Upload *b = *(const Upload *const *)right;

    return ORDER(a->start_us, b->start_us) ?: ORDER(a->end_us, b->end_us);
}

/* The one in the middle by its start; of two there, the one on the script's node, or the earlier.
 */
static const Upload *find_reference(struct node_record **step, size_t count, const Upload *script)
{
    const Upload **sorted = calloc(count, sizeof(const Upload *));
    const Upload *reference;
    const Upload *upper;

    if (!sorted)
        return NULL;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &step[i]->upload;
    qsort(sorted, count, sizeof(const Upload *), order_by_start);
    reference = sorted[(count - 1) / 2];
    upper = sorted[count / 2];
    if (script && upper->node == script->node)
        reference = upper;
    free(sorted);
    return reference;
}

/* A step starts on all its nodes at once. One that ends with the others was only late. */
static int align_step(struct node_record **step, size_t count, const Upload *script,
                      corrections *known)
{
    const Upload *reference = find_reference(step, count, script);

    for (size_t i = 0; reference && i < count; i++) {
        const Upload *upload = &step[i]->upload;
        int64_t by_us = distance_us(upload->start_us, reference->start_us);

        if (!is_far(upload->start_us, reference->start_us)
            || (upload->final && reference->final && !is_far(upload->end_us, reference->end_us)))
            continue;
        if (note_correction(known, upload->node, by_us) < 0)
            return -1;
        move_times(step[i], by_us);
    }
    return reference ? 0 : -1;
}

static size_t count_in_step(const struct analysis *analysis, size_t first)
{
    size_t end = first + 1;

    while (end < analysis->node_count
           && analysis->nodes[end]->upload.step_id == analysis->nodes[first]->upload.step_id)
        end++;
    return end - first;
}

/* What the steps on several nodes tell of a clock holds for that node's other steps too. */
static int align_steps(struct analysis *analysis, const Upload *script)
{
    corrections known = {0};
    size_t count;
    int result = 0;

    for (size_t first = 0; result == 0 && first < analysis->node_count; first += count) {
        count = count_in_step(analysis, first);
        if (count > 1)
            result = align_step(&analysis->nodes[first], count, script, &known);
    }
    for (size_t first = 0; first < analysis->node_count; first += count) {
        count = count_in_step(analysis, first);
        if (count == 1)
            apply_correction(&known, analysis->nodes[first]);
    }
    vector_release(&known);
    return result;
}

/* The least that brings the step inside the script's time, if it lies far outside. */
static int64_t way_into_script(const Upload *step, const Upload *script)
{
    if (distance_us(step->start_us, script->start_us) > WRONG_CLOCK_US)
        return distance_us(step->start_us, script->start_us);
    if (script->final && distance_us(script->end_us, step->start_us) > WRONG_CLOCK_US)
        return distance_us(greater(step->end_us, step->start_us), script->end_us);
    return 0;
}

static int align_with_script(struct analysis *analysis, const Upload *script)
{
    corrections known = {0};
    int result = 0;

    for (size_t i = 0; result == 0 && i < analysis->node_count; i++) {
        const Upload *upload = &analysis->nodes[i]->upload;
        int64_t by_us = upload->node == script->node ? 0 : way_into_script(upload, script);

        if (by_us != 0)
            result = note_correction(&known, upload->node, by_us);
    }
    for (size_t i = 0; i < analysis->node_count; i++)
        apply_correction(&known, analysis->nodes[i]);
    vector_release(&known);
    return result;
}

int clocks_align(struct analysis *analysis)
{
    const Upload *script = NULL;

    for (size_t i = 0; i < analysis->node_count; i++) {
        if (is_script_step(analysis->nodes[i]->upload.step_id))
            script = &analysis->nodes[i]->upload;
    }
    if (align_steps(analysis, script) < 0)
        return -1;
    return script ? align_with_script(analysis, script) : 0;
}

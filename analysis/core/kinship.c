/* Which run started which. One that only hands out tasks, such as GNU parallel or a script around a
 * pool, is not what its user wants to read about, and goes last. */
#include <stdlib.h>
#include <string.h>

#include "analysis/core/records.h"

#define DISPATCHER_MAX_BUSY_SHARE 0.1

/* Starting many short tasks is work in itself, but no more of it than this. */
#define FARMER_MAX_BUSY_SHARE 0.6
#define FARMER_MAX_CPU_RATIO 2

static int order_runs(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;

    return ORDER(a->dispatcher, b->dispatcher) ?: ORDER(b->cpu_s, a->cpu_s)
               ?: ORDER(a->start_us, b->start_us)
               ?: strcmp(a->launch, b->launch) ?: strcmp(a->command, b->command);
}

/* The run of the nearest ancestor that is in another one. */
static struct run *find_parent(const struct run *run)
{
    const struct process_record *ancestor = run->processes[0]->parent;

    while (ancestor && (!ancestor->run || ancestor->run == run))
        ancestor = ancestor->parent;
    return ancestor ? ancestor->run : NULL;
}

static bool dispatches(const struct run *parent, const struct run *child)
{
    double busy_s = parent->time_s - parent->activity_s[ACTIVITY_BLOCKED];

    if (busy_s <= DISPATCHER_MAX_BUSY_SHARE * parent->time_s)
        return parent->cpu_s < child->cpu_s;
    return child->kind == RUN_TASKS && busy_s <= FARMER_MAX_BUSY_SHARE * parent->time_s
           && parent->cpu_s <= FARMER_MAX_CPU_RATIO * child->cpu_s;
}

void kinship_order_runs(struct job *job, bool find_dispatchers)
{
    struct run *end = job->runs + job->run_count;

    for (struct run *run = job->runs; run < end; run++) {
        struct run *parent = find_parent(run);

        if (find_dispatchers && parent && dispatches(parent, run))
            parent->dispatcher = true;
    }
    qsort(job->runs, job->run_count, sizeof *job->runs, order_runs);
    for (struct run *run = job->runs; run < end; run++) {
        for (size_t i = 0; i < run->ranks_reported; i++)
            run->processes[i]->run = run;
    }
    for (struct run *run = job->runs; run < end; run++)
        run->parent = find_parent(run);
}

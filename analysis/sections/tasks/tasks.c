#include "analysis/sections/tasks/tasks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/core/ending.h"
#include "analysis/core/section.h"
#include "analysis/report/fields.h"
#include "common/base/bounds.h"

#define STRAGGLER_MIN_RATIO 2 /* to the median */
#define STRAGGLER_MIN_EXCESS_S 0.2

/* Of the tasks that a process stands for. */
struct process_tasks {
    float shortest_s;
    float longest_s;
    uint32_t failed;
    uint32_t cpus; /* that it may run on */
};

static struct process_tasks *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_TASKS);
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    const ProfileBriefTasks *brief = process->brief_tasks;

    (void)profile;
    return !brief
           || (brief->count > 0 && brief->count <= UINT32_MAX && brief->failed <= brief->count
               && brief->shortest_us <= brief->longest_us && brief->longest_us <= brief->total_us
               && brief->total_us <= LIMIT_DURATION_US && process->launcher == LAUNCHER__NONE);
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    const ProfileBriefTasks *brief = digestion->process->brief_tasks;
    const struct rank_row *row = &digestion->record->row;

    (void)analysis;
    *data_of(digestion->record) = (struct process_tasks){
        .shortest_s = (float)(brief ? seconds_of(brief->shortest_us) : row->elapsed_s),
        .longest_s = (float)(brief ? seconds_of(brief->longest_us) : row->elapsed_s),
        .failed = brief ? (uint32_t)brief->failed : ending_is_failure(row->ending),
        .cpus = digestion->process->cpu_count,
    };
    return 0;
}

/* A launch lasts as long as its longest rank. */
static struct task add_launch(struct process_record *const *ranks, size_t count,
                              struct tasks *tasks)
{
    struct task task = {ranks[0]->command, ranks[0]->row.node, 0, ranks[0]->tasks};
    struct process_tasks most = {0};

    for (size_t i = 0; i < count; i++) {
        task.elapsed_s = fmax(task.elapsed_s, ranks[i]->lives_s / ranks[i]->tasks);
        most.shortest_s = fmaxf(most.shortest_s, data_of(ranks[i])->shortest_s);
        most.longest_s = fmaxf(most.longest_s, data_of(ranks[i])->longest_s);
        most.failed = greater(most.failed, data_of(ranks[i])->failed);
    }
    tasks->shortest_s = tasks->count ? fmin(tasks->shortest_s, most.shortest_s) : most.shortest_s;
    tasks->longest_s = fmax(tasks->longest_s, most.longest_s);
    tasks->failed += most.failed;
    tasks->count += task.count;
    tasks->mean_s += (task.elapsed_s - tasks->mean_s) * task.count / tasks->count;
    return task;
}

static int order_longest_first(const void *left, const void *right)
{
    const struct task *a = left;
    const struct task *b = right;

    return ORDER(b->elapsed_s, a->elapsed_s) ?: strcmp(a->command, b->command) ?: strcmp(a->node, b->node);
}

static void find_stragglers(struct task *list, size_t count, struct tasks *tasks)
{
    double longer = 0;

    qsort(list, count, sizeof *list, order_longest_first);
    for (size_t i = 0; i < count && longer <= tasks->count / 2; i++) {
        tasks->median_s = list[i].elapsed_s;
        longer += list[i].count;
    }
    for (size_t i = 0; i < count; i++) {
        if (list[i].elapsed_s < STRAGGLER_MIN_RATIO * tasks->median_s
            || list[i].elapsed_s < tasks->median_s + STRAGGLER_MIN_EXCESS_S)
            return;
        if (i < STRAGGLERS_MAX)
            tasks->stragglers[i] = list[i];
        tasks->straggler_count++;
    }
}

/* Within one step on one node, more tasks at once than CPUs use no more cores. */
static double count_cores(const struct run *run)
{
    const struct node_record *node = run->processes[0]->node;
    uint32_t cpus = node->upload.node_cpus;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        if (run->processes[i]->node != node)
            return run->working_threads;
        if (node->upload.node_cpus == 0)
            cpus = greater(cpus, data_of(run->processes[i])->cpus);
    }
    return cpus > 0 ? fmin(cpus, run->working_threads) : run->working_threads;
}

/* Once the last task has started, nothing is left for a core that becomes free. */
static void measure_tail(const struct run *run, struct tasks *tasks)
{
    uint64_t tail_us = 0;
    double busy_s = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct process_record *process = run->processes[i];

        tail_us = greater(tail_us, process->tasks > 1 ? process->end_us : process->start_us);
    }
    for (size_t i = 0; i < run->ranks_reported; i++)
        busy_s += seconds_of(excess(run->processes[i]->end_us, tail_us));
    tasks->tail_s = seconds_of(run->end_us - tail_us);
    tasks->cores = count_cores(run);
    tasks->tail_idle_core_s =
        fmax(0, tasks->cores * tasks->tail_s - busy_s * run->working_threads / run->width);
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct tasks *tasks = run->sections[SECTION_TASKS];
    size_t count = run->ranks_reported / run->launch_size;
    struct task *list;

    (void)analysis;
    if (run_has_ranks(run))
        return 0;
    list = calloc(count, sizeof *list);
    if (!list)
        return -1;
    for (size_t i = 0; i < count; i++)
        list[i] = add_launch(run->processes + i * run->launch_size, run->launch_size, tasks);
    tasks->at_once = run->width / run->launch_size;
    find_stragglers(list, count, tasks);
    measure_tail(run, tasks);
    free(list);
    return 0;
}

static json_t *stragglers_to_json(const struct tasks *tasks)
{
    struct fields list = {json_array()};

    for (size_t i = 0; i < lesser(tasks->straggler_count, STRAGGLERS_MAX); i++) {
        struct fields fields = {json_object()};

        put_json(&fields, "command", json_string(tasks->stragglers[i].command));
        put_text(&fields, "node", tasks->stragglers[i].node);
        put_figure(&fields, "elapsed_s", tasks->stragglers[i].elapsed_s);
        put_item(&list, fields.json);
    }
    return list.json;
}

static json_t *tasks_to_json(const struct run *run, const struct tasks *tasks)
{
    struct fields fields = {json_object()};

    put_amount(&fields, "count", tasks->count);
    put_amount(&fields, "failed_count", run->failed ? tasks->failed : 0);
    put_count(&fields, "ranks_each", run->launch_size);
    put_count(&fields, "at_once", tasks->at_once);
    put_figure(&fields, "shortest_s", tasks->shortest_s);
    put_figure(&fields, "median_s", tasks->median_s);
    put_figure(&fields, "mean_s", tasks->mean_s);
    put_figure(&fields, "longest_s", tasks->longest_s);
    put_count(&fields, "straggler_count", tasks->straggler_count);
    put_json(&fields, "stragglers", stragglers_to_json(tasks));
    put_figure(&fields, "tail_s", tasks->tail_s);
    put_figure(&fields, "tail_idle_core_s", tasks->tail_idle_core_s);
    return fields.json;
}

static void to_json(struct fields *object, const struct run_json *view)
{
    const struct tasks *tasks = tasks_of(view->run);

    put_json(object, "tasks", tasks->count > 0 ? tasks_to_json(view->run, tasks) : json_null());
}

static void rank_to_json(struct fields *object, const struct process_record *process)
{
    put_count(object, "processes", process->tasks);
}

const struct section tasks_section = {
    .name = "tasks",
    .process_size = sizeof(struct process_tasks),
    .run_size = sizeof(struct tasks),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = to_json,
    .rank_to_json = rank_to_json,
    .text = &tasks_text,
};

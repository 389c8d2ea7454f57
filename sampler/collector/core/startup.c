#include "sampler/collector/core/startup.h"

#include "common/format/marks.h"
#include "sampler/collector/core/ending.h"

/* Less is within a sample's error, except in a sum of many. */
#define WORTH_A_MARK_NS (5 * NS_PER_MS)

static uint64_t earlier_us(const struct process_info *info)
{
    return info->user_us_before + info->system_us_before;
}

/* The CPU time of the process at that program's end, or UINT64_MAX if it was not sampled. */
static uint64_t used_by_row(const struct stored_process *row)
{
    if (row->threads_cpu_ns == 0 && row->obstacle != OBSTACLE_NONE)
        return UINT64_MAX;
    return row->user_us_before + row->system_us_before
           + greater(row->user_us + row->system_us, row->threads_cpu_ns / NS_PER_US);
}

static uint64_t used_by_earlier_programs(const struct collector *collector,
                                         const struct watch *watch)
{
    const struct watch *before = watch->before_exec;
    const struct stored_process *row =
        before ? before->row : ending_find_before_exec(collector->state, &watch->info);

    if (row)
        return used_by_row(row);
    if (!before)
        return 0;
    return before->header ? earlier_us(&before->info) + before->cpu_ns / NS_PER_US : UINT64_MAX;
}

static void take_share(struct process_info *info, uint64_t earlier_programs_us)
{
    uint64_t told_us = earlier_us(info);

    if (earlier_programs_us >= told_us)
        return;
    info->user_us_before =
        (uint64_t)((double)info->user_us_before * (double)earlier_programs_us / (double)told_us);
    info->system_us_before = excess(earlier_programs_us, info->user_us_before);
}

uint64_t startup_since(const struct process_info *moved, const struct process_info *told)
{
    return lesser(excess(earlier_us(told), earlier_us(moved)), LIMIT_DURATION_US) * NS_PER_US;
}

void startup_find(const struct collector *collector, struct watch *watch)
{
    struct process_info *info = &watch->info;
    const struct process_info told = *info;
    uint32_t number =
        state_find(collector->state, TABLE_PROCESSES, &(struct stored_process){.id = info->id});
    const struct stored_process *row = number ? state_process(collector->state, number) : NULL;

    if (row) {
        info->user_us_before = row->user_us_before;
        info->system_us_before = row->system_us_before;
    } else {
        take_share(info, used_by_earlier_programs(collector, watch));
    }
    /* From outside, the main thread's own clock holds that time. */
    if (watch_is_preloaded(watch))
        watch->startup_ns = startup_since(info, &told);
    info->start_ns = row ? row->start_ns : excess(info->start_ns, watch->startup_ns);
    watch->loader.start_ns = info->start_ns;
    watch->before_exec = NULL;
    watch->has_start = true;
}

void startup_charge(const struct collector *collector, const struct watch *watch)
{
    uint32_t thread = watch->threads[0].row;
    struct stored_thread *row = &collector->state->threads[thread];
    uint32_t call;

    if (row->started == watch->info.id || watch->startup_ns < (watch->summed ? 1 : WORTH_A_MARK_NS))
        return;
    row->started = watch->info.id;
    call = symbolizer_mark(collector->symbolizer, 0, FUNCTION_KIND__NAMED, NAME_STARTUP);
    /* Where samples from outside have told of that time, the rest of it has no known place. */
    if (call && row->outside_ns == 0)
        state_charge(collector->state, thread, call, METRIC_CPU, watch->startup_ns);
}

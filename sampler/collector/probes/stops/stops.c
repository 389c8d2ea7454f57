/* The time for which a program stopped sampling through siteprof.h. It is gathered under one mark,
 * like a function's, and taken out of each profile, so that no reader has to know of it. */
#include "sampler/collector/core/probe.h"

struct stops_record {
    uint64_t stopped_us;
};

static void note_stopped_time(const struct active_probe *self, struct watch *watch)
{
    struct stops_record *record = probe_record(self, watch->number);

    record->stopped_us = stopwatch_us(watch->header->stopped, watch_now_us(watch));
}

struct placed {
    uint64_t cpu_us;
    uint64_t blocked_us;
};

/* Empties the mark's entry, and tells what it held and what the others do. */
static void take_out_mark(const struct state *state, ProfileThread *thread, struct placed *stopped,
                          struct placed *kept)
{
    for_each_sample(sample, thread) {
        bool is_mark = symbolizer_is_stopped(state, sample.call);
        struct placed *sum = is_mark ? stopped : kept;

        sum->cpu_us += sample.values[METRIC_CPU];
        sum->blocked_us += sample.values[METRIC_BLOCKED];
        for (enum metric metric = 0; is_mark && metric < METRIC_COUNT; metric++)
            (*metric_values(thread, metric))[sample.next - 1] = 0;
    }
}

static double share_of(uint64_t part, uint64_t rest, double otherwise)
{
    return part + rest > 0 ? (double)part / (double)(part + rest) : otherwise;
}

static uint64_t scaled(uint64_t us, double share)
{
    return (uint64_t)((double)us * share);
}

/* Time at no known place, and the wait for a core, may be from either side of a stop. A main thread
 * lives as long as its process, so the stop's length tells how much of them is left; in the others
 * they are divided like the time at known places. */
static void leave_out_of_thread(const struct state *state, const ProfileProcess *process,
                                ProfileThread *thread)
{
    uint64_t life_us = process->end_us - process->start_us;
    double sampled_share = share_of(life_us - process->stopped_us, process->stopped_us, 1);
    struct placed stopped = {0};
    struct placed kept = {0};
    uint64_t cpu_us;
    uint64_t loose_us;
    uint64_t kept_loose_us;

    take_out_mark(state, thread, &stopped, &kept);
    cpu_us = kept.cpu_us
             + scaled(excess(thread->cpu_us, kept.cpu_us + stopped.cpu_us),
                      share_of(kept.cpu_us, stopped.cpu_us, sampled_share));
    loose_us = excess(thread->wall_us, thread->cpu_us + kept.blocked_us + stopped.blocked_us);
    if (thread == process->threads[0])
        kept_loose_us = lesser(
            loose_us, excess(thread->wall_us, process->stopped_us + cpu_us + kept.blocked_us));
    else
        kept_loose_us =
            scaled(loose_us, share_of(kept.cpu_us + kept.blocked_us,
                                      stopped.cpu_us + stopped.blocked_us, sampled_share));
    thread->core_wait_us =
        lesser(scaled(thread->core_wait_us, share_of(kept_loose_us, loose_us - kept_loose_us, 0)),
               kept_loose_us);
    thread->stopped_cpu_us = excess(thread->cpu_us, cpu_us);
    thread->cpu_us = cpu_us;
    thread->wall_us = cpu_us + kept.blocked_us + kept_loose_us;
}

static bool leave_out_of_timeline(const struct state *state, ProfileTimeline *timeline,
                                  struct arena *arena)
{
    uint32_t *ticks = arena_array(arena, timeline->n_ticks, sizeof *ticks);

    if (!ticks)
        return false;
    for (size_t i = 0; i < timeline->n_ticks; i++)
        ticks[i] = symbolizer_is_stopped(state, timeline->ticks[i] / 2) ? 0 : timeline->ticks[i];
    timeline->ticks = ticks;
    return true;
}

static void uncount_samples(const struct state *state, NodeProfile *profile)
{
    for (uint32_t number = 1; number <= state_count(state, TABLE_THREADS); number++) {
        const struct stored_thread *row = &state->threads[number];
        ProfileThread *thread = profile->processes[row->process - 1]->threads[row->slot];

        thread->samples = greater(excess(thread->samples, row->stopped_samples), row->cut);
    }
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;

    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct stops_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        process->stopped_us = lesser(record->stopped_us, process->end_us - process->start_us);
        if (process->stopped_us == 0)
            continue;
        for (size_t k = 0; k < process->n_threads; k++)
            leave_out_of_thread(state, process, process->threads[k]);
        if (process->timeline && !leave_out_of_timeline(state, process->timeline, arena))
            return false;
    }
    uncount_samples(state, profile);
    return true;
}

const struct probe stops_probe = {
    .record_bytes = sizeof(struct stops_record),
    .on_settle = note_stopped_time,
    .to_snapshot = describe,
};

#include "sampler/collector/probes/stacks/stacks.h"

#include <signal.h>

static void note_crash(const struct active_probe *self, struct watch *watch,
                       const struct cpu_sample *sample)
{
    if (sample->crash_signal) {
        struct stacks_record *record = probe_record(self, watch->number);

        record->crash_call = sample->call;
        record->crash_signal = sample->crash_signal % NSIG;
    }
}

/* Whichever is newer: the last sample, or the last look that found the thread blocked. A look that
 * finds it awake tells nothing, since the signal that kills it wakes it too. */
static void note_latest_stack(const struct active_probe *self, struct watch *watch)
{
    const struct state *state = self->collector->state;
    const struct thread_watch *thread = &watch->threads[0];
    const struct stored_thread *thread_row = &state->threads[thread->row];
    struct stacks_record *record = probe_record(self, watch->number);
    struct stacks_memory *memory = probe_memory(self, watch);

    if (thread->blocked_call) {
        memory->blocked_call = thread->blocked_call;
        memory->seen_blocked_ns = thread->looked_ns;
    }
    if (thread_row->samples != memory->samples)
        memory->sampled_ns = watch_slot(watch, 0)->seen_ns;
    memory->samples = thread_row->samples;
    /* What an earlier collector saw may be all there is. */
    if (!thread->looked_ns && record->latest_call && state->totals->restarts > 0)
        return;
    record->latest_blocked = memory->seen_blocked_ns > memory->sampled_ns;
    record->latest_call =
        record->latest_blocked ? memory->blocked_call : (uint32_t)(thread_row->cursor >> 32);
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    (void)arena;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct stacks_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        process->latest_call = record->latest_call;
        process->latest_blocked = record->latest_blocked;
        process->crash_signal = record->crash_signal;
        process->crash_call = record->crash_call;
    }
    return true;
}

const struct probe stacks_probe = {
    .process_bytes = sizeof(struct stacks_memory),
    .record_bytes = sizeof(struct stacks_record),
    .on_sample = note_crash,
    .on_update = note_latest_stack,
    .to_snapshot = describe,
};

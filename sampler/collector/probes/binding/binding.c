/* The CPUs on which a process may run. */
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "sampler/collector/core/probe.h"

#define BINDINGS_MAX 64 /* each one costs a text in the state */
#define CPUS_MAX 8192

struct binding_record {
    uint32_t cpus;
    uint32_t cpu_count;
};

struct binding_memory {
    uint32_t most_threads;
    uint32_t bindings_seen;
};

/* Writes "0-3,8". */
static void describe_cpus(const cpu_set_t *set, size_t set_size, char *text, size_t size)
{
    size_t length = 0;

    for (size_t cpu = 0; cpu < CPUS_MAX && length < size; cpu++) {
        size_t first = cpu;

        if (!CPU_ISSET_S(cpu, set_size, set))
            continue;
        while (CPU_ISSET_S(cpu + 1, set_size, set))
            cpu++;
        length += (size_t)snprintf(text + length, size - length, "%s%zu", length ? "," : "", first);
        if (cpu > first && length < size)
            length += (size_t)snprintf(text + length, size - length, "-%zu", cpu);
    }
}

/* OpenMP may bind each thread to a CPU of its own, so a process has the CPUs of all its threads.
 * Once some of them have ended, the rest no longer tell. */
static void note_binding(const struct active_probe *self, struct watch *watch)
{
    struct state *state = self->collector->state;
    cpu_set_t all[CPUS_MAX / CPU_SETSIZE] = {0};
    cpu_set_t own[CPUS_MAX / CPU_SETSIZE];
    struct binding_record *record = probe_record(self, watch->number);
    struct binding_memory *memory = probe_memory(self, watch);
    char text[LIMIT_TEXT_BYTES] = "";
    uint32_t threads = 0;

    for (uint32_t i = 0; i < watch->thread_count; i++) {
        pid_t tid = watch->threads[i].tid;

        if (tid > 0 && sched_getaffinity(tid, sizeof own, own) == 0) {
            CPU_OR_S(sizeof all, all, all, own);
            threads++;
        }
    }
    if (threads == 0 || threads < memory->most_threads)
        return;
    memory->most_threads = threads;
    describe_cpus(all, sizeof all, text, sizeof text);
    if (strcmp(text, state_text(state, record->cpus)) == 0)
        return;
    record->cpus = memory->bindings_seen++ < BINDINGS_MAX ? state_add_text(state, text) : 0;
    record->cpu_count = record->cpus ? (uint32_t)CPU_COUNT_S(sizeof all, all) : 0;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;

    (void)arena;
    for (size_t i = 0; i < profile->n_processes; i++) {
        const struct binding_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        process->cpus = (char *)state_text(state, record->cpus);
        process->cpu_count = record->cpu_count;
    }
    return true;
}

const struct probe binding_probe = {
    .process_bytes = sizeof(struct binding_memory),
    .record_bytes = sizeof(struct binding_record),
    .on_poll = note_binding,
    .to_snapshot = describe,
};

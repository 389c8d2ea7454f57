#include "sampler/collector/probes/binding/binding.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#define BINDINGS_MAX 64 /* each one costs a text in the state */
#define CPUS_MAX 8192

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
void binding_note(struct state *state, struct watch *watch)
{
    cpu_set_t all[CPUS_MAX / CPU_SETSIZE] = {0};
    cpu_set_t own[CPUS_MAX / CPU_SETSIZE];
    struct process_details *row = &watch->row->details;
    char text[LIMIT_TEXT_BYTES] = "";
    uint32_t threads = 0;

    for (uint32_t i = 0; i < watch->thread_count; i++) {
        pid_t tid = watch->threads[i].tid;

        if (tid > 0 && sched_getaffinity(tid, sizeof own, own) == 0) {
            CPU_OR_S(sizeof all, all, all, own);
            threads++;
        }
    }
    if (threads == 0 || threads < watch->details.most_threads)
        return;
    watch->details.most_threads = threads;
    describe_cpus(all, sizeof all, text, sizeof text);
    if (strcmp(text, state_text(state, row->cpus)) == 0)
        return;
    row->cpus = watch->details.bindings_seen++ < BINDINGS_MAX ? state_add_text(state, text) : 0;
    row->cpu_count = row->cpus ? (uint32_t)CPU_COUNT_S(sizeof all, all) : 0;
}

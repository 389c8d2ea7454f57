/* Keeps the names of generated code (collector/jit/) in step with the rounds, and clears away the
 * files that mode jit made a process write. */
#include "sampler/collector/jit/jit.h"

#include <string.h>

#include "common/inject/jit_variables.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/jit/jit_files.h"

struct jit_process {
    bool has_our_options;
    bool has_other_options; /* a script has replaced ours, or asks for perf maps itself */
};

static void read_options(const struct active_probe *self, struct watch *watch,
                         const struct buffer *environment)
{
    struct jit_process *process = probe_memory(self, watch);
    const char *options = probe_variable(environment, "NODE_OPTIONS") ?: "";
    const char *ours = strstr(options, JIT_NODE_OPTIONS);

    process->has_our_options =
        ours && strstr(options, "--perf") == ours && !strstr(ours + 1, "--perf");
    process->has_other_options = !process->has_our_options && environment->size > 0;
}

static void end_round(const struct active_probe *self, struct watch *watch)
{
    jit_end_round(watch, self->collector->now_ns);
}

/* This snapshot may be the last, and the process may outlive the step. */
static void clear_away_early(const struct active_probe *self, struct watch *watch)
{
    const struct jit_process *process = probe_memory(self, watch);

    if (watch->ended || !process->has_our_options || !jit_files_is_node(watch))
        return;
    jit_hold_files(self->collector, watch);
    jit_files_remove_perf_map(self->collector, watch);
}

static void release_process(const struct active_probe *self, struct watch *watch)
{
    const struct jit_process *process = probe_memory(self, watch);

    if (watch->ended && !process->has_other_options)
        jit_files_remove_perf_map(self->collector, watch);
    if (watch->ended)
        jit_files_remove_jitdump(self->collector, watch);
    jit_release(watch);
}

const struct probe jit_probe = {
    .process_bytes = sizeof(struct jit_process),
    .on_start = read_options,
    .on_update = end_round,
    .on_settle = clear_away_early,
    .release_process = release_process,
};

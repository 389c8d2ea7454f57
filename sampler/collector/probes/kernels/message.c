/* The state's kernels as a part of the profile. */
#include <stdlib.h>

#include "common/base/order.h"
#include "common/format/extension.h"
#include "sampler/collector/probes/kernels/kernels.h"
#include "sampler/kernels_area.h"

typedef ProfileKernels__Operation Operation;

static uint32_t operation_of(const struct stored_gpu_record *row)
{
    return row->type == RECORD_OPERATION ? row->offset : row->operation;
}

/* Each operation is followed by its sites. Stacks come first, and are passed over. */
static int order_rows(const void *left, const void *right)
{
    const struct stored_gpu_record *a = left;
    const struct stored_gpu_record *b = right;

    return ORDER(a->process, b->process)
               ?: ORDER(operation_of(a), operation_of(b))
               ?: ORDER(a->type, b->type) ?: ORDER(a->call, b->call);
}

/* The operation's time is exact. Its sites' estimates only share it out. */
static bool share_out(Operation *operation, const struct stored_gpu_record *sites, size_t count,
                      struct arena *arena)
{
    uint64_t left_ns = operation->time_ns;
    double estimate_ns = 0;

    operation->calls = arena_array(arena, count, sizeof *operation->calls);
    operation->call_ns = arena_array(arena, count, sizeof *operation->call_ns);
    if (!operation->calls || !operation->call_ns)
        return false;
    for (size_t i = 0; i < count; i++)
        estimate_ns += (double)sites[i].ns;
    for (size_t i = 0; i < count; i++) {
        uint64_t ns;

        if (sites[i].ns == 0 || !sites[i].call)
            continue;
        ns = (uint64_t)((double)operation->time_ns * ((double)sites[i].ns / estimate_ns));
        ns = lesser(ns, left_ns);
        left_ns -= ns;
        if (operation->n_calls == 0 || operation->calls[operation->n_calls - 1] != sites[i].call)
            operation->calls[operation->n_calls++] = sites[i].call;
        operation->call_ns[operation->n_calls - 1] += ns;
    }
    operation->n_call_ns = operation->n_calls;
    return true;
}

static Operation *describe_operation(const struct state *state, const struct stored_gpu_record *row,
                                     const struct stored_gpu_record *end, struct arena *arena)
{
    Operation *operation = arena_array(arena, 1, sizeof *operation);
    size_t sites = 0;

    if (!operation)
        return NULL;
    profile_kernels__operation__init(operation);
    operation->name = (char *)state_text(state, row->name);
    operation->kind = (ProfileKernels__Kind)row->kind;
    operation->count = row->count;
    operation->time_ns = row->ns;
    operation->bytes = row->bytes;
    while (row + 1 + sites < end && operation_of(row + 1 + sites) == row->offset)
        sites++;
    return share_out(operation, row + 1, sites, arena) ? operation : NULL;
}

static bool describe_process(const struct active_probe *self, NodeProfile *profile, uint32_t number,
                             const struct stored_gpu_record *rows, size_t count,
                             struct arena *arena)
{
    const struct kernels_figures *figures = probe_record(self, number);
    ProfileKernels message = PROFILE_KERNELS__INIT;

    message.state = (ProfileKernels__State)figures->state;
    message.code = figures->code;
    message.dropped = figures->dropped;
    message.unreported = figures->unreported;
    message.operations = arena_array(arena, count, sizeof(Operation *));
    if (!message.operations)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].type != RECORD_OPERATION)
            continue;
        message.operations[message.n_operations] =
            describe_operation(self->collector->state, &rows[i], rows + count, arena);
        if (!message.operations[message.n_operations++])
            return false;
    }
    return extension_add(&profile->processes[number - 1]->base, &message.base, arena) == 0;
}

bool kernels_describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;
    size_t count = state_count(state, self->table);
    struct stored_gpu_record *rows = arena_array(arena, count, sizeof *rows);
    size_t first = 0;

    if (!rows)
        return false;
    for (size_t i = 0; i < count; i++)
        rows[i] = *(struct stored_gpu_record *)state_row(state, self->table, (uint32_t)i + 1);
    qsort(rows, count, sizeof *rows, order_rows);
    for (uint32_t number = 1; number <= profile->n_processes; number++) {
        const struct kernels_figures *figures = probe_record(self, number);
        size_t end = first;

        while (end < count && rows[end].process == number)
            end++;
        if (figures->state != TRACING_UNTOLD
            && !describe_process(self, profile, number, rows + first, end - first, arena))
            return false;
        first = end;
    }
    return true;
}

#include "sampler/collector/probes/trace/drafts.h"

#include "common/base/clock.h"
#include "common/format/message.h"
#include "common/format/profile.h"
#include "sampler/collector/core/snapshot.h"

static size_t new_rows(const struct sample_draft *draft, const struct state *state,
                       enum state_table table)
{
    return state_count(state, table) - draft->told[table];
}

bool sample_draft_has_news(const struct sample_draft *draft, const struct state *state)
{
    return draft->samples.count > 0 || new_rows(draft, state, TABLE_PROCESSES) > 0;
}

static bool add_modules(NodeProfile *names, const struct sample_draft *draft,
                        const struct state *state, struct arena *arena)
{
    size_t count = new_rows(draft, state, TABLE_MODULES);
    ProfileModule *messages = arena_array(arena, count, sizeof *messages);

    if (!messages || !(names->modules = arena_array(arena, count, sizeof(void *))))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct stored_module *row = &state->modules[draft->told[TABLE_MODULES] + i + 1];

        profile_module__init(&messages[i]);
        messages[i].path = (char *)state_text(state, row->path);
        names->modules[names->n_modules++] = &messages[i];
    }
    return true;
}

static bool add_functions(NodeProfile *names, const struct sample_draft *draft,
                          const struct state *state, struct arena *arena)
{
    size_t count = new_rows(draft, state, TABLE_FUNCTIONS);
    const struct stored_function *rows = &state->functions[draft->told[TABLE_FUNCTIONS] + 1];
    ProfileFunction *messages = arena_array(arena, count, sizeof *messages);

    if (!messages || !(names->functions = arena_array(arena, count, sizeof(void *))))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!snapshot_describe_function(state, &rows[i], &messages[i], arena))
            return false;
        names->functions[names->n_functions++] = &messages[i];
    }
    return true;
}

static bool add_calls(NodeProfile *names, const struct sample_draft *draft,
                      const struct state *state, struct arena *arena)
{
    size_t count = new_rows(draft, state, TABLE_CALLS);
    const struct stored_call *rows = &state->calls[draft->told[TABLE_CALLS] + 1];

    names->call_parent = arena_array(arena, count, sizeof *names->call_parent);
    names->call_function = arena_array(arena, count, sizeof *names->call_function);
    if (!names->call_parent || !names->call_function)
        return false;
    names->n_call_parent = names->n_call_function = count;
    for (size_t i = 0; i < count; i++) {
        names->call_parent[i] = rows[i].parent;
        names->call_function[i] = rows[i].function - 1;
    }
    return true;
}

static bool pack_names(const struct sample_draft *draft, const struct state *state,
                       struct arena *arena, struct buffer *packed)
{
    NodeProfile names = NODE_PROFILE__INIT;

    names.format_version = FORMAT_VERSION;
    return add_modules(&names, draft, state, arena) && add_functions(&names, draft, state, arena)
           && add_calls(&names, draft, state, arena) && message_pack(&names.base, packed) == 0;
}

static bool add_processes(TraceBlock *block, const struct sample_draft *draft,
                          const struct state *state, struct arena *arena)
{
    size_t count = new_rows(draft, state, TABLE_PROCESSES);
    TraceProcess *messages = arena_array(arena, count, sizeof *messages);

    if (!messages || !(block->processes = arena_array(arena, count, sizeof(void *))))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = draft->told[TABLE_PROCESSES] + (uint32_t)i + 1;
        const struct stored_process *row = state_process(state, number);

        if (row->plumbing)
            continue;
        trace_process__init(&messages[i]);
        messages[i].number = number;
        messages[i].program = (char *)state_text(state, row->program);
        messages[i].pid = row->pid;
        messages[i].launch = (char *)state_text(state, row->launch);
        messages[i].rank = row->rank;
        messages[i].start_ns = row->start_ns;
        block->processes[block->n_processes++] = &messages[i];
    }
    return true;
}

static bool add_samples(TraceBlock *block, const struct sample_draft *draft, struct arena *arena)
{
    size_t count = draft->samples.count;
    int64_t last_us = 0;

    block->sample_process = arena_array(arena, count, sizeof *block->sample_process);
    block->sample_thread = arena_array(arena, count, sizeof *block->sample_thread);
    block->sample_call = arena_array(arena, count, sizeof *block->sample_call);
    block->sample_step_us = arena_array(arena, count, sizeof *block->sample_step_us);
    block->sample_span_us = arena_array(arena, count, sizeof *block->sample_span_us);
    if (!block->sample_process || !block->sample_thread || !block->sample_call
        || !block->sample_step_us || !block->sample_span_us)
        return false;
    block->n_sample_process = block->n_sample_thread = block->n_sample_call = count;
    block->n_sample_step_us = block->n_sample_span_us = count;
    for (size_t i = 0; i < count; i++) {
        const struct timed_sample *sample = &draft->samples.items[i];

        block->sample_process[i] = sample->process;
        block->sample_thread[i] = sample->thread;
        block->sample_call[i] = sample->call * 2 + sample->blocked;
        block->sample_step_us[i] = (int64_t)(sample->time_ns / NS_PER_US) - last_us;
        block->sample_span_us[i] = sample->span_ns / NS_PER_US;
        last_us += block->sample_step_us[i];
    }
    return true;
}

static bool count_samples(struct trace_parcel *parcel, const struct sample_draft *draft)
{
    for (size_t i = 0; i < draft->samples.count; i++) {
        const struct timed_sample *sample = &draft->samples.items[i];

        if ((i == 0 || sample->process != sample[-1].process)
            && vector_push(&parcel->shares, (struct trace_share){.process = sample->process}) < 0)
            return false;
        parcel->shares.items[parcel->shares.count - 1].samples += sample->counts;
    }
    return true;
}

static bool fill_parcel(struct trace_parcel *parcel, const struct sample_draft *draft,
                        const struct state *state)
{
    TraceBlock block = TRACE_BLOCK__INIT;
    struct arena arena = {0};
    struct buffer names = {0};
    bool whole = pack_names(draft, state, &arena, &names)
                 && add_processes(&block, draft, state, &arena)
                 && add_samples(&block, draft, &arena) && count_samples(parcel, draft);

    block.names = (ProtobufCBinaryData){names.size, (uint8_t *)names.data};
    whole = whole && message_pack(&block.base, &parcel->packed) == 0;
    buffer_release(&names);
    arena_release(&arena);
    return whole;
}

struct trace_parcel *sample_draft_pack(struct sample_draft *draft, const struct state *state)
{
    struct trace_parcel *parcel = calloc(1, sizeof *parcel);

    if (!parcel)
        return NULL;
    if (!fill_parcel(parcel, draft, state))
        return trace_parcel_destroy(parcel);
    draft->samples.count = 0;
    for (enum state_table table = 0; table < CORE_TABLES; table++)
        draft->told[table] = state_count(state, table);
    return parcel;
}

/* Packed messages in a row are one message, with the lists of all. */
int parcel_add_calls(struct trace_parcel **parcel, TraceCalls *calls, struct trace_share share)
{
    TraceBlock block = TRACE_BLOCK__INIT;
    size_t size_before;

    if (!*parcel && !(*parcel = calloc(1, sizeof **parcel)))
        return -1;
    (*parcel)->is_mpi = true;
    size_before = (*parcel)->packed.size;
    block.n_calls = 1;
    block.calls = &calls;
    if (message_pack(&block.base, &(*parcel)->packed) == 0
        && vector_push(&(*parcel)->shares, share) == 0)
        return 0;
    (*parcel)->packed.size = size_before;
    return -1;
}

#include "sampler/collector/core/soundness.h"

#include "sampler/segment.h"

static bool is_row_or_none(const struct state *state, enum state_table table, uint32_t number)
{
    return number <= state_count(state, table);
}

static bool is_row(const struct state *state, enum state_table table, uint32_t number)
{
    return number > 0 && is_row_or_none(state, table, number);
}

static bool is_text(const struct state *state, uint32_t text)
{
    return is_row_or_none(state, TABLE_TEXT, text);
}

static bool module_is_sound(const struct state *state, uint32_t number)
{
    const struct stored_module *row = &state->modules[number];

    return is_text(state, row->path) && row->build_id_size <= sizeof row->build_id;
}

static bool function_is_sound(const struct state *state, uint32_t number)
{
    const struct stored_function *row = &state->functions[number];

    return is_text(state, row->name) && is_row_or_none(state, TABLE_MODULES, row->module);
}

static bool call_is_sound(const struct state *state, uint32_t number)
{
    const struct stored_call *row = &state->calls[number];

    return row->parent < number && is_row(state, TABLE_FUNCTIONS, row->function);
}

static bool time_is_sound(const struct state *state, uint32_t number)
{
    const struct stored_time *row = &state->times[number];

    return is_row(state, TABLE_THREADS, row->thread)
           && is_row_or_none(state, TABLE_CALLS, row->call);
}

/* A process has one row for each slot from 0 on. */
static bool thread_is_sound(const struct state *state, uint32_t number)
{
    const struct stored_thread *row = &state->threads[number];
    struct stored_thread before = {.process = row->process, .slot = row->slot - 1};

    return is_row(state, TABLE_PROCESSES, row->process)
           && state_find(state, TABLE_THREADS, row) == number
           && (row->slot == 0 || state_find(state, TABLE_THREADS, &before))
           && is_row_or_none(state, TABLE_CALLS, (uint32_t)(row->cursor >> 32))
           && (uint32_t)row->cursor < segment_ring_words(row->slot);
}

static bool ancestry_ends(const struct state *state, uint32_t number)
{
    uint32_t count = state_count(state, TABLE_PROCESSES);

    for (uint32_t steps = 0; steps < count && is_row(state, TABLE_PROCESSES, number); steps++)
        number = state_process(state, number)->parent;
    return number == 0;
}

static bool process_is_sound(const struct state *state, uint32_t number)
{
    const struct stored_process *row = state_process(state, number);

    return is_text(state, row->program) && is_text(state, row->command)
           && is_text(state, row->launch) && is_text(state, row->mpi_library)
           && is_text(state, row->oom_file) && ancestry_ends(state, number)
           && is_row_or_none(state, TABLE_PROCESSES, row->forked_from)
           && is_row_or_none(state, TABLE_PROCESSES, row->leader);
}

bool state_is_sound(const struct state *state)
{
    static bool (*const checks[CORE_TABLES])(const struct state *, uint32_t) = {
        [TABLE_MODULES] = module_is_sound, [TABLE_FUNCTIONS] = function_is_sound,
        [TABLE_CALLS] = call_is_sound,     [TABLE_TIMES] = time_is_sound,
        [TABLE_THREADS] = thread_is_sound, [TABLE_PROCESSES] = process_is_sound,
    };

    for (enum state_table table = 0; table < CORE_TABLES; table++) {
        for (uint32_t number = 1; checks[table] && number <= state_count(state, table); number++) {
            if (!checks[table](state, number))
                return false;
        }
    }
    return state_text(state, state_count(state, TABLE_TEXT))[0] == '\0'
           && state->totals->greatest_slowdown > 0
           && is_row_or_none(state, TABLE_PROCESSES, state->totals->adding_to);
}

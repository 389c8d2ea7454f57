#include "sampler/collector/core/leader.h"

#include <string.h>

#include "sampler/collector/core/ancestry.h"

/* Of the program that started it, if any did. */
static uint32_t leader_above(const struct state *state, const struct stored_process *row)
{
    uint32_t starter = ancestry_skip_plumbing(state, row->parent);

    return starter ? state_process(state, starter)->leader ?: starter : 0;
}

/* Equal commands have equal shapes and scripts, which is what the analysis parts runs by. But the
 * spawned workers of two scripts differ only in who started them. */
static bool is_same_program(const struct state *state, const struct stored_process *one,
                            const struct stored_process *other)
{
    return one->forked_from == other->forked_from
           && strcmp(state_text(state, one->launch), state_text(state, other->launch)) == 0
           && strcmp(state_text(state, one->command), state_text(state, other->command)) == 0
           && strcmp(state_text(state, one->program), state_text(state, other->program)) == 0
           && leader_above(state, one) == leader_above(state, other);
}

/* Ranks that never ran at the same time are not one run. */
static bool overlap(const struct stored_process *one, const struct stored_process *other)
{
    return (one->ending == ENDING__RUNNING || one->end_ns >= other->start_ns)
           && other->end_ns >= one->start_ns;
}

/* A rank's process goes with the first on another rank that ran beside it and that none of its own
 * earlier ones went with. A fork goes with its siblings. */
static uint32_t find_leader(const struct state *state, uint32_t own)
{
    const struct stored_process *row = state_process(state, own);
    uint32_t after = 0;

    if (!row->launch && !row->forked_from)
        return own;
    for (uint32_t number = 1; number < own && !row->forked_from; number++) {
        const struct stored_process *other = state_process(state, number);

        if (other->rank == row->rank && is_same_program(state, other, row))
            after = other->leader;
    }
    for (uint32_t number = after + 1; number < own; number++) {
        const struct stored_process *other = state_process(state, number);

        if (other->leader == number && (row->forked_from || overlap(other, row))
            && is_same_program(state, other, row))
            return number;
    }
    return own;
}

uint32_t leader_of(const struct state *state, uint32_t process)
{
    struct stored_process *row = state_process(state, process);

    if (!row->leader)
        row->leader = find_leader(state, process);
    return row->leader;
}

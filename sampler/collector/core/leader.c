#include "sampler/collector/core/leader.h"

#include <string.h>

static bool is_same_program(const struct state *state, const struct stored_process *one,
                            const struct stored_process *other)
{
    return one->forked_from == other->forked_from
           && strcmp(state_text(state, one->launch), state_text(state, other->launch)) == 0
           && strcmp(state_text(state, one->command), state_text(state, other->command)) == 0
           && strcmp(state_text(state, one->program), state_text(state, other->program)) == 0;
}

/* A rank's nth process of a program goes with the other ranks' nth, and a fork with its siblings.
 */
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

        if (other->leader == number && is_same_program(state, other, row))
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

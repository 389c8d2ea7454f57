#include "tests/support/simulated_loops.h"

#include <stdlib.h>
#include <string.h>

#include "common/format/extension.h"

static uint32_t index_of(const NodeProfile *profile, const char *function)
{
    for (uint32_t i = 0; i < profile->n_functions; i++) {
        if (strcmp(profile->functions[i]->name, function) == 0)
            return i;
    }
    abort();
}

static void init_level(struct simulated_loop *loop, ProfileLoops__Loop *level, uint32_t depth)
{
    profile_loops__loop__init(level);
    level->offset = 16 * (depth + 1);
    level->outer = depth;
    level->total_us = loop->code.cpu_us;
    level->place = &loop->places[depth];
    profile_line__init(level->place);
    level->place->function = loop->code.function;
    level->place->file = "/src/solver.c";
    level->place->line = 11 + depth;
    level->last_line = 14;
    loop->loops[depth] = level;
}

void simulated_loop_init(struct simulated_loop *loop, const struct simulated *sim,
                         const char *function, ProfileLoops__Work work, double seconds)
{
    *loop = (struct simulated_loop){
        .message = PROFILE_LOOPS__INIT, .code = PROFILE_LOOPS__CODE__INIT, .codes = {&loop->code}};
    loop->code.function = index_of(&sim->profile, function);
    loop->code.cpu_us = loop->work_us[work] = (uint64_t)(seconds * 1e6);
    loop->code.users_own = true;
    init_level(loop, &loop->outer, 0);
    init_level(loop, &loop->inner, 1);
    loop->inner.innermost = true;
    loop->inner.on_arrays = true;
    loop->inner.work_us = loop->message.work_us = loop->work_us;
    loop->inner.n_work_us = loop->message.n_work_us = work + 1;
    loop->message.codes = loop->codes;
    loop->message.n_codes = 1;
    loop->message.loops = loop->loops;
    loop->message.n_loops = 2;
}

void simulated_loop_add(const struct simulated_loop *loop, struct simulated *sim,
                        ProfileProcess *process)
{
    if (extension_add(&process->base, &loop->message.base, &sim->arena) < 0)
        abort();
}

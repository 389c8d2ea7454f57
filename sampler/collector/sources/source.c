#include "sampler/collector/sources/source.h"

#include "common/base/hash.h"

/* Like a mark it belongs to no module, and is told apart by its offset. */
static uint64_t offset_of(const struct source_info *source)
{
    uint64_t hash = hash_text(hash_text(source->line, source->language), source->name);

    return hash_text(hash_text(hash, source->library), source->file);
}

uint32_t source_find(const struct state *state, uint64_t identity)
{
    return state_find(state, TABLE_FUNCTIONS, &(struct stored_function){.offset = identity});
}

uint32_t source_function(struct state *state, const struct source_info *source)
{
    struct stored_function row = {.offset = source->identity ?: offset_of(source)};
    uint32_t number = state_find(state, TABLE_FUNCTIONS, &row);

    if (number)
        return number;
    row.name = state_add_text(state, source->name);
    row.source = (struct stored_source){
        .language = state_add_text(state, source->language),
        .library = state_add_text(state, source->library),
        .file = state_add_text(state, source->file),
        .line = source->line,
        .role = (uint8_t)source->role,
        .internal = source->internal,
    };
    return row.name && row.source.language ? state_find_or_add(state, TABLE_FUNCTIONS, &row) : 0;
}

ProfileSource *source_message(const struct state *state, const struct stored_function *function,
                              struct arena *arena)
{
    const struct stored_source *source = &function->source;
    ProfileSource *message = arena_array(arena, 1, sizeof *message);

    if (!message)
        return NULL;
    profile_source__init(message);
    message->language = (char *)state_text(state, source->language);
    message->library = (char *)state_text(state, source->library);
    message->file = (char *)state_text(state, source->file);
    message->line = source->line;
    message->role = source->role;
    message->internal = source->internal;
    return message;
}

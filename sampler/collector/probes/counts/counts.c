/* The calls that mode counts has counted, on their way into a profile. */
#include "common/base/hash.h"
#include "common/format/extension.h"
#include "sampler/collector/probes/counts/inlining.h"
#include "sampler/collector/probes/counts/reader.h"
#include "sampler/collector/probes/counts/tables.h"

#define ENTRIES_MAX 100000
#define CALLS_ROWS_MAX 1000000
#define SIZES_ROWS_MAX 200000
#define WISHES_ROWS_MAX 100000

/* A message for each process of the profile. */
struct describing {
    const struct active_probe *probe;
    struct state *state;
    struct arena *arena;
    ProfileCounts *messages;
    uint32_t *places; /* by the number of a row of calls: its index in its message */
};

static uint64_t entry_key(const void *row)
{
    return hash_bytes(0, row, offsetof(struct stored_entry, frame));
}

static uint64_t calls_key(const void *row)
{
    const struct stored_calls *calls = row;

    return key_pair(calls->process, calls->index);
}

static uint64_t sizes_key(const void *row)
{
    return hash_bytes(0, row, offsetof(struct stored_sizes, sizes) + sizeof(uint32_t[3]));
}

static uint64_t wish_key(const void *row)
{
    const struct stored_wish *wish = row;

    return key_pair(wish->process, wish->index);
}

/* Lists grow in the arena, by doubling. Returns the list with room for one more, or NULL. */
static void *with_room(struct arena *arena, void *list, size_t count)
{
    void **longer;

    if (count & (count - 1))
        return list;
    longer = arena_array(arena, 2 * count + 1, sizeof *longer);
    for (size_t i = 0; longer && i < count; i++)
        longer[i] = ((void **)list)[i];
    return longer;
}

static bool add_function(const struct describing *at, uint32_t number)
{
    const struct stored_calls *row = counts_row(at->probe, COUNTS_CALLS, number);
    const struct stored_entry *entry = counts_row(at->probe, COUNTS_ENTRIES, row->entry);
    const struct counts_record *record = probe_record(at->probe, row->process);
    ProfileCounts *message = &at->messages[row->process - 1];
    ProfileCounts__Function *function = arena_array(at->arena, 1, sizeof *function);

    message->functions = with_room(at->arena, message->functions, message->n_functions);
    if (!function || !message->functions)
        return false;
    profile_counts__function__init(function);
    function->name = (char *)state_text(at->state, entry->name);
    function->module = entry->module - 1;
    function->frame = entry->frame;
    function->calls = row->calls;
    function->doubt =
        (uint32_t)greater(greater(row->doubt, record->doubt_of_all), inlining_doubt(entry));
    at->places[number] = (uint32_t)message->n_functions;
    message->functions[message->n_functions++] = function;
    return true;
}

static bool add_shape(const struct describing *at, uint32_t number)
{
    struct stored_sizes *row = counts_row(at->probe, COUNTS_SIZES, number);
    struct stored_calls key = {.process = row->process, .index = row->key & SHAPE_FUNCTION_MASK};
    uint32_t calls = state_find(at->state, counts_table(at->probe, COUNTS_CALLS), &key);
    ProfileCounts *message = &at->messages[row->process - 1];
    ProfileCounts__Shape *shape;

    if (!calls || message->n_shapes == LIMIT_SHAPES)
        return true;
    shape = arena_array(at->arena, 1, sizeof *shape);
    message->shapes = with_room(at->arena, message->shapes, message->n_shapes);
    if (!shape || !message->shapes)
        return false;
    profile_counts__shape__init(shape);
    shape->function = at->places[calls];
    shape->n_sizes = shape_dimensions(row->key);
    shape->sizes = row->sizes;
    shape->rounded = (row->key & SHAPE_ROUNDED) != 0;
    shape->calls = row->calls;
    message->shapes[message->n_shapes++] = shape;
    return true;
}

static bool add_missing(const struct describing *at, uint32_t number)
{
    const struct stored_wish *row = counts_row(at->probe, COUNTS_WISHES, number);
    ProfileCounts *message = &at->messages[row->process - 1];
    ProfileCounts__Missing *missing;

    if (row->doubt == DOUBT_NONE)
        return true;
    missing = arena_array(at->arena, 1, sizeof *missing);
    message->missing = with_room(at->arena, message->missing, message->n_missing);
    if (!missing || !message->missing)
        return false;
    profile_counts__missing__init(missing);
    missing->name = (char *)state_text(at->state, row->text);
    missing->doubt = row->doubt;
    message->missing[message->n_missing++] = missing;
    return true;
}

static bool add_rows(const struct describing *at, enum counts_table table,
                     bool (*add)(const struct describing *at, uint32_t number))
{
    for (uint32_t number = 1; number <= counts_row_count(at->probe, table); number++) {
        if (!add(at, number))
            return false;
    }
    return true;
}

static bool finish_message(const struct describing *at, size_t index, ProfileProcess *process)
{
    const struct counts_record *record = probe_record(at->probe, index + 1);
    ProfileCounts *message = &at->messages[index];

    if (record->state == PROFILE_COUNTS__STATE__UNCOUNTED)
        return true;
    if (record->state != PROFILE_COUNTS__STATE__WHOLE)
        profile_counts__init(message);
    message->state = record->state;
    message->wishes = record->wishes;
    message->overflowed = record->overflowed;
    return extension_add(&process->base, &message->base, at->arena) == 0;
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    struct describing at = {
        .probe = self,
        .state = self->collector->state,
        .arena = arena,
        .messages = arena_array(arena, profile->n_processes, sizeof *at.messages),
        .places = arena_array(arena, counts_row_count(self, COUNTS_CALLS) + 1UL, sizeof *at.places),
    };

    if (!at.messages || !at.places)
        return false;
    for (size_t i = 0; i < profile->n_processes; i++)
        profile_counts__init(&at.messages[i]);
    if (!add_rows(&at, COUNTS_CALLS, add_function) || !add_rows(&at, COUNTS_SIZES, add_shape)
        || !add_rows(&at, COUNTS_WISHES, add_missing))
        return false;
    for (size_t i = 0; i < profile->n_processes; i++) {
        if (!finish_message(&at, i, profile->processes[i]))
            return false;
    }
    return true;
}

const struct probe counts_probe = {
    .record_bytes = sizeof(struct counts_record),
    .tables =
        {
            [COUNTS_ENTRIES] = {sizeof(struct stored_entry), ENTRIES_MAX, entry_key},
            [COUNTS_CALLS] = {sizeof(struct stored_calls), CALLS_ROWS_MAX, calls_key},
            [COUNTS_SIZES] = {sizeof(struct stored_sizes), SIZES_ROWS_MAX, sizes_key},
            [COUNTS_WISHES] = {sizeof(struct stored_wish), WISHES_ROWS_MAX, wish_key},
        },
    .on_settle = counts_read,
    .before_snapshot = inlining_judge,
    .to_snapshot = describe,
};

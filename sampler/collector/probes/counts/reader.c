/* The area is copied with pread, which cannot fault on a hole, and nothing in it is trusted. */
#include "sampler/collector/probes/counts/reader.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sampler/collector/probes/counts/tables.h"

#define CALLS_MAX (1ULL << 53)

#define AREA_OFFSET(field) offsetof(struct counts_area, field)

struct reading {
    const struct active_probe *probe;
    struct state *state;
    struct watch *watch;
    bool failed;
    uint32_t modules[COUNTS_FILES]; /* the state's, once they are needed */
    uint64_t calls[LIMIT_COUNTED_FUNCTIONS];
    VECTOR(struct stored_sizes) shapes;
    struct listing listing;
    struct counts_row row;
};

static void read_part(struct reading *reading, void *to, size_t size, size_t offset)
{
    off_t place = (off_t)(addon_area_offset(AREA_COUNTS) + offset);

    reading->failed |= pread(reading->watch->fd, to, size, place) != (ssize_t)size;
}

static uint8_t sound_doubt(uint32_t doubt)
{
    return doubt < DOUBTS ? (uint8_t)doubt : DOUBT_CODE_CHANGED;
}

static void read_listing(struct reading *reading)
{
    struct listing *listing = &reading->listing;
    struct listing_head *head = &listing->head;

    read_part(reading, head, sizeof *head, AREA_OFFSET(listing.head));
    reading->failed |= head->wish_count > LIMIT_WISHES || head->file_count > COUNTS_FILES
                       || head->function_count > LIMIT_COUNTED_FUNCTIONS
                       || head->names_size > COUNTS_NAMES_BYTES;
    if (reading->failed)
        return;
    read_part(reading, listing->files, head->file_count * sizeof *listing->files,
              AREA_OFFSET(listing.files));
    read_part(reading, listing->functions, head->function_count * sizeof *listing->functions,
              AREA_OFFSET(listing.functions));
    read_part(reading, listing->names, head->names_size, AREA_OFFSET(listing.names));
    listing->names[COUNTS_NAMES_BYTES - 1] = '\0';
}

static const char *listed_text(const struct reading *reading, uint32_t place)
{
    return place < reading->listing.head.names_size && reading->listing.names[place]
               ? reading->listing.names + place
               : "?";
}

static void add_shapes(struct reading *reading, const struct counts_row *row)
{
    for (const struct shape *shape = row->shapes; shape < row->shapes + COUNTS_SHAPES; shape++) {
        struct stored_sizes sizes = {reading->watch->number, shape->key,
                                     .calls = lesser(shape->calls, CALLS_MAX)};

        memcpy(sizes.sizes, shape->sizes, sizeof sizes.sizes);
        if (shape->calls > 0 && shape_dimensions(shape->key) > 0)
            reading->failed |= vector_push(&reading->shapes, sizes) < 0;
    }
}

/* The sizes are read first, so that they have no call that the counts lack. */
static void add_row(struct reading *reading, size_t offset)
{
    uint32_t count = reading->listing.head.function_count;
    struct counts_row *row = &reading->row;

    read_part(reading, row, offsetof(struct counts_row, calls), offset);
    if (reading->failed || row->owner != reading->watch->info.id)
        return;
    if (row->exact_shapes > 0) {
        read_part(reading, row->shapes, sizeof row->shapes,
                  offset + offsetof(struct counts_row, shapes));
        add_shapes(reading, row);
    }
    read_part(reading, row->calls, count * sizeof *row->calls,
              offset + offsetof(struct counts_row, calls));
    for (uint32_t i = 0; i < count; i++)
        reading->calls[i] = lesser(reading->calls[i] + lesser(row->calls[i], CALLS_MAX), CALLS_MAX);
}

static uint32_t find_module(struct reading *reading, uint32_t file)
{
    struct module *module;

    if (file >= reading->listing.head.file_count)
        return 0;
    module = &reading->listing.files[file];
    module->path[sizeof module->path - 1] = '\0';
    module->build_id_size = (uint32_t)lesser(module->build_id_size, sizeof module->build_id);
    if (!reading->modules[file])
        reading->modules[file] = symbolizer_module(reading->probe->collector->symbolizer, module,
                                                   &reading->watch->loader);
    return reading->modules[file];
}

/* Returns 0 if there is no room. */
static uint32_t find_entry(struct reading *reading, const struct counted_function *function)
{
    struct symbolizer *symbolizer = reading->probe->collector->symbolizer;
    struct stored_entry entry = {.address = frame_address(function->address),
                                 .module = find_module(reading, function->file),
                                 .flags = function->flags};
    struct name name;

    if (!entry.module)
        return 0;
    symbols_tidy(symbolizer->symbols[entry.module], listed_text(reading, function->symbol), &name);
    entry.name = state_add_text(reading->state, name.text);
    if (!entry.name)
        return 0;
    if (function->doubt < DOUBT_FIRST_REFUSAL)
        entry.frame = symbolizer_function(symbolizer, (struct place){entry.module, entry.address});
    return state_find_or_add(reading->state, counts_table(reading->probe, COUNTS_ENTRIES), &entry);
}

static void keep_calls(struct reading *reading, uint32_t index)
{
    const struct counted_function *function = &reading->listing.functions[index];
    enum state_table table = counts_table(reading->probe, COUNTS_CALLS);
    struct stored_calls key = {reading->watch->number, index,
                               .doubt = sound_doubt(function->doubt)};
    struct stored_calls *row;
    uint32_t number;

    if (reading->calls[index] == 0 && !(function->flags & COUNTED_BY_NAME)
        && key.doubt < DOUBT_FIRST_REFUSAL)
        return;
    number = state_find(reading->state, table, &key);
    if (!number && (key.entry = find_entry(reading, function)))
        number = state_find_or_add(reading->state, table, &key);
    if (!number) {
        reading->failed = true;
        return;
    }
    row = state_row(reading->state, table, number);
    row->doubt = key.doubt;
    row->calls = reading->calls[index];
}

static int order_sizes(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct stored_sizes, sizes) + sizeof(uint32_t[3]));
}

/* Samples come first when room is short. The calls of a shape that has none are just not listed. */
static void keep_sizes(struct reading *reading)
{
    enum state_table table = counts_table(reading->probe, COUNTS_SIZES);
    const struct stored_sizes *shapes;

    vector_sort(&reading->shapes, order_sizes);
    shapes = reading->shapes.items;
    for (size_t i = 0; i < reading->shapes.count;) {
        struct stored_sizes sum = shapes[i++];
        uint32_t number;

        for (; i < reading->shapes.count && order_sizes(&shapes[i], &sum) == 0; i++)
            sum.calls = lesser(sum.calls + shapes[i].calls, CALLS_MAX);
        number = state_is_tight(reading->state) ? state_find(reading->state, table, &sum)
                                                : state_find_or_add(reading->state, table, &sum);
        if (number)
            ((struct stored_sizes *)state_row(reading->state, table, number))->calls = sum.calls;
    }
}

static void keep_wish(struct reading *reading, uint32_t index)
{
    const struct listing_head *head = &reading->listing.head;
    enum state_table table = counts_table(reading->probe, COUNTS_WISHES);
    struct stored_wish key = {reading->watch->number, index, .doubt = DOUBT_NONE};
    uint32_t number = state_find(reading->state, table, &key);

    if (!head->wishes[index].found) {
        key.doubt =
            head->doubt_of_missing == DOUBT_NOT_FOUND ? DOUBT_NOT_FOUND : DOUBT_NOT_SEARCHED;
        key.text = state_add_text(reading->state, listed_text(reading, head->wishes[index].text));
        number = key.text ? state_find_or_add(reading->state, table, &key) : 0;
        reading->failed |= !number;
    }
    if (number)
        ((struct stored_wish *)state_row(reading->state, table, number))->doubt = key.doubt;
}

static void read_area(struct reading *reading, struct counts_record *record)
{
    const struct listing_head *head = &reading->listing.head;

    read_listing(reading);
    for (size_t i = 0; !reading->failed && i < COUNTS_ROWS; i++)
        add_row(reading, AREA_OFFSET(rows) + i * sizeof(struct counts_row));
    for (uint32_t i = 0; !reading->failed && i < head->function_count; i++)
        keep_calls(reading, i);
    for (uint32_t i = 0; !reading->failed && i < head->wish_count; i++)
        keep_wish(reading, i);
    if (reading->failed)
        return;
    keep_sizes(reading);
    record->doubt_of_all = (uint8_t)lesser(head->doubt_of_all, DOUBT_FIRST_REFUSAL - 1);
    record->wishes = (uint8_t)head->wish_count;
    record->overflowed = head->overflowed != 0;
    record->state = PROFILE_COUNTS__STATE__WHOLE;
}

void counts_read(const struct active_probe *self, struct watch *watch)
{
    struct counts_record *record = probe_record(self, watch->number);
    uint32_t area_state = watch->header->areas[AREA_COUNTS].state;
    struct reading *reading;

    if (area_state == AREA_UNUSED || watch->plumbing)
        return;
    record->state = PROFILE_COUNTS__STATE__BROKEN;
    reading = area_state == AREA_OPEN ? calloc(1, sizeof *reading) : NULL;
    if (!reading)
        return;
    reading->probe = self;
    reading->state = self->collector->state;
    reading->watch = watch;
    read_area(reading, record);
    vector_release(&reading->shapes);
    free(reading);
}

/* The kernels and copies that mode gpu's library has recorded, with the calls that launched them.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sampler/collector/core/rings.h"
#include "sampler/collector/probes/kernels/kernels.h"
#include "sampler/collector/symbols/names.h"
#include "sampler/kernels_area.h"

#define ROWS_MAX 200000

/* The program may have scribbled on its figures, and readers must accept the profile. */
#define COUNT_MAX (1ULL << 53)

struct kernels_memory {
    uint32_t seen; /* the end of the records that have their rows */
};

/* Records are copied before they are read, so that they hold still. */
struct reading {
    const struct active_probe *self;
    struct watch *watch;
    uint32_t offset;
    const struct kernels_record *record;
};

static uint64_t row_key(const void *row)
{
    const struct stored_gpu_record *record = row;

    return key_pair(record->process, record->offset);
}

static struct stored_gpu_record *find_row(const struct reading *at, uint32_t offset, uint32_t type)
{
    struct state *state = at->self->collector->state;
    struct stored_gpu_record key = {.process = at->watch->number, .offset = offset};
    uint32_t number = state_find(state, at->self->table, &key);
    struct stored_gpu_record *row = number ? state_row(state, at->self->table, number) : NULL;

    return row && row->type == type ? row : NULL;
}

static struct stored_gpu_record *add_row(const struct reading *at, struct stored_gpu_record row)
{
    struct state *state = at->self->collector->state;
    uint32_t number;

    row.process = at->watch->number;
    row.offset = at->offset;
    row.type = at->record->type;
    number = state_find_or_add(state, at->self->table, &row);
    return number ? state_row(state, at->self->table, number) : NULL;
}

static struct stored_gpu_record *add_operation(const struct reading *at)
{
    const struct operation_record *record = (const struct operation_record *)at->record;
    size_t room = at->record->size - offsetof(struct operation_record, symbol);
    struct stored_gpu_record row = {.kind = record->kind};
    struct name name;

    if (record->kind >= OPERATION_KINDS || strnlen(record->symbol, room) == room)
        return NULL;
    name_tidy(&name, record->symbol, (struct name_origin){0});
    row.name = state_add_text(at->self->collector->state, name.text);
    return row.name ? add_row(at, row) : NULL;
}

/* Returns how many runs found no room. */
static uint64_t read_operation(const struct reading *at)
{
    const struct operation_record *record = (const struct operation_record *)at->record;
    struct stored_gpu_record *row = find_row(at, at->offset, RECORD_OPERATION) ?: add_operation(at);

    if (!row)
        return lesser(record->count, COUNT_MAX);
    row->count = lesser(record->count, COUNT_MAX);
    row->bytes = lesser(record->bytes, COUNT_MAX * KIB);
    row->ns = lesser(record->ns, LIMIT_GPU_US * NS_PER_US);
    return 0;
}

static void read_stack(const struct reading *at)
{
    const struct stack_record *record = (const struct stack_record *)at->record;
    struct collector *collector = at->self->collector;
    struct frame frames[LIMIT_STACK_DEPTH + 1];
    uint32_t call = 0;

    if (find_row(at, at->offset, RECORD_STACK) || record->depth > LIMIT_STACK_DEPTH + 1
        || sizeof *record + record->depth * sizeof *record->frames > at->record->size)
        return;
    for (size_t i = 0; i < record->depth; i++)
        frames[i] = ring_read_frame(collector, at->watch, record->frames[record->depth - 1 - i]);
    if (frames_follow(collector, at->watch, frames, record->depth, &call))
        add_row(at, (struct stored_gpu_record){.call = call});
}

static void read_site(const struct reading *at)
{
    const struct site_record *record = (const struct site_record *)at->record;
    const struct stored_gpu_record *stack = find_row(at, record->stack, RECORD_STACK);
    struct stored_gpu_record *row = find_row(at, at->offset, RECORD_LAUNCH_SITE);

    if (!row)
        row = add_row(at, (struct stored_gpu_record){.operation = record->operation,
                                                     .call = stack ? stack->call : 0});
    if (row)
        row->ns = lesser(record->ns, LIMIT_GPU_US * NS_PER_US);
}

static uint64_t read_record(const struct reading *at)
{
    uint32_t size = at->record->size;

    if (at->record->type == RECORD_OPERATION && size >= sizeof(struct operation_record))
        return read_operation(at);
    if (at->record->type == RECORD_STACK && size >= sizeof(struct stack_record))
        read_stack(at);
    if (at->record->type == RECORD_LAUNCH_SITE && size >= sizeof(struct site_record))
        read_site(at);
    return 0;
}

/* Returns how many runs found no room. */
static uint64_t read_records(const struct active_probe *self, struct watch *watch, uint32_t from,
                             uint32_t end)
{
    struct reading at = {self, watch, from, NULL};
    char *copy = from < end ? malloc(end - from) : NULL;
    uint64_t dropped = 0;

    if (copy
        && pread(watch->fd, copy, end - from, (off_t)(addon_area_offset(AREA_KERNELS) + from))
               != end - from)
        end = from;
    while (copy && at.offset + sizeof *at.record <= end) {
        at.record = (const struct kernels_record *)(copy + at.offset - from);
        if (at.record->size == 0 || at.record->size % sizeof(uint64_t) != 0
            || at.record->size > end - at.offset)
            break;
        dropped = lesser(dropped + read_record(&at), COUNT_MAX);
        at.offset += at.record->size;
    }
    free(copy);
    return dropped;
}

static bool read_figures(const struct watch *watch, struct kernels_area *area)
{
    return watch->header->areas[AREA_KERNELS].state == AREA_OPEN
           && pread(watch->fd, area, sizeof *area, (off_t)addon_area_offset(AREA_KERNELS))
                  == sizeof *area
           && area->used <= KERNELS_AREA_BYTES && area->state < TRACING_STATES;
}

/* A stack is named best while its process lives. */
static void read_new_records(const struct active_probe *self, struct watch *watch)
{
    struct kernels_memory *memory = probe_memory(self, watch);
    struct kernels_area area;

    if (!read_figures(watch, &area))
        return;
    read_records(self, watch, memory->seen ?: sizeof area, area.used);
    memory->seen = area.used & -(uint32_t)sizeof(uint64_t);
}

static void read_all(const struct active_probe *self, struct watch *watch)
{
    struct kernels_figures *figures = probe_record(self, watch->number);
    struct kernels_area area;

    if (!read_figures(watch, &area))
        return;
    figures->state = area.state;
    figures->code = area.code;
    figures->dropped =
        lesser(area.dropped, COUNT_MAX) + read_records(self, watch, sizeof area, area.used);
    figures->unreported = lesser(excess(area.launches, area.kernel_records), COUNT_MAX);
}

const struct probe kernels_probe = {
    .process_bytes = sizeof(struct kernels_memory),
    .record_bytes = sizeof(struct kernels_figures),
    .tables = {{sizeof(struct stored_gpu_record), ROWS_MAX, row_key}},
    .on_poll = read_new_records,
    .on_settle = read_all,
    .to_snapshot = kernels_describe,
};

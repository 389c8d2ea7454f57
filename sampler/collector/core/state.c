#include "sampler/collector/core/state.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/hash.h"
#include "common/base/limits.h"
#include "common/inject/process_info.h"

#define PIECE_BYTES (64 * KIB)
#define INDEX_BYTES_PER_ROW 24

struct state_header {
    uint64_t magic; /* cleared when rows begin to live outside the file */
    _Atomic uint32_t counts[TABLES_MAX];
    struct totals totals;
};

static uint64_t module_key(const void *row)
{
    const struct stored_module *module = row;

    return module->key;
}

static uint64_t function_key(const void *row)
{
    const struct stored_function *function = row;

    return (uint64_t)function->restored << 63 ^ (uint64_t)function->module << 48 ^ function->offset;
}

static uint64_t call_key(const void *row)
{
    const struct stored_call *call = row;

    return key_pair(call->parent, call->function);
}

static uint64_t time_key(const void *row)
{
    const struct stored_time *time = row;

    return key_pair(time->thread, time->call);
}

static uint64_t thread_key(const void *row)
{
    const struct stored_thread *thread = row;

    return key_pair(thread->process, thread->slot);
}

static uint64_t process_key(const void *row)
{
    const struct stored_process *process = row;

    return process->id;
}

static const struct table_shape core_shapes[CORE_TABLES] = {
    [TABLE_TEXT] = {1, 24 * MIB, NULL},
    [TABLE_MODULES] = {sizeof(struct stored_module), LIMIT_MODULES, module_key},
    [TABLE_FUNCTIONS] = {sizeof(struct stored_function), LIMIT_FUNCTIONS, function_key},
    [TABLE_CALLS] = {sizeof(struct stored_call), LIMIT_CALLS / 4, call_key},
    [TABLE_TIMES] = {sizeof(struct stored_time), 2000000, time_key},
    [TABLE_THREADS] = {sizeof(struct stored_thread), 200000, thread_key},
    [TABLE_PROCESSES] = {sizeof(struct stored_process), LIMIT_PROCESSES, process_key},
};

static size_t whole_pieces(size_t bytes)
{
    return (bytes + PIECE_BYTES - 1) / PIECE_BYTES * PIECE_BYTES;
}

static size_t table_bytes(const struct mapped_table *table)
{
    return whole_pieces(table->stride * (table->shape.rows_max + 1));
}

uint32_t state_count(const struct state *state, enum state_table table)
{
    return state->header->counts[table];
}

static size_t bytes_used(const struct state *state)
{
    size_t bytes = 0;

    for (size_t i = 0; i < state->table_count; i++)
        bytes += state->tables[i].reserved + state->tables[i].index.count * INDEX_BYTES_PER_ROW;
    return bytes;
}

bool state_is_tight(const struct state *state)
{
    return bytes_used(state) > state->budget / 4 * 3
           || state_count(state, TABLE_CALLS) > core_shapes[TABLE_CALLS].rows_max / 4 * 3
           || state_count(state, TABLE_TIMES) > core_shapes[TABLE_TIMES].rows_max / 4 * 3;
}

/* When the tmpfs is full, plain memory serves: the profile is then whole unless we are killed. */
static bool reserve_piece(struct state *state, char *piece)
{
    off_t offset = piece - (char *)state->header;

    if (state->fd >= 0 && posix_fallocate(state->fd, offset, PIECE_BYTES) == 0)
        return true;
    state->header->magic = 0;
    return mmap(piece, PIECE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                -1, 0)
           != MAP_FAILED;
}

uint32_t state_append(struct state *state, enum state_table table, const void *rows, size_t count)
{
    struct mapped_table *mapped = &state->tables[table];
    size_t first = state_count(state, table) + 1UL;
    size_t given_bytes = count * mapped->shape.row_bytes;
    char *place = state_row(state, table, first);

    if (first + count - 1 > mapped->shape.rows_max || bytes_used(state) > state->budget)
        return 0;
    while (mapped->reserved < (first + count) * mapped->stride) {
        if (!reserve_piece(state, mapped->rows + mapped->reserved))
            return 0;
        mapped->reserved += PIECE_BYTES;
    }
    memcpy(place, rows, given_bytes);
    /* A process's records start from zero, whatever an earlier collector left there. */
    memset(place + given_bytes, 0, count * mapped->stride - given_bytes);
    state->header->counts[table] = (uint32_t)(first + count - 1);
    return (uint32_t)first;
}

uint32_t state_find(const struct state *state, enum state_table table, const void *row)
{
    return map_get(&state->tables[table].index, state->tables[table].shape.key(row));
}

uint32_t state_find_or_add(struct state *state, enum state_table table, const void *row)
{
    struct mapped_table *mapped = &state->tables[table];
    uint64_t key = mapped->shape.key(row);
    uint32_t number = map_get(&mapped->index, key);

    if (number)
        return number;
    number = state_append(state, table, row, 1);
    if (number)
        map_put(&mapped->index, key, number);
    return number;
}

void state_rename_process(struct state *state, uint32_t process, uint64_t id)
{
    state_process(state, process)->id = id;
    map_put(&state->tables[TABLE_PROCESSES].index, id, process);
}

bool state_charge(struct state *state, uint32_t thread, uint32_t call, enum metric metric,
                  uint64_t amount)
{
    struct stored_time row = {.thread = thread, .call = call};
    uint32_t number = state_find_or_add(state, TABLE_TIMES, &row);

    if (number)
        state->times[number].values[metric] += amount;
    return number != 0;
}

const char *state_text(const struct state *state, uint32_t text)
{
    return text ? state->texts + text : "";
}

uint32_t state_add_text(struct state *state, const char *text)
{
    char cut[LIMIT_TEXT_BYTES + 1] = "";
    size_t length = strnlen(text, LIMIT_TEXT_BYTES);
    uint64_t key = hash_bytes(0, text, length);
    uint32_t number = map_get(&state->tables[TABLE_TEXT].index, key);

    memcpy(cut, text, length);
    if (length == 0 || (number && strcmp(state_text(state, number), cut) == 0))
        return number;
    number = state_append(state, TABLE_TEXT, cut, length + 1);
    if (number)
        map_put(&state->tables[TABLE_TEXT].index, key, number);
    return number;
}

/* A collector of another build, with other tables, must not take up the file. */
static uint64_t layout_magic(const struct state *state)
{
    uint64_t magic = PROCESS_INFO_MAGIC;

    for (size_t i = 0; i < state->table_count; i++) {
        magic = hash_number(magic, state->tables[i].stride);
        magic = hash_number(magic, state->tables[i].shape.rows_max);
    }
    return magic | 1;
}

static bool counts_fit(const struct state *state)
{
    for (enum state_table table = 0; table < state->table_count; table++) {
        if (state_count(state, table) > state->tables[table].shape.rows_max)
            return false;
    }
    return true;
}

static void take_up(struct state *state)
{
    for (enum state_table table = 0; table < state->table_count; table++) {
        struct mapped_table *mapped = &state->tables[table];
        uint32_t count = state_count(state, table);

        mapped->reserved = count ? whole_pieces((count + 1UL) * mapped->stride) : 0;
        for (uint32_t number = 1; mapped->shape.key && number <= count; number++)
            map_put(&mapped->index, mapped->shape.key(state_row(state, table, number)), number);
    }
    state->totals->restarts++;
}

void state_begin_afresh(struct state *state)
{
    /* What an earlier collector knew is gone; say at least how much. */
    uint64_t lost = state_count(state, TABLE_PROCESSES);

    for (size_t i = 0; i < state->table_count; i++)
        map_release(&state->tables[i].index);
    memset(state->header, 0, sizeof *state->header);
    state->totals->processes_lost = lost <= LIMIT_PROCESSES ? lost : 1;
    state->totals->greatest_slowdown = 1;
    state->totals->epoch_offset_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
    state->header->magic = layout_magic(state);
}

static void *map_state_file(struct state *state, int fd)
{
    size_t size = state->file_bytes;

    state->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (state->fd >= 0 && size <= process_file_size_limit()
        && ftruncate(state->fd, (off_t)size) == 0
        && posix_fallocate(state->fd, 0, PIECE_BYTES) == 0)
        return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, state->fd, 0);
    close_if_open(state->fd);
    state->fd = -1;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

static void shape_tables(struct state *state, const struct state_layout *layout)
{
    state->table_count = CORE_TABLES + layout->table_count;
    state->file_bytes = PIECE_BYTES;
    for (size_t i = 0; i < state->table_count; i++) {
        struct mapped_table *table = &state->tables[i];

        table->shape = i < CORE_TABLES ? core_shapes[i] : layout->tables[i - CORE_TABLES];
        table->stride = table->shape.row_bytes + (i == TABLE_PROCESSES ? layout->record_bytes : 0);
        state->file_bytes += table_bytes(table);
    }
}

/* The header has the first piece. */
static void place_tables(struct state *state)
{
    char *place = (char *)state->header + PIECE_BYTES;

    for (size_t i = 0; i < state->table_count; i++) {
        state->tables[i].rows = place;
        place += table_bytes(&state->tables[i]);
    }
    state->totals = &state->header->totals;
    state->texts = state_row(state, TABLE_TEXT, 0);
    state->modules = state_row(state, TABLE_MODULES, 0);
    state->functions = state_row(state, TABLE_FUNCTIONS, 0);
    state->calls = state_row(state, TABLE_CALLS, 0);
    state->times = state_row(state, TABLE_TIMES, 0);
    state->threads = state_row(state, TABLE_THREADS, 0);
}

struct state *state_open(int fd, size_t budget, const struct state_layout *layout)
{
    struct state *state = calloc(1, sizeof *state);

    if (!state)
        return NULL;
    state->budget = budget;
    shape_tables(state, layout);
    state->header = map_state_file(state, fd);
    if (state->header == MAP_FAILED) {
        state_close(state);
        return NULL;
    }
    place_tables(state);
    if (state->header->magic == layout_magic(state) && counts_fit(state))
        take_up(state);
    else
        state_begin_afresh(state);
    return state;
}

void state_close(struct state *state)
{
    if (!state)
        return;
    for (size_t i = 0; i < state->table_count; i++)
        map_release(&state->tables[i].index);
    if (state->header != MAP_FAILED)
        munmap(state->header, state->file_bytes);
    close_if_open(state->fd);
    free(state);
}

#include "sampler/collector/core/state.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/buffer.h"
#include "common/base/clock.h"
#include "common/base/hash.h"
#include "common/base/limits.h"
#include "common/inject/process_info.h"

#define PIECE_BYTES (64 * KIB)
#define INDEX_BYTES_PER_ROW 24

struct state_header {
    uint64_t magic; /* cleared when rows begin to live outside the file */
    _Atomic uint32_t counts[TABLES];
    struct totals totals;
};

/* The rows' limits also keep a profile within what readers accept. */
static const struct {
    size_t row_bytes;
    size_t rows_max;
} shapes[TABLES] = {
    [TABLE_TEXT] = {1, 24 * MIB},
    [TABLE_MODULES] = {sizeof(struct module_row), LIMIT_MODULES},
    [TABLE_FUNCTIONS] = {sizeof(struct function_row), LIMIT_FUNCTIONS},
    [TABLE_CALLS] = {sizeof(struct call_row), LIMIT_CALLS / 4},
    [TABLE_TIMES] = {sizeof(struct time_row), 2000000},
    [TABLE_THREADS] = {sizeof(struct thread_row), 200000},
    [TABLE_PROCESSES] = {sizeof(struct process_row), LIMIT_PROCESSES},
    [TABLE_ADDRESSES] = {sizeof(struct address_row), 60000},
    [TABLE_TIMELINES] = {sizeof(struct timeline_row), 1536},
    [TABLE_REGIONS] = {sizeof(struct named_region_row), 100000},
    [TABLE_TRAFFIC] = {1, 32 * MIB},
};

static size_t whole_pieces(size_t bytes)
{
    return (bytes + PIECE_BYTES - 1) / PIECE_BYTES * PIECE_BYTES;
}

static size_t table_offset(enum table table)
{
    size_t offset = PIECE_BYTES;

    for (enum table before = 0; before < table; before++)
        offset += whole_pieces(shapes[before].row_bytes * (shapes[before].rows_max + 1));
    return offset;
}

static void *row_at(const struct state *state, enum table table, size_t number)
{
    return (char *)state->header + table_offset(table) + number * shapes[table].row_bytes;
}

uint32_t state_count(const struct state *state, enum table table)
{
    return state->header->counts[table];
}

static uint64_t pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static uint64_t key_of(enum table table, const void *row)
{
    const struct function_row *function = row;
    const struct call_row *call = row;
    const struct time_row *time = row;
    const struct thread_row *thread = row;
    const struct address_row *sampled = row;
    const struct named_region_row *region = row;

    switch (table) {
    case TABLE_MODULES:
        return ((const struct module_row *)row)->key;
    case TABLE_FUNCTIONS:
        return (uint64_t)function->module << 48 ^ function->offset;
    case TABLE_CALLS:
        return pair(call->parent, call->function);
    case TABLE_TIMES:
        return pair(time->thread, time->call);
    case TABLE_THREADS:
        return pair(thread->process, thread->slot);
    case TABLE_ADDRESSES:
        return hash_bytes(0, sampled, offsetof(struct address_row, cpu_ns));
    case TABLE_REGIONS:
        return pair(region->process, region->index);
    case TABLE_TIMELINES:
        return ((const struct timeline_row *)row)->process;
    default:
        return ((const struct process_row *)row)->id;
    }
}

static size_t bytes_used(const struct state *state)
{
    size_t bytes = 0;

    for (enum table table = 0; table < TABLES; table++)
        bytes += state->reserved[table] + state->index[table].count * INDEX_BYTES_PER_ROW;
    return bytes;
}

bool state_is_tight(const struct state *state)
{
    return bytes_used(state) > state->budget / 4 * 3
           || state_count(state, TABLE_CALLS) > shapes[TABLE_CALLS].rows_max / 4 * 3
           || state_count(state, TABLE_TIMES) > shapes[TABLE_TIMES].rows_max / 4 * 3;
}

/* When the tmpfs is full, plain memory serves: the profile is then whole unless we are killed. */
static bool reserve_piece(struct state *state, size_t offset)
{
    if (state->fd >= 0 && posix_fallocate(state->fd, (off_t)offset, PIECE_BYTES) == 0)
        return true;
    state->header->magic = 0;
    return mmap((char *)state->header + offset, PIECE_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0)
           != MAP_FAILED;
}

static uint32_t append(struct state *state, enum table table, const void *rows, size_t count)
{
    size_t first = state_count(state, table) + 1UL;

    if (first + count - 1 > shapes[table].rows_max || bytes_used(state) > state->budget)
        return 0;
    while (state->reserved[table] < (first + count) * shapes[table].row_bytes) {
        if (!reserve_piece(state, table_offset(table) + state->reserved[table]))
            return 0;
        state->reserved[table] += PIECE_BYTES;
    }
    memcpy(row_at(state, table, first), rows, count * shapes[table].row_bytes);
    state->header->counts[table] = (uint32_t)(first + count - 1);
    return (uint32_t)first;
}

uint32_t state_find(const struct state *state, enum table table, const void *row)
{
    return map_get(&state->index[table], key_of(table, row));
}

uint32_t state_find_or_add(struct state *state, enum table table, const void *row)
{
    uint32_t number = state_find(state, table, row);

    if (!number && (number = append(state, table, row, 1)))
        map_put(&state->index[table], key_of(table, row), number);
    return number;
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
    uint32_t number = map_get(&state->index[TABLE_TEXT], key);

    memcpy(cut, text, length);
    if (length == 0 || (number && strcmp(state_text(state, number), cut) == 0))
        return number;
    number = append(state, TABLE_TEXT, cut, length + 1);
    if (number)
        map_put(&state->index[TABLE_TEXT], key, number);
    return number;
}

uint32_t state_add_traffic(struct state *state, const void *packed, size_t size)
{
    return append(state, TABLE_TRAFFIC, packed, size);
}

static void take_up(struct state *state)
{
    for (enum table table = 0; table < TABLES; table++) {
        uint32_t count = state_count(state, table);

        state->reserved[table] = count ? whole_pieces((count + 1UL) * shapes[table].row_bytes) : 0;
        for (uint32_t number = 1; shapes[table].row_bytes > 1 && number <= count; number++)
            map_put(&state->index[table], key_of(table, row_at(state, table, number)), number);
    }
    state->totals->restarts++;
}

static void begin_afresh(struct state *state)
{
    /* What an earlier collector knew is gone; say at least how much. */
    uint64_t lost = state_count(state, TABLE_PROCESSES);

    memset(state->header, 0, sizeof *state->header);
    state->totals->processes_lost = lost;
    state->totals->greatest_slowdown = 1;
    state->totals->epoch_offset_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
    state->header->magic = PROCESS_INFO_MAGIC;
}

static void *map_state_file(struct state *state, int folder_fd)
{
    size_t size = table_offset(TABLES);

    state->fd = openat(folder_fd, STATE_FILE_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (state->fd >= 0 && size <= process_file_size_limit()
        && ftruncate(state->fd, (off_t)size) == 0
        && posix_fallocate(state->fd, 0, PIECE_BYTES) == 0)
        return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, state->fd, 0);
    close_if_open(state->fd);
    state->fd = -1;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

struct state *state_open(int folder_fd, size_t budget)
{
    struct state *state = calloc(1, sizeof *state);

    if (!state)
        return NULL;
    state->budget = budget;
    state->header = map_state_file(state, folder_fd);
    if (state->header == MAP_FAILED) {
        state_close(state);
        return NULL;
    }
    state->totals = &state->header->totals;
    state->texts = row_at(state, TABLE_TEXT, 0);
    state->modules = row_at(state, TABLE_MODULES, 0);
    state->functions = row_at(state, TABLE_FUNCTIONS, 0);
    state->calls = row_at(state, TABLE_CALLS, 0);
    state->times = row_at(state, TABLE_TIMES, 0);
    state->threads = row_at(state, TABLE_THREADS, 0);
    state->processes = row_at(state, TABLE_PROCESSES, 0);
    state->addresses = row_at(state, TABLE_ADDRESSES, 0);
    state->timelines = row_at(state, TABLE_TIMELINES, 0);
    state->regions = row_at(state, TABLE_REGIONS, 0);
    state->traffic = row_at(state, TABLE_TRAFFIC, 0);
    if (state->header->magic == PROCESS_INFO_MAGIC)
        take_up(state);
    else
        begin_afresh(state);
    return state;
}

void state_close(struct state *state)
{
    if (!state)
        return;
    for (enum table table = 0; table < TABLES; table++)
        map_release(&state->index[table]);
    if (state->header != MAP_FAILED)
        munmap(state->header, table_offset(TABLES));
    close_if_open(state->fd);
    free(state);
}

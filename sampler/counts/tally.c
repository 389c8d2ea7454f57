#include "sampler/counts/tally.h"

#include "sampler/counts/sharing.h"
#include "sampler/preload/kernel.h"

#define EXACT_SHAPES 256 /* in a row; later ones are rounded */
#define SHAPE_PROBES 16

/* A seccomp filter may kill the process for any system call of ours. */
static bool is_confined(void)
{
    return *siteprof_sampler_services.confined;
}

bool tally_set_aside(bool is_aside)
{
    bool was_aside = seat.is_aside;

    seat.is_aside = is_aside;
    seat.owner = NO_OWNER;
    return was_aside;
}

void tally_call_locked(void (*function)(void))
{
    uint64_t mask = kernel_change_mask(SIG_BLOCK, ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS)));
    bool was_aside = tally_set_aside(true);

    while (atomic_exchange(&tally.is_locked, true))
        RAW_SYSCALL(SYS_sched_yield);
    gates_call_saving_vectors(function);
    tally.is_locked = false;
    tally_set_aside(was_aside);
    kernel_set_mask(mask);
}

/* No two living threads have their seats at one address, and glibc uses the addresses again. So a
 * row passes on without our hearing of a thread's end, after which it may still make calls. */
static struct counts_row *find_row(uint64_t owner)
{
    uint32_t index = tally.rows;
    struct counts_row *row;

    for (uint32_t i = 1; i <= index; i++) {
        if (tally.tenants[i] == &seat)
            return &tally.area->rows[i];
    }
    do {
        if (index + 1 == COUNTS_ROWS || is_confined())
            return NULL;
    } while (!atomic_compare_exchange_weak(&tally.rows, &index, index + 1));
    row = &tally.area->rows[index + 1];
    if (!rows_reserve_row(row))
        return NULL;
    row->owner = owner;
    tally.tenants[index + 1] = &seat;
    return row;
}

/* The program has unmapped the area, or put its own memory there. */
static void give_up(void)
{
    tally.owner = 0;
    tally.is_over = true;
    if (!is_confined())
        tally_call_locked(sharing_give_up);
}

/* Returns the segment's id, or 0 if calls are not counted. */
static uint64_t open_tally(void)
{
    uint64_t owner;

    if (!tally.owner && !tally.is_over && !is_confined())
        tally_call_locked(sharing_open);
    owner = tally.owner;
    if (owner && tally.area->owner != owner) {
        give_up();
        return 0;
    }
    return owner;
}

/* Returns the thread's own row, or NULL. */
__attribute__((noinline)) static struct counts_row *count_without_seat(uint16_t index)
{
    uint64_t owner = seat.is_aside ? 0 : open_tally();
    struct counts_row *own = owner && seat.rowless_in != owner ? find_row(owner) : NULL;
    struct counts_row *row = own ?: &tally.area->rows[COUNTS_COMMON_ROW];

    if (!owner)
        return NULL;
    if (row->owner != owner) {
        give_up();
        return NULL;
    }
    __atomic_add_fetch(&row->calls[index], 1, __ATOMIC_RELAXED);
    if (!own) {
        seat.rowless_in = owner;
        return NULL;
    }
    seat.row = own;
    atomic_signal_fence(memory_order_release);
    seat.owner = owner;
    return own;
}

static inline void increment(uint64_t *counter)
{
    __asm__("incq %0" : "+m"(*counter));
}

static inline struct counts_row *count(uint16_t index)
{
    uint64_t owner = atomic_load_explicit(&tally.owner, memory_order_relaxed);

    if (seat.owner != owner || seat.row->owner != owner)
        return count_without_seat(index);
    increment(&seat.row->calls[index]);
    return seat.row;
}

void tally_count(const struct gate_frame *frame)
{
    count(frame->stub->word.index);
}

/* Of an integer of 64 bits it reads the lower half, which comes first. */
static uint32_t size_argument(const struct gate_frame *frame, unsigned dimension)
{
    struct size_arguments sizes = frame->stub->word.sizes;
    unsigned number = sizes.first + dimension;
    uintptr_t argument = number < 6 ? frame->arguments[number] : frame->seventh_argument;
    int32_t size = sizes.by_value ? (int32_t)argument : *(const int32_t *)argument;

    return size > 0 ? (uint32_t)size : 0;
}

/* The gates work it out in the same way. */
static uint32_t first_place_of(const struct shape *shape)
{
    uint32_t mixed = (shape->key & SHAPE_FUNCTION_MASK) * SHAPE_MIXER;

    for (unsigned i = 0; i < shape_dimensions(shape->key); i++)
        mixed = (mixed + shape->sizes[i]) * SHAPE_MIXER;
    return mixed >> SHAPE_PLACE_SHIFT;
}

static bool is_same_shape(const struct shape *one, const struct shape *other)
{
    return one->key == other->key && one->sizes[0] == other->sizes[0]
           && one->sizes[1] == other->sizes[1] && one->sizes[2] == other->sizes[2];
}

/* NULL if it is not there and may not be added, or finds no place. */
static struct shape *find_shape(struct counts_row *row, const struct shape *wanted, bool may_add)
{
    uint32_t place = first_place_of(wanted);

    for (unsigned i = 0; i < SHAPE_PROBES; i++) {
        struct shape *shape = &row->shapes[(place + i) % COUNTS_SHAPES];

        if (is_same_shape(shape, wanted))
            return shape;
        if (shape->key != 0)
            continue;
        if (!may_add)
            return NULL;
        *shape = *wanted;
        row->exact_shapes += !(wanted->key & SHAPE_ROUNDED);
        return shape;
    }
    return NULL;
}

static void round_down(struct shape *shape)
{
    shape->key |= SHAPE_ROUNDED;
    for (unsigned i = 0; i < SHAPE_DIMENSIONS; i++) {
        if (shape->sizes[i] > 0)
            shape->sizes[i] = 1U << (31 - __builtin_clz(shape->sizes[i]));
    }
}

void tally_count_sizes(const struct gate_frame *frame)
{
    struct stub_word word = frame->stub->word;
    struct counts_row *row = count(word.index);
    struct shape wanted = {.key =
                               word.index | (uint32_t)word.sizes.count << SHAPE_DIMENSIONS_SHIFT};
    struct shape *shape;

    if (!row)
        return;
    for (unsigned i = 0; i < word.sizes.count; i++)
        wanted.sizes[i] = size_argument(frame, i);
    shape = find_shape(row, &wanted, row->exact_shapes < EXACT_SHAPES);
    if (!shape) {
        round_down(&wanted);
        shape = find_shape(row, &wanted, true);
    }
    if (shape)
        increment(&shape->calls);
}

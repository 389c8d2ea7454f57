#include "sampler/preload/annotate.h"

#include <errno.h>

#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/writer.h"

/* A fork's child inherits this, but not the segment that also tells it. */
static _Atomic bool stopped_here;

typedef int clock_reader(clockid_t clock, struct timespec *now);

static int ask_kernel(clockid_t clock, struct timespec *now)
{
    return (int)RAW_SYSCALL(SYS_clock_gettime, clock, now);
}

/* libc's needs no system call, which would be most of a region's cost. But another preloaded
 * library may fake it, and the collector reads the true clock. */
static clock_reader *choose_clock(void)
{
    int saved_errno = errno;
    clock_reader *reader = (clock_reader *)rival_or_libc("clock_gettime");
    uint64_t before_ns = kernel_clock(CLOCK_MONOTONIC);
    struct timespec now = {0, 0};
    bool agrees = reader && reader(CLOCK_MONOTONIC, &now) == 0 && before_ns <= timespec_ns(now)
                  && timespec_ns(now) <= kernel_clock(CLOCK_MONOTONIC);

    errno = saved_errno;
    return agrees ? reader : ask_kernel;
}

static uint64_t monotonic_us(void)
{
    static clock_reader *_Atomic reader;
    struct timespec now = {0, 0};

    if (!reader)
        reader = choose_clock();
    reader(CLOCK_MONOTONIC, &now);
    return timespec_ns(now) / NS_PER_US;
}

void annotate_set_stopped(struct segment_header *header, bool stopped)
{
    uint64_t word = header->stopped;

    stopped_here = stopped;
    while ((stopwatch_running(word) != 0) != stopped) {
        uint64_t step = stopwatch_step(monotonic_us());

        if (atomic_compare_exchange_weak(&header->stopped, &word,
                                         stopped ? word + step : word - step))
            break;
    }
}

void annotate_continue_after_fork(struct segment_header *header)
{
    if (stopped_here)
        header->stopped = stopwatch_step(process.info.start_ns / NS_PER_US);
}

/* Never 0, which marks a free place. */
static uint64_t key_of(const char *name, size_t length)
{
    uint64_t key = length;

    for (size_t i = 0; i < length; i++) {
        key = (key + (uint8_t)name[i]) * 0x9e3779b97f4a7c15ULL;
        key ^= key >> 32;
    }
    return key | 1ULL << 63;
}

static void name_region(struct named_region *region, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        ((volatile char *)region->name)[i] = name[i];
    region->name_length = (uint32_t)length;
}

static bool open_area(struct segment_header *header)
{
    for (uint32_t i = 0; i < LIMIT_REGIONS; i += SEGMENT_PAGE / sizeof(struct named_region)) {
        if (!writer_reserve(&named_region_at(header, i)->scratch))
            return false;
    }
    named_regions_entry(header)->state = AREA_OPEN;
    return true;
}

/* Returns NULL if there is no room. */
static struct named_region *find_region(struct segment_header *header, uint64_t key,
                                        const char *name, size_t length)
{
    if (named_regions_entry(header)->state == AREA_UNUSED && !open_area(header))
        return NULL;
    for (uint32_t i = 0; i < LIMIT_REGIONS; i++) {
        struct named_region *region = named_region_at(header, (key + i) % LIMIT_REGIONS);
        uint64_t present = region->key;

        if (present == 0 && atomic_compare_exchange_strong(&region->key, &present, key)) {
            name_region(region, name, length);
            return region;
        }
        if (present == key)
            return region;
    }
    return NULL;
}

/* Returns the place of the innermost open region with that key, plus one; or 0. */
static uint32_t find_open(const struct region_stack *stack, uint64_t key)
{
    uint32_t depth = stack->depth;

    while (depth > 0 && stack->open[depth - 1].key != key)
        depth--;
    return depth;
}

static bool is_timed_already(const struct region_stack *stack, const struct named_region *region)
{
    for (uint32_t i = 0; i < stack->depth; i++) {
        if (stack->open[i].region == region)
            return true;
    }
    return false;
}

/* Self time goes to the innermost region that is timed. */
static void add_to_self(const struct region_stack *stack, uint64_t step)
{
    uint32_t depth = stack->main_thread ? stack->depth : 0;

    while (depth > 0 && !stack->open[depth - 1].region)
        depth--;
    if (depth > 0)
        stack->open[depth - 1].region->self += step;
}

static void add_to_total(const struct region_stack *stack, const struct open_region *open,
                         uint64_t step)
{
    if (open->region && open->outermost)
        *(stack->main_thread ? &open->region->total : &open->region->other_threads) += step;
}

static uint64_t present_step(const struct segment_header *header)
{
    return stopwatch_step(named_regions_clock_us(header, monotonic_us()));
}

void annotate_begin(struct segment_header *header, struct region_stack *stack, const char *name,
                    size_t length)
{
    struct open_region open = {.key = key_of(name, length)};
    uint64_t step;

    if (stack->depth == REGION_DEPTH_MAX) {
        stack->too_deep++;
        named_regions_entry(header)->words[REGION_CALLS_DROPPED]++;
        return;
    }
    open.region = length > 0 ? find_region(header, open.key, name, length) : NULL;
    open.outermost = !is_timed_already(stack, open.region);
    if (!open.region)
        named_regions_entry(header)->words[REGION_CALLS_DROPPED]++;
    else if (!segment_is_stopped(header))
        ++*(stack->main_thread ? &open.region->calls : &open.region->other_threads_calls);
    step = present_step(header);
    add_to_self(stack, -step);
    stack->open[stack->depth++] = open;
    add_to_self(stack, step);
    add_to_total(stack, &open, step);
}

static void end_regions_above(struct segment_header *header, struct region_stack *stack,
                              uint32_t depth)
{
    uint64_t step = present_step(header);

    add_to_self(stack, -step);
    while (stack->depth > depth)
        add_to_total(stack, &stack->open[--stack->depth], -step);
    add_to_self(stack, step);
}

void annotate_end(struct segment_header *header, struct region_stack *stack, const char *name,
                  size_t length)
{
    uint32_t depth = find_open(stack, key_of(name, length));

    if (stack->too_deep > 0) {
        stack->too_deep--;
    } else if (depth == 0) {
        named_regions_entry(header)->words[REGION_CALLS_UNMATCHED]++;
    } else {
        if (depth < stack->depth)
            named_regions_entry(header)->words[REGION_CALLS_UNMATCHED] += stack->depth - depth;
        end_regions_above(header, stack, depth - 1);
    }
}

void annotate_end_thread(struct region_stack *stack)
{
    struct segment_header *header;

    if (stack->depth == 0)
        return;
    header = writer_header();
    if (header && stack->segment_id == header->info.id) {
        named_regions_entry(header)->words[REGION_CALLS_UNMATCHED] += stack->depth;
        end_regions_above(header, stack, 0);
    }
    stack->depth = 0;
    stack->too_deep = 0;
}

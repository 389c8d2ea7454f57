#include "sampler/collector/outside/task_clock.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/clock.h"

#define TRIAL_PERIOD_NS (100 * NS_PER_US)
#define TRIAL_SAMPLES 7
#define TRIAL_NS_MAX (20 * NS_PER_MS)

#define REMAPPED_MAX 64

/* Large rings beyond one for each CPU, as for launchers' threads. */
#define ROOMY_SPARE 4

/* Each user may lock 516 KiB for each CPU on top of `ulimit -l`. */
static const struct {
    uint32_t ring_bytes;
    uint32_t stack_bytes;
    uint32_t waking_bytes;
} sizes[] = {
    [TASK_CLOCK_SMALL] = {128 * KIB, 16 * KIB, 64 * KIB},
    [TASK_CLOCK_ROOMY] = {512 * KIB, 16 * KIB, 384 * KIB},
    [TASK_CLOCK_DEEP] = {512 * KIB, 32 * KIB, 256 * KIB},
    [TASK_CLOCK_DEEPEST] = {512 * KIB, TASK_CLOCK_STACK_BYTES_MAX, 256 * KIB},
};

struct sample_record {
    struct perf_event_header header;
    uint64_t time_ns;
    uint64_t count_ns;
    uint64_t abi;
    uint64_t registers[REGISTER_COUNT];
    uint64_t stack_room; /* the stack follows, and then how much of that room it fills */
};

struct mmap_record {
    struct perf_event_header header;
    uint32_t pid;
    uint32_t tid;
    uint64_t address;
    uint64_t size;
    uint64_t offset;
    char path_start[8];
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id;
    uint64_t lost;
};

static size_t page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

unsigned task_clock_count_roomy(unsigned cpus)
{
    struct rlimit limit = {0, 0};
    uint64_t room;

    getrlimit(RLIMIT_MEMLOCK, &limit);
    room = cpus + limit.rlim_cur / sizes[TASK_CLOCK_ROOMY].ring_bytes;
    return (unsigned)lesser(room / 2, cpus + ROOMY_SPARE);
}

static int open_with(struct task_clock *clock, struct task_clock_plan plan)
{
    size_t ring_bytes = sizes[plan.size].ring_bytes;
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = plan.period_ns,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        .sample_type =
            PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = MACHINE_PERF_REGISTERS,
        .sample_stack_user = sizes[plan.size].stack_bytes,
        .exclude_kernel = !plan.with_kernel,
        .exclude_hv = true,
        .disabled = true,
        .mmap = true,
        .comm = true,
        .comm_exec = true,
        .watermark = true,
        .wakeup_watermark = sizes[plan.size].waking_bytes,
    };
    int fd = (int)syscall(SYS_perf_event_open, &event, plan.tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    void *control;

    if (fd < 0)
        return -1;
    control = mmap(NULL, page_bytes() + ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (control == MAP_FAILED) {
        close(fd);
        errno = ENOMEM;
        return -1;
    }
    *clock = (struct task_clock){fd, control, ring_bytes, plan.size, false};
    ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
    return 0;
}

int task_clock_open(struct task_clock *clock, struct task_clock_plan plan)
{
    if (open_with(clock, plan) == 0)
        return 0;
    if (errno != ENOMEM || plan.size == TASK_CLOCK_SMALL)
        return -1;
    plan.size = TASK_CLOCK_SMALL;
    return open_with(clock, plan);
}

void task_clock_close(struct task_clock *clock)
{
    munmap(clock->control, page_bytes() + clock->ring_bytes);
    close(clock->fd);
}

void task_clock_set_period(const struct task_clock *clock, uint64_t period_ns)
{
    ioctl(clock->fd, PERF_EVENT_IOC_PERIOD, &period_ns);
}

uint64_t task_clock_count_ns(const struct task_clock *clock)
{
    uint64_t count_ns = 0;

    return read(clock->fd, &count_ns, sizeof count_ns) == sizeof count_ns ? count_ns : 0;
}

static uint64_t ring_head(const struct task_clock *clock)
{
    return __atomic_load_n(&clock->control->data_head, __ATOMIC_ACQUIRE);
}

bool task_clock_has_records(const struct task_clock *clock)
{
    return ring_head(clock) != clock->control->data_tail;
}

/* A record may go round the ring's end. */
static void copy_out(const struct task_clock *clock, uint64_t at, void *to, size_t size)
{
    const char *ring = (const char *)clock->control + clock->control->data_offset;
    size_t offset = at % clock->ring_bytes;
    size_t first = lesser(size, clock->ring_bytes - offset);

    memcpy(mempcpy(to, ring + offset, first), ring, size - first);
}

static struct perf_event_header header_at(const struct task_clock *clock, uint64_t at)
{
    struct perf_event_header header;

    copy_out(clock, at, &header, sizeof header);
    header.size = (uint16_t)greater(header.size, sizeof header);
    return header;
}

static bool tells_of_exec(struct perf_event_header header)
{
    return header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC);
}

/* Fails for any other record, and for code that is in no file. */
static bool read_mapped_file(const struct task_clock *clock, uint64_t at,
                             struct address_range *range)
{
    struct mmap_record record;

    if (header_at(clock, at).type != PERF_RECORD_MMAP)
        return false;
    copy_out(clock, at, &record, sizeof record);
    *range = (struct address_range){record.address, record.address + record.size};
    return strncmp(record.path_start, "//anon", sizeof record.path_start) != 0;
}

struct task_clock_outlook task_clock_look_ahead(struct task_clock *clock)
{
    struct task_clock_outlook outlook = {.end = clock->control->data_tail};
    uint64_t head = ring_head(clock);

    if (head > outlook.end)
        clock->is_losing =
            head - outlook.end + sizes[clock->size].stack_bytes + KIB > clock->ring_bytes;
    while (outlook.end < head) {
        struct perf_event_header header = header_at(clock, outlook.end);
        struct address_range range;

        outlook.execs = tells_of_exec(header);
        if (outlook.execs)
            break;
        outlook.maps_file |= read_mapped_file(clock, outlook.end, &range);
        outlook.end += header.size;
    }
    return outlook;
}

/* Beyond the room for them, the last range grows to hold the rest. */
static void list_remapped(const struct task_clock *clock, uint64_t at, struct stack_copy *copy)
{
    static struct address_range ranges[REMAPPED_MAX];
    struct address_range *last = &ranges[REMAPPED_MAX - 1];
    uint64_t head = ring_head(clock);

    copy->remapped = ranges;
    copy->remapped_count = 0;
    for (; at < head && !tells_of_exec(header_at(clock, at)); at += header_at(clock, at).size) {
        struct address_range range;

        if (!read_mapped_file(clock, at, &range))
            continue;
        if (copy->remapped_count < REMAPPED_MAX)
            ranges[copy->remapped_count++] = range;
        else
            *last = (struct address_range){lesser(last->start, range.start),
                                           greater(last->end, range.end)};
    }
}

static void read_sample(const struct task_clock *clock, uint64_t at,
                        struct task_clock_sample *sample)
{
    static uint8_t stack[TASK_CLOCK_STACK_BYTES_MAX];
    struct sample_record record;
    uint64_t filled = 0;

    copy_out(clock, at, &record, sizeof record);
    sample->time_ns = record.time_ns;
    sample->count_ns = record.count_ns;
    sample->has_stack = record.abi == PERF_SAMPLE_REGS_ABI_64;
    if (!sample->has_stack)
        return;
    if (record.stack_room > 0)
        copy_out(clock, at + sizeof record + record.stack_room, &filled, sizeof filled);
    sample->copy_is_full = filled == sizes[clock->size].stack_bytes;
    sample->copy.bytes = stack;
    sample->copy.size = lesser(filled, sizeof stack);
    copy_out(clock, at + sizeof record, stack, sample->copy.size);
    machine_perf_registers(record.registers, sample->copy.registers);
    list_remapped(clock, at, &sample->copy);
}

bool task_clock_next(struct task_clock *clock, uint64_t end, struct task_clock_sample *sample)
{
    uint64_t at = clock->control->data_tail;
    bool found = false;

    sample->lost = 0;
    while (at < end && !found) {
        struct perf_event_header header = header_at(clock, at);
        struct lost_record lost;

        found = header.type == PERF_RECORD_SAMPLE;
        if (found)
            read_sample(clock, at, sample);
        if (header.type == PERF_RECORD_LOST) {
            copy_out(clock, at, &lost, sizeof lost);
            sample->lost += lost.lost;
        }
        at += header.size;
    }
    __atomic_store_n(&clock->control->data_tail, at, __ATOMIC_RELEASE);
    return found;
}

/* A sample shows as a pause between two readings of the time. The shortest is taken, since a longer
 * one may have had other causes too. */
static uint64_t measure_sample_cost(const struct task_clock *clock)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + TRIAL_NS_MAX;
    uint64_t cost_ns = TRIAL_PERIOD_NS;
    uint64_t before_ns = clock_ns(CLOCK_MONOTONIC);

    for (int samples = 0; samples < TRIAL_SAMPLES && before_ns < deadline_ns;) {
        uint64_t head = ring_head(clock);
        uint64_t first_ns = clock_ns(CLOCK_MONOTONIC);
        bool sampled = ring_head(clock) != head;
        uint64_t after_ns = clock_ns(CLOCK_MONOTONIC);

        if (sampled)
            cost_ns = lesser(cost_ns, after_ns - before_ns);
        samples += sampled;
        before_ns = first_ns;
    }
    return cost_ns;
}

struct task_clock_rights task_clock_try(void)
{
    struct task_clock_plan plan = {
        .period_ns = TRIAL_PERIOD_NS, .with_kernel = true, .size = TASK_CLOCK_ROOMY};
    struct task_clock_rights rights = {0};
    struct task_clock clock;
    int result = task_clock_open(&clock, plan);

    if (result < 0 && errno != ENOMEM) {
        plan.with_kernel = false;
        result = task_clock_open(&clock, plan);
    }
    rights.may_sample = result == 0 || errno == ENOMEM;
    rights.may_sample_kernel = rights.may_sample && plan.with_kernel;
    if (result == 0) {
        rights.sample_cost_ns = measure_sample_cost(&clock);
        task_clock_close(&clock);
    }
    return rights;
}

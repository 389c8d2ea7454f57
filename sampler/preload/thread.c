#include "sampler/preload/thread.h"

#include <sys/mman.h>

#include "common/base/text.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/signal_stack.h"

#define MAPPING_BYTES (SEGMENT_PAGE + SIGNAL_STACK_BYTES + sizeof(struct thread))

/* For a shorter life, reading /proc would cost more than the figure is worth. */
#define CORE_WAIT_WORTH_NS (5 * NS_PER_MS)

/* The first thread needs no mapping, which every process and every fork would pay for: see
 * layout.ld. */
__attribute__((section(".first_stack"),
               aligned(SEGMENT_PAGE))) static char first_stack[SIGNAL_STACK_BYTES];
__attribute__((section(".first_thread"))) static struct thread first;

static THREAD_LOCAL struct thread *self;
static struct thread *_Atomic newest;
static pthread_key_t ending_key;
static bool has_ending_key;

struct thread *thread_self(void)
{
    return self;
}

static void *signal_stack_of(struct thread *thread)
{
    return thread == &first ? first_stack : (char *)thread - SIGNAL_STACK_BYTES;
}

static struct thread *thread_map(void)
{
    char *mapping =
        kernel_address(RAW_SYSCALL(SYS_mmap, 0, MAPPING_BYTES, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0));
    struct thread *thread;

    if (!mapping)
        return NULL;
    RAW_SYSCALL(SYS_mprotect, mapping, SEGMENT_PAGE, PROT_NONE);
    thread = (struct thread *)(mapping + SEGMENT_PAGE + SIGNAL_STACK_BYTES);
    thread->in_use = true;
    thread->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->older, thread))
        continue;
    return thread;
}

struct thread *thread_claim(void)
{
    struct thread *thread = newest;

    while (thread && (thread->in_use || atomic_exchange(&thread->in_use, true)))
        thread = thread->older;
    if (!thread)
        thread = thread_map();
    if (thread && !thread->ring.slot && !ring_open(&thread->ring)) {
        thread->in_use = false;
        return NULL;
    }
    return thread;
}

/* It goes on from where it stopped, or a thread that waits often would never be sampled. */
static void resume(struct thread *thread)
{
    uint64_t since_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID) - thread->sampled_cpu_ns;
    uint64_t left_ns = since_ns < thread->interval_ns ? thread->interval_ns - since_ns : 1;

    timer_resume(&thread->timer, left_ns, thread->interval_ns);
}

void thread_set_paused(bool paused)
{
    if (!self || paused == self->timer.paused || !process_is_sampled())
        return;
    if (paused)
        timer_pause(&self->timer);
    else
        resume(self);
}

bool thread_has_slot_at(const void *address)
{
    const struct thread *thread = newest;

    while (thread && thread->ring.slot != address)
        thread = thread->older;
    return thread && ring_is_there(&thread->ring);
}

void thread_find_memory(uintptr_t from, uintptr_t *start, uintptr_t *end)
{
    *start = UINTPTR_MAX;
    for (struct thread *thread = newest; thread; thread = thread->older) {
        uintptr_t stack = (uintptr_t)signal_stack_of(thread);

        if (thread != &first && (uintptr_t)(thread + 1) > from && stack < *start) {
            *start = stack;
            *end = (uintptr_t)(thread + 1);
        }
    }
}

void thread_stop_all(void)
{
    for (struct thread *thread = newest; thread; thread = thread->older) {
        if (timer_stop(&thread->timer))
            process_count_unsampled_thread();
    }
}

void thread_leave_unsampled(void)
{
    if (!self || !process_is_sampled())
        return;
    self->unsafe = true;
    if (timer_stop(&self->timer))
        process_count_unsampled_thread();
}

void thread_follow_signal_all(void)
{
    for (struct thread *thread = newest; thread; thread = thread->older)
        timer_follow_signal(&thread->timer, process.interval_ns);
}

static void occupy_slot(struct thread *thread)
{
    struct slot *slot = thread->ring.slot;

    thread->occupies = true;
    slot->tid = (uint32_t)RAW_SYSCALL(SYS_gettid);
    slot->pthread = (uintptr_t)pthread_self();
    slot->start_ns = slot->seen_ns = thread->start_ns;
    slot->cpu_ns_before = thread->cpu_ns_before;
    slot->cpu_ns = 0;
    slot->turn++;
}

static void start_timer(struct thread *thread)
{
    thread->start_ns = kernel_clock(CLOCK_MONOTONIC);
    thread->sampled_cpu_ns = thread->cpu_ns_before = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    thread->interval_ns = process.interval_ns;
    thread->missed = 0;
    thread->occupies = false;
    if (ring_is_there(&thread->ring))
        occupy_slot(thread);
    /* With its slot hidden, it would be sampled into the figures of the thread before it. */
    if (thread->unsafe || (thread->ring.slot && !thread->occupies)
        || !timer_start(&thread->timer, thread->interval_ns, thread->start_ns))
        process_count_unsampled_thread();
}

bool thread_begin(struct thread *thread)
{
    thread->unsafe = !signal_stack_take_over(signal_stack_of(thread));
    if (has_ending_key)
        next()->pthread_setspecific(ending_key, thread);
    self = thread;
    start_timer(thread);
    return !thread->unsafe;
}

/* The second figure of schedstat. */
static uint64_t read_core_wait(void)
{
    long fd =
        RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    char text[80] = "";
    uint64_t wait_ns = 0;
    char *field;

    if (fd < 0)
        return 0;
    RAW_SYSCALL(SYS_read, fd, text, sizeof text - 1);
    RAW_SYSCALL(SYS_close, fd);
    field = text + strcspn(text, " ") + (text[0] != '\0');
    field[strcspn(field, " ")] = '\0';
    text_to_number(field, UINT64_MAX, &wait_ns);
    return wait_ns;
}

static void note_times(struct thread *thread)
{
    struct slot *slot = thread->ring.slot;

    slot->cpu_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID) - thread->cpu_ns_before;
    slot->seen_ns = kernel_clock(CLOCK_MONOTONIC);
    slot->dropped += thread->missed;
    thread->missed = 0;
}

/* Only as the whole process ends: earlier, our descriptor could take a number that another thread
 * counts on. */
void thread_note_exit(void)
{
    struct slot *slot = self ? self->ring.slot : NULL;

    if (!slot || !self->occupies || !ring_is_there(&self->ring))
        return;
    note_times(self);
    if (slot->seen_ns - self->start_ns - slot->cpu_ns + NS_PER_MS > CORE_WAIT_WORTH_NS)
        slot->core_wait_ns = read_core_wait();
}

static void thread_end(void *value)
{
    struct thread *thread = value;
    bool has_left = !thread->occupies;

    if (!process_is_sampled())
        return;
    timer_stop(&thread->timer);
    annotate_end_thread(&thread->regions);
    self = NULL;
    if (thread->occupies && ring_is_there(&thread->ring)) {
        note_times(thread);
        slot_leave(thread->ring.slot);
        has_left = true;
    }
    /* A later destructor may ask for the program's signal stack, to free it. */
    if (!signal_stack_give_back() || !has_left)
        return;
    /* The main thread's slot stays its own. */
    if (RAW_SYSCALL(SYS_gettid) != process.pid)
        thread->in_use = false;
}

bool thread_watch_endings(void)
{
    if (has_ending_key || !next()->pthread_key_create)
        return has_ending_key;
    has_ending_key = next()->pthread_key_create(&ending_key, thread_end) == 0;
    if (has_ending_key && self)
        next()->pthread_setspecific(ending_key, self);
    return has_ending_key;
}

bool thread_init(void)
{
    timer_init();
    first.in_use = true;
    newest = &first;
    return thread_watch_endings() || !next()->pthread_key_create;
}

struct thread *thread_prepare_main(void)
{
    ring_open_main(&newest->ring);
    return newest;
}

void thread_attach_main(void)
{
    if (self) {
        ring_open_main(&self->ring);
        occupy_slot(self);
    }
}

struct thread *thread_restart_after_fork(void)
{
    struct thread *thread = newest;

    while (thread) {
        struct thread *older = thread->older;

        ring_forget(&thread->ring);
        if (thread != self && thread != &first)
            RAW_SYSCALL(SYS_munmap, (char *)thread - SIGNAL_STACK_BYTES - SEGMENT_PAGE,
                        MAPPING_BYTES);
        thread = older;
    }
    newest = self;
    if (!self)
        return thread_map();
    self->older = NULL;
    start_timer(self);
    return NULL;
}

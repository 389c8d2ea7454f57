#include "sampler/preload/thread.h"

#include <sys/mman.h>

#include "common/base/text.h"
#include "sampler/preload/disposition.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/mask.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/spare.h"
#include "sampler/preload/wrappers.h"

/* A thread may have next to no stack left, so the handler brings its own. It needs two pages, but
 * a program's handlers that ask for a signal stack and set none land here too. */
#define SIGNAL_STACK_BYTES (256 * KIB)
#define MAPPING_BYTES (SEGMENT_PAGE + SIGNAL_STACK_BYTES + sizeof(struct thread))

/* Longer than this, the handler was put off its core: that is not our cost. */
#define HANDLER_NS_MAX (500 * NS_PER_US)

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

struct thread *thread_self(void)
{
    return self;
}

stack_t thread_signal_stack(struct thread *thread)
{
    char *start = thread == &first ? first_stack : (char *)thread - SIGNAL_STACK_BYTES;

    return (stack_t){.ss_sp = start, .ss_size = SIGNAL_STACK_BYTES};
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

static struct thread *thread_claim(void)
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

void thread_stop_all(void)
{
    for (struct thread *thread = newest; thread; thread = thread->older) {
        if (timer_stop(&thread->timer) && writer_header())
            writer_header()->threads_not_sampled++;
    }
}

void thread_leave_signal_if_contested(void)
{
    if (!disposition_program_handles() || !process_is_sampled() || !spare_take_over())
        return;
    for (struct thread *thread = newest; thread; thread = thread->older)
        timer_follow_signal(&thread->timer, process.interval_ns);
}

static void occupy_slot(struct thread *thread)
{
    struct slot *slot = thread->ring.slot;

    slot->tid = (uint32_t)RAW_SYSCALL(SYS_gettid);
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
    if (thread->ring.slot)
        occupy_slot(thread);
    if (!timer_start(&thread->timer, thread->interval_ns, thread->start_ns) && writer_header())
        writer_header()->threads_not_sampled++;
}

static void thread_begin(struct thread *thread)
{
    stack_t ours = thread_signal_stack(thread);
    stack_t present = {.ss_flags = SS_DISABLE};

    thread->program_stack = present;
    RAW_SYSCALL(SYS_sigaltstack, NULL, &present);
    if (present.ss_flags & SS_DISABLE)
        RAW_SYSCALL(SYS_sigaltstack, &ours, NULL);
    pthread_setspecific(ending_key, thread);
    self = thread;
    mask_take_over(thread->marker_meaning);
    thread_leave_signal_if_contested();
    start_timer(thread);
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

    if (slot) {
        slot->cpu_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID) - thread->cpu_ns_before;
        slot->seen_ns = kernel_clock(CLOCK_MONOTONIC);
    }
}

/* Only as the whole process ends: earlier, our descriptor could take a number that another thread
 * counts on. */
void thread_note_exit(void)
{
    struct slot *slot = self ? self->ring.slot : NULL;

    if (!slot)
        return;
    note_times(self);
    if (slot->seen_ns - self->start_ns - slot->cpu_ns + NS_PER_MS > CORE_WAIT_WORTH_NS)
        slot->core_wait_ns = read_core_wait();
}

static void leave_slot(struct slot *slot)
{
    slot->turn++;
    slot->past_wall_ns += slot->seen_ns - slot->start_ns;
    slot->past_cpu_ns += slot->cpu_ns;
    slot->past_core_wait_ns += slot->core_wait_ns;
    slot->core_wait_ns = 0;
}

static void thread_end(void *value)
{
    struct thread *thread = value;
    stack_t present = {.ss_flags = SS_DISABLE};
    stack_t none = present;

    if (!process_is_sampled())
        return;
    timer_stop(&thread->timer);
    annotate_end_thread(&thread->regions);
    note_times(thread);
    self = NULL;
    if (thread->ring.slot)
        leave_slot(thread->ring.slot);
    RAW_SYSCALL(SYS_sigaltstack, NULL, &present);
    if (present.ss_sp == thread_signal_stack(thread).ss_sp
        && RAW_SYSCALL(SYS_sigaltstack, &none, NULL) < 0)
        return;
    /* The main thread's slot stays its own. */
    if (RAW_SYSCALL(SYS_gettid) != process.pid)
        thread->in_use = false;
}

bool thread_init(void)
{
    timer_init();
    first.in_use = true;
    newest = &first;
    return pthread_key_create(&ending_key, thread_end) == 0;
}

void thread_start_main(void)
{
    ring_open_main(&newest->ring);
    thread_begin(newest);
}

void thread_attach_main(void)
{
    if (self) {
        ring_open_main(&self->ring);
        occupy_slot(self);
    }
}

void thread_restart_after_fork(void)
{
    struct thread *thread = newest;

    while (thread) {
        struct thread *older = thread->older;

        ring_close(&thread->ring);
        if (thread != self && thread != &first)
            RAW_SYSCALL(SYS_munmap, (char *)thread - SIGNAL_STACK_BYTES - SEGMENT_PAGE,
                        MAPPING_BYTES);
        thread = older;
    }
    newest = self;
    if (self) {
        self->older = NULL;
        start_timer(self);
    } else if ((thread = thread_map())) {
        thread->marker_meaning = mask_marker_meaning();
        thread_begin(thread);
    }
}

static void follow_interval(struct thread *thread, uint64_t interval_ns)
{
    if (interval_ns != thread->interval_ns && interval_ns >= process.interval_ns) {
        thread->interval_ns = interval_ns;
        timer_set_interval(&thread->timer, interval_ns);
    }
}

/* A crash is recorded even while the program has stopped sampling. */
static unsigned find_frames(struct thread *thread, const struct segment_header *header,
                            const ucontext_t *context)
{
    unsigned depth;

    if (segment_is_stopped(header) && !thread->ring.slot->crash_signal) {
        thread->frames[0] = frame_mark(FRAME_STOPPED);
        return 1;
    }
    depth = walker_walk(context, writer_module_index, thread->frames);
    return wrappers_hide ? wrappers_hide(thread->frames, depth) : depth;
}

/* Runs in the signal handler, with every signal blocked. */
void thread_take_sample(const ucontext_t *context)
{
    struct thread *thread = self;
    struct segment_header *header = thread ? process_segment() : NULL;
    struct slot *slot = header ? thread->ring.slot : NULL;
    uint64_t entered_ns;
    uint64_t cpu_ns;
    uint64_t spent_ns;
    unsigned depth;

    if (!slot)
        return;
    entered_ns = kernel_clock(CLOCK_MONOTONIC);
    depth = find_frames(thread, header, context);
    cpu_ns = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    if (!ring_write(
            &thread->ring, thread->frames, depth,
            timer_weigh(&thread->timer, cpu_ns - thread->sampled_cpu_ns, thread->interval_ns)))
        slot->dropped++;
    thread->sampled_cpu_ns = cpu_ns;
    follow_interval(thread, header->interval_ns);
    slot->cpu_ns = cpu_ns - thread->cpu_ns_before;
    slot->seen_ns = kernel_clock(CLOCK_MONOTONIC);
    spent_ns = slot->seen_ns - entered_ns;
    slot->handler_ns += spent_ns < HANDLER_NS_MAX ? spent_ns : HANDLER_NS_MAX;
}

/* Returns NULL if the new thread is to run unsampled. */
static struct thread *prepare_thread(void *routine, void *argument)
{
    struct segment_header *header;
    struct thread *thread;

    process_start();
    header = process_is_sampled() ? process_segment() : NULL;
    thread = header ? thread_claim() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
        thread->marker_meaning = mask_marker_meaning();
    } else if (header) {
        header->threads_not_sampled++;
    }
    return thread;
}

static void *run_posix_thread(void *value)
{
    struct thread *thread = value;

    thread_begin(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_c11_thread(void *value)
{
    struct thread *thread = value;

    thread_begin(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

EXPORT int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument)
{
    struct thread *thread = prepare_thread((void *)routine, argument);
    int result;

    if (!thread)
        return next()->pthread_create(id, attributes, routine, argument);
    result = next()->pthread_create(id, attributes, run_posix_thread, thread);
    if (result != 0)
        thread->in_use = false;
    thread_leave_signal_if_contested();
    return result;
}

EXPORT int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
    struct thread *thread = prepare_thread((void *)routine, argument);
    int result;

    if (!thread)
        return next()->thrd_create(id, routine, argument);
    result = next()->thrd_create(id, run_c11_thread, thread);
    if (result != thrd_success)
        thread->in_use = false;
    thread_leave_signal_if_contested();
    return result;
}

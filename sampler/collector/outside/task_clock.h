/* A perf event on one thread's CPU time. At each period the kernel copies the thread's registers
 * and the top of its stack into a ring. The thread gets no signal, and holds nothing of ours. */
#ifndef SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_TASK_CLOCK_H
#define SITEPROF_SAMPLER_COLLECTOR_OUTSIDE_TASK_CLOCK_H

#include "common/base/limits.h"
#include "common/base/vector.h"
#include "sampler/collector/outside/outside.h"

#define TASK_CLOCK_STACK_BYTES_MAX (56 * KIB)

/* What this user may do on this node. */
struct task_clock_rights {
    bool may_sample;
    bool may_sample_kernel;  /* else time in the kernel brings no samples */
    uint64_t sample_cost_ns; /* to the thread that is interrupted */
};

/* By a trial on the calling thread, of about a millisecond. */
struct task_clock_rights task_clock_try(void);

enum task_clock_size {
    TASK_CLOCK_SMALL,
    TASK_CLOCK_ROOMY, /* a large ring, which needs emptying less often */
    TASK_CLOCK_DEEP,  /* the same ring, with fewer and longer copies */
    TASK_CLOCK_DEEPEST,
};

/* How many large rings leave enough locked memory for the small ones of further threads. */
unsigned task_clock_count_roomy(unsigned cpus);

struct task_clock_plan {
    pid_t tid;
    uint64_t period_ns;
    bool with_kernel;
    enum task_clock_size size;
};

struct task_clock {
    int fd; /* readable when the ring is filling; hung up when the thread has ended */
    struct perf_event_mmap_page *control;
    size_t ring_bytes;
    enum task_clock_size size;
    bool is_losing; /* it was full, and has yet to say how many samples it lost */
};

/* Fails with errno ENOMEM where no more memory may be locked for a ring. */
int task_clock_open(struct task_clock *clock, struct task_clock_plan plan);
void task_clock_close(struct task_clock *clock);

void task_clock_set_period(const struct task_clock *clock, uint64_t period_ns);

/* The thread's time on a CPU since the event was opened. It can be read after the thread's end. */
uint64_t task_clock_count_ns(const struct task_clock *clock);

bool task_clock_has_records(const struct task_clock *clock);

/* What the ring holds, seen ahead of its samples. */
struct task_clock_outlook {
    uint64_t end; /* of what can be read now */
    bool maps_file;
    bool execs; /* `end` is there */
};

struct task_clock_outlook task_clock_look_ahead(struct task_clock *clock);

struct task_clock_sample {
    uint64_t lost;     /* samples that found the ring full before this one */
    uint64_t time_ns;  /* by the monotonic clock */
    uint64_t count_ns; /* as task_clock_count_ns() would have told */
    bool has_stack;
    bool copy_is_full;
    struct stack_copy copy;
};

/* Takes the next sample before `end` out of the ring. It lasts until the next call. */
bool task_clock_next(struct task_clock *clock, uint64_t end, struct task_clock_sample *sample);

#endif

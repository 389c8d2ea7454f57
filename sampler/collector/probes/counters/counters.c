#include "sampler/collector/probes/counters/counters.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"

/* Of the events between two commas, the first that the CPU offers and has room for is counted. */
#define DEFAULT_EVENTS                                                                             \
    "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_FP_OPS|PAPI_DP_OPS,"                                           \
    "PAPI_L3_TCM|PAPI_L2_TCM|PAPI_L2_DCM|PAPI_L1_DCM"

/* Shells and idle helper threads are not worth the descriptors. */
#define THREAD_CPU_NS_MIN (30 * NS_PER_MS)
#define DESCRIPTOR_SHARE 4

#define PAPI_FUNCTIONS(X)                                                                          \
    X(PAPI_add_named_event)                                                                        \
    X(PAPI_assign_eventset_component)                                                              \
    X(PAPI_attach)                                                                                 \
    X(PAPI_cleanup_eventset)                                                                       \
    X(PAPI_create_eventset)                                                                        \
    X(PAPI_destroy_eventset)                                                                       \
    X(PAPI_library_init)                                                                           \
    X(PAPI_read)                                                                                   \
    X(PAPI_start)                                                                                  \
    X(PAPI_stop)

static struct {
    bool tried;
    NoCounters obstacle; /* COUNTED if there is none */
    size_t sets_left;
#define DECLARE(name) __typeof__(name) *(name);
    PAPI_FUNCTIONS(DECLARE)
#undef DECLARE
} papi;

struct counted_thread {
    pid_t tid; /* that was tried; 0 for none */
    bool attached;
    int set;
    long long counts[LIMIT_COUNTERS]; /* as far as the row has them */
};

struct counters {
    char events[LIMIT_TEXT_BYTES];
    bool given_up;
    uint64_t read_ns; /* 0 until a thread is attached */
    struct counted_thread *threads;
    uint32_t thread_count;
};

/* Asking the kernel is far cheaper than starting PAPI to hear the same. */
static NoCounters ask_kernel(void)
{
    struct perf_event_attr cycles = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof cycles,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .disabled = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &cycles, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return errno == EACCES || errno == EPERM ? NO_COUNTERS__FORBIDDEN : NO_COUNTERS__NO_PMU;
    close(fd);
    return NO_COUNTERS__COUNTED;
}

static bool load_papi(void)
{
    char name[32];
    void *library;
    bool whole = true;

    snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return false;
#define LOOK_UP(function) whole &= (papi.function = dlsym(library, #function)) != NULL;
    PAPI_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
    return whole && papi.PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
}

static NoCounters prepare_papi(void)
{
    struct rlimit descriptors = {0, 0};

    if (papi.tried)
        return papi.obstacle;
    papi.tried = true;
    papi.obstacle = ask_kernel();
    if (papi.obstacle == NO_COUNTERS__COUNTED && !load_papi())
        papi.obstacle = NO_COUNTERS__NO_PAPI;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    papi.sets_left = descriptors.rlim_cur / DESCRIPTOR_SHARE / LIMIT_COUNTERS;
    return papi.obstacle;
}

struct counters *counters_create(const char *events)
{
    struct counters *counters = calloc(1, sizeof *counters);

    if (counters)
        snprintf(counters->events, sizeof counters->events, "%s",
                 events && *events ? events : DEFAULT_EVENTS);
    return counters;
}

static void detach(struct counted_thread *thread)
{
    if (thread->attached) {
        papi.PAPI_stop(thread->set, NULL);
        papi.PAPI_cleanup_eventset(thread->set);
        papi.PAPI_destroy_eventset(&thread->set);
        papi.sets_left++;
    }
    *thread = (struct counted_thread){0};
}

static void detach_all(struct counters *counters)
{
    for (uint32_t i = 0; i < counters->thread_count; i++)
        detach(&counters->threads[i]);
}

void counters_destroy(struct counters *counters)
{
    if (!counters)
        return;
    detach_all(counters);
    free(counters->threads);
    free(counters);
}

void counters_give_up(struct counters *counters, struct process_details *row, NoCounters reason)
{
    if (!counters || counters->given_up)
        return;
    counters->given_up = true;
    detach_all(counters);
    row->counter_names = 0;
    row->no_counters = reason;
}

/* Lists those that PAPI took in `taken`, which is as large as the counters' `events`. */
static void add_events(int set, const char *events, char *taken)
{
    char copy[LIMIT_TEXT_BYTES];
    char *rest = copy;
    char *choices;
    int count = 0;

    snprintf(copy, sizeof copy, "%s", events);
    while (count < LIMIT_COUNTERS && (choices = strsep(&rest, ", "))) {
        const char *name;

        while ((name = strsep(&choices, "|"))
               && (!*name || papi.PAPI_add_named_event(set, name) != PAPI_OK))
            continue;
        if (name)
            taken = stpcpy(stpcpy(taken, count++ ? "," : ""), name);
    }
}

/* The first thread settles the events, and each later one must get the same. */
static NoCounters attach(struct counters *counters, struct state *state,
                         struct process_details *row, struct counted_thread *thread)
{
    const char *settled = state_text(state, row->counter_names);
    char taken[sizeof counters->events] = "";

    thread->set = PAPI_NULL;
    if (papi.sets_left == 0 || papi.PAPI_create_eventset(&thread->set) != PAPI_OK)
        return NO_COUNTERS__REFUSED;
    papi.sets_left--;
    thread->attached = true;
    if (papi.PAPI_assign_eventset_component(thread->set, 0) != PAPI_OK)
        return NO_COUNTERS__NO_EVENTS;
    if (papi.PAPI_attach(thread->set, (unsigned long)thread->tid) != PAPI_OK)
        return NO_COUNTERS__REFUSED;
    add_events(thread->set, *settled ? settled : counters->events, taken);
    if (!*taken && !*settled)
        return NO_COUNTERS__NO_EVENTS;
    if ((*settled && strcmp(taken, settled) != 0) || papi.PAPI_start(thread->set) != PAPI_OK)
        return NO_COUNTERS__REFUSED;
    row->counter_names = state_add_text(state, taken);
    return NO_COUNTERS__COUNTED;
}

static void read_thread(struct counted_thread *thread, struct process_details *row)
{
    long long counts[LIMIT_COUNTERS] = {0};

    if (!thread->attached || papi.PAPI_read(thread->set, counts) != PAPI_OK)
        return;
    for (size_t i = 0; i < LIMIT_COUNTERS; i++) {
        row->counts[i] += excess((uint64_t)counts[i], (uint64_t)thread->counts[i]);
        thread->counts[i] = counts[i];
    }
}

static bool make_room(struct counters *counters, uint32_t count)
{
    struct counted_thread *grown;

    if (count == counters->thread_count)
        return true;
    grown = reallocarray(counters->threads, count, sizeof *grown);
    if (!grown)
        return false;
    memset(grown + counters->thread_count, 0, (count - counters->thread_count) * sizeof *grown);
    counters->threads = grown;
    counters->thread_count = count;
    return true;
}

static bool has_ended(const struct thread_watch *thread)
{
    struct schedule schedule;

    return !procfs_schedule(thread->schedstat_fd, &schedule);
}

static void follow_thread(struct counters *counters, struct collector *collector,
                          struct watch *watch, uint32_t index)
{
    struct process_details *row = &watch->row->details;
    struct counted_thread *thread = &counters->threads[index];
    const struct thread_watch *watched = &watch->threads[index];
    NoCounters obstacle;

    if (thread->tid == watched->tid)
        return;
    read_thread(thread, row);
    detach(thread);
    if (watched->tid <= 0 || watch_slot(watch, index)->cpu_ns < THREAD_CPU_NS_MIN)
        return;
    thread->tid = watched->tid;
    obstacle = prepare_papi() ?: attach(counters, collector->state, row, thread);
    if (obstacle == NO_COUNTERS__COUNTED && !counters->read_ns)
        counters->read_ns = clock_ns(CLOCK_MONOTONIC);
    /* Counts that leave out a working thread would mislead. */
    if (obstacle != NO_COUNTERS__COUNTED && has_ended(watched))
        detach(thread);
    else if (obstacle != NO_COUNTERS__COUNTED)
        counters_give_up(counters, row, obstacle);
}

void counters_update(struct counters *counters, struct collector *collector, struct watch *watch,
                     bool read)
{
    struct process_details *row = &watch->row->details;

    if (!counters || counters->given_up || !make_room(counters, watch->thread_count))
        return;
    if (strcmp(counters->events, "none") == 0)
        counters_give_up(counters, row, NO_COUNTERS__TURNED_OFF);
    for (uint32_t i = 0; i < counters->thread_count && !counters->given_up && !watch->ended; i++)
        follow_thread(counters, collector, watch, i);
    if (!read || counters->given_up || !counters->read_ns)
        return;
    for (uint32_t i = 0; i < counters->thread_count; i++)
        read_thread(&counters->threads[i], row);
    row->counted_ns += excess(watch->row->end_ns, counters->read_ns);
    counters->read_ns = greater(counters->read_ns, watch->row->end_ns);
}

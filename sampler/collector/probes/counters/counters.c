/* Hardware counters through PAPI, attached to a process's threads from outside: the job never loads
 * the library, and the collector only on a node that has counters. */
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
#include "common/base/text.h"
#include "sampler/collector/core/probe.h"
#include "sampler/collector/outside/remote.h"

/* Of the events between two commas, the first that the CPU offers and has room for is counted. A
 * PAPI that is older than the CPU has no presets for it, but has the kernel's two events. */
#define DEFAULT_EVENTS                                                                             \
    "PAPI_TOT_CYC|perf::CYCLES,PAPI_TOT_INS|perf::INSTRUCTIONS,PAPI_FP_OPS|PAPI_DP_OPS,"           \
    "PAPI_L3_TCM|PAPI_L2_TCM|PAPI_L2_DCM|PAPI_L1_DCM"

/* Shells and idle helper threads are not worth the descriptors. */
#define THREAD_CPU_NS_MIN (30 * NS_PER_MS)
#define DESCRIPTOR_SHARE 4

/* Of programs between a tool that counts and the one that it measures. */
#define TOOL_DEPTH_MAX 16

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
    long long counts[LIMIT_COUNTERS]; /* as far as the record has them */
};

struct counters_record {
    uint32_t no_counters;
    uint32_t counter_names; /* comma-separated */
    uint64_t counts[LIMIT_COUNTERS];
    uint64_t counted_ns;
};

struct counters_memory {
    char *events; /* NULL until the process is met */
    bool given_up;
    bool read_failed;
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

/* Before release 6 the library's name has only the first number. */
static void *open_papi(void)
{
    char name[32];
    void *library;

    snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    *strrchr(name, '.') = '\0';
    return library ?: dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

static bool load_papi(void)
{
    void *library = open_papi();
    bool whole = true;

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

/* The events are PAPI's names, comma-separated; or "none". */
static void choose_events(const struct active_probe *self, struct watch *watch,
                          const struct buffer *environment)
{
    struct counters_memory *counters = probe_memory(self, watch);
    const char *events = probe_variable(environment, "SITEPROF_COUNTERS");

    if (!events || !*events)
        events = self->collector->settings.counters;
    counters->events = strndup(events && *events ? events : DEFAULT_EVENTS, LIMIT_TEXT_BYTES - 1);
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

static void detach_all(struct counters_memory *counters)
{
    for (uint32_t i = 0; i < counters->thread_count; i++)
        detach(&counters->threads[i]);
}

static void release_process(const struct active_probe *self, struct watch *watch)
{
    struct counters_memory *counters = probe_memory(self, watch);

    detach_all(counters);
    free(counters->threads);
    free(counters->events);
}

/* Leaves the process's counters alone from here on, and drops what was counted. */
static void give_up(struct counters_memory *counters, struct counters_record *record,
                    NoCounters reason)
{
    if (!counters->events || counters->given_up)
        return;
    counters->given_up = true;
    detach_all(counters);
    record->counter_names = 0;
    record->no_counters = reason;
}

/* Lists those that PAPI took in `taken`, which has LIMIT_TEXT_BYTES. */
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
static NoCounters attach(struct counters_memory *counters, struct state *state,
                         struct counters_record *record, struct counted_thread *thread)
{
    const char *settled = state_text(state, record->counter_names);
    char taken[LIMIT_TEXT_BYTES] = "";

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
    record->counter_names = state_add_text(state, taken);
    return NO_COUNTERS__COUNTED;
}

static void read_thread(struct counters_memory *counters, struct counted_thread *thread,
                        struct counters_record *record)
{
    long long counts[LIMIT_COUNTERS] = {0};

    if (!thread->attached)
        return;
    if (papi.PAPI_read(thread->set, counts) != PAPI_OK) {
        counters->read_failed = true;
        return;
    }
    for (size_t i = 0; i < LIMIT_COUNTERS; i++) {
        record->counts[i] += excess((uint64_t)counts[i], (uint64_t)thread->counts[i]);
        thread->counts[i] = counts[i];
    }
}

/* The kernel stops a set for good when it finds too few counters free, as where its watchdog holds
 * one. What was counted then covers an unknown time, so it is dropped. */
static void start_over_with_fewer(struct counters_memory *counters, const struct state *state,
                                  struct counters_record *record)
{
    const char *events = state_text(state, record->counter_names);
    const char *last = strrchr(events, ',');
    char *fewer = last ? strndup(events, (size_t)(last - events)) : NULL;

    if (!fewer) {
        give_up(counters, record, NO_COUNTERS__REFUSED);
        return;
    }
    detach_all(counters);
    free(counters->events);
    counters->events = fewer;
    counters->read_failed = false;
    counters->read_ns = 0;
    *record = (struct counters_record){.no_counters = NO_COUNTERS__REFUSED};
}

static bool make_room(struct counters_memory *counters, uint32_t count)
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

static void follow_thread(const struct active_probe *self, struct watch *watch, uint32_t index)
{
    struct counters_memory *counters = probe_memory(self, watch);
    struct counters_record *record = probe_record(self, watch->number);
    struct counted_thread *thread = &counters->threads[index];
    const struct thread_watch *watched = &watch->threads[index];
    NoCounters obstacle;

    if (thread->tid == watched->tid)
        return;
    read_thread(counters, thread, record);
    detach(thread);
    if (watched->tid <= 0 || watch_slot(watch, index)->cpu_ns < THREAD_CPU_NS_MIN)
        return;
    thread->tid = watched->tid;
    obstacle = prepare_papi() ?: attach(counters, self->collector->state, record, thread);
    if (obstacle == NO_COUNTERS__COUNTED && !counters->read_ns)
        counters->read_ns = clock_ns(CLOCK_MONOTONIC);
    /* Counts that leave out a working thread would mislead. */
    if (obstacle != NO_COUNTERS__COUNTED && has_ended(watched))
        detach(thread);
    else if (obstacle != NO_COUNTERS__COUNTED)
        give_up(counters, record, obstacle);
}

static bool takes_counters(const char *name)
{
    return text_starts_with(name, "libpapi.so") || text_starts_with(name, "liblikwid.so");
}

/* PAPI pins our events to the counters, which would leave such a tool too few. */
static bool runs_under_counting_tool(struct state *state, const struct stored_process *row)
{
    for (int depth = 0; row->parent && depth < TOOL_DEPTH_MAX; depth++) {
        row = state_process(state, row->parent);
        if (strcmp(state_text(state, row->program), "perf") == 0
            || strstr(state_text(state, row->command), "likwid-perfctr"))
            return true;
    }
    return false;
}

static void yield_to_program(const struct active_probe *self, struct watch *watch)
{
    if (remote_library(watch->remote, takes_counters)
        || runs_under_counting_tool(self->collector->state, watch->row))
        give_up(probe_memory(self, watch), probe_record(self, watch->number), NO_COUNTERS__IN_USE);
}

/* Attaches to new threads. At a poll and at the end it adds what all have counted to the record. */
static void update(const struct active_probe *self, struct watch *watch)
{
    struct counters_memory *counters = probe_memory(self, watch);
    struct counters_record *record = probe_record(self, watch->number);
    bool read = watch->ended || watch->probed_ns == self->collector->now_ns;

    if (!counters->events || counters->given_up || !make_room(counters, watch->thread_count))
        return;
    if (strcmp(counters->events, "none") == 0)
        give_up(counters, record, NO_COUNTERS__TURNED_OFF);
    for (uint32_t i = 0; i < counters->thread_count && !counters->given_up && !watch->ended; i++)
        follow_thread(self, watch, i);
    if (!read || counters->given_up || !counters->read_ns)
        return;
    for (uint32_t i = 0; i < counters->thread_count; i++)
        read_thread(counters, &counters->threads[i], record);
    record->counted_ns += excess(watch->row->end_ns, counters->read_ns);
    counters->read_ns = greater(counters->read_ns, watch->row->end_ns);
    if (counters->read_failed)
        start_over_with_fewer(counters, self->collector->state, record);
}

static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct state *state = self->collector->state;

    (void)arena;
    for (size_t i = 0; i < profile->n_processes; i++) {
        struct counters_record *record = probe_record(self, i + 1);
        ProfileProcess *process = profile->processes[i];

        process->no_counters = record->no_counters;
        process->counter_names = (char *)state_text(state, record->counter_names);
        process->counts = record->counts;
        process->n_counts = *process->counter_names != '\0';
        for (const char *at = process->counter_names; (at = strchr(at, ',')); at++)
            process->n_counts++;
        process->counted_us = record->counted_ns / NS_PER_US;
    }
    return true;
}

const struct probe counters_probe = {
    .process_bytes = sizeof(struct counters_memory),
    .record_bytes = sizeof(struct counters_record),
    .on_start = choose_events,
    .on_libraries = yield_to_program,
    .on_update = update,
    .to_snapshot = describe,
    .release_process = release_process,
};

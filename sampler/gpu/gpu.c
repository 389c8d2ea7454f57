/* Mode gpu's library. CUDA's driver starts it through CUDA_INJECTION64_PATH.
 *
 * CUPTI serves one client. The library is preloaded as well, only to see another profiler ask for
 * CUPTI, as PyTorch's does in mid-run, and to hand it over first. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"
#include "common/inject/environment.h"
#include "sampler/gpu/buffers.h"
#include "sampler/gpu/launches.h"

#define EXPORT __attribute__((visibility("default")))
#define FLUSH_PERIOD_MS 1000
#define NVIDIAS_TOOLS "nsys|ncu|nvprof|cuda-gdb|compute-sanitizer"

static const int traced_kinds[] = {TRACED_KERNEL, TRACED_COPY, TRACED_PEER_COPY, TRACED_FILL};

#define TRACED_KINDS (sizeof traced_kinds / sizeof *traced_kinds)

static _Atomic bool started;
static _Atomic bool wanted_by_other;
static _Atomic pid_t tracing_pid; /* whoever sets it back to 0 ends the tracing */
static void *subscriber;

static bool end_tracing(void)
{
    pid_t pid = getpid();

    return atomic_compare_exchange_strong(&tracing_pid, &pid, 0);
}

static void flush_at_exit(void)
{
    if (end_tracing())
        cupti.ActivityFlushAll(TRACER_FLUSH_FORCED);
}

static void set_flush_period(uint32_t ms)
{
    if (cupti.ActivityFlushPeriod)
        cupti.ActivityFlushPeriod(ms);
}

/* Every buffer of ours must be back before another client takes them. */
static void release_cupti(void)
{
    for (size_t i = 0; i < TRACED_KINDS; i++)
        cupti.ActivityDisable(traced_kinds[i]);
    cupti.ActivityFlushAll(TRACER_FLUSH_FORCED);
    set_flush_period(0);
    cupti.Unsubscribe(subscriber);
}

static void give_way(void)
{
    wanted_by_other = true;
    if (!end_tracing())
        return;
    release_cupti();
    records_set_state(TRACING_GAVE_WAY, 0);
}

static int ask_for_records(void)
{
    int result = cupti.ActivityRegisterCallbacks(buffers_give, buffers_take);

    for (size_t i = 0; i < TRACED_KINDS && result == TRACER_SUCCESS; i++)
        result = cupti.ActivityEnable(traced_kinds[i]);
    return result;
}

static enum tracing_state start_tracing(uint32_t *code)
{
    if (wanted_by_other)
        return TRACING_GAVE_WAY;
    if (!cupti_load())
        return TRACING_NO_CUPTI;
    if (cupti.GetVersion(code) != TRACER_SUCCESS || *code < TRACER_VERSION_LEAST
        || *code >= TRACER_VERSION_BEYOND)
        return TRACING_UNKNOWN_CUPTI;
    *code = (uint32_t)cupti.Subscribe(&subscriber, launches_see_call, NULL);
    if (*code != TRACER_SUCCESS)
        return *code == TRACER_HAS_SUBSCRIBER ? TRACING_GAVE_WAY : TRACING_REFUSED;
    *code = (uint32_t)ask_for_records();
    if (*code != TRACER_SUCCESS) {
        release_cupti();
        return TRACING_REFUSED;
    }
    set_flush_period(FLUSH_PERIOD_MS);
    launches_follow(subscriber);
    tracing_pid = getpid();
    atexit(flush_at_exit);
    return TRACING_ON;
}

/* Whatever happens here, CUDA is told to go on. */
int InitializeInjection(void);
EXPORT int InitializeInjection(void)
{
    int saved_errno = errno;
    uint32_t code = 0;

    if (!atomic_exchange(&started, true) && records_open()) {
        enum tracing_state state = start_tracing(&code);

        records_set_state(state, code);
    }
    errno = saved_errno;
    return 1;
}

typedef int (*entry)(void *, void *, void *, void *);

/* None of these takes more than four pointers. */
#define GIVE_WAY_AT(name)                                                                          \
    int name(void *a, void *b, void *c, void *d);                                                  \
    EXPORT int name(void *a, void *b, void *c, void *d)                                            \
    {                                                                                              \
        entry real = (entry)cupti_find_for(__builtin_return_address(0), #name);                    \
                                                                                                   \
        if (!real || real == (name))                                                               \
            return TRACER_NOT_INITIALIZED;                                                         \
        give_way();                                                                                \
        return real(a, b, c, d);                                                                   \
    }

GIVE_WAY_AT(cuptiSubscribe)
GIVE_WAY_AT(cuptiSubscribe_v2)
GIVE_WAY_AT(cuptiActivityRegisterCallbacks)

/* These set the variable themselves for the program that they start, or need it unset. */
__attribute__((constructor)) static void stand_aside_for_tools(void)
{
    const char *path = getenv(ENV_CUDA_INJECTION);

    if (path && text_is_one_of(program_invocation_short_name, NVIDIAS_TOOLS)
        && strcmp(text_file_name(path), addon_file_names[ADDON_GPU]) == 0)
        unsetenv(ENV_CUDA_INJECTION);
}

#include "sampler/full/mpi_pass.h"

#include <limits.h>

#include "sampler/full/counting.h"
#include "sampler/full/frames.h"
#include "sampler/full/mpi_count.h"
#include "sampler/full/mpi_requests.h"
#include "sampler/full/mpi_trace.h"
#include "sampler/preload/guard.h"

/* MPI_ERR_COUNT in every MPI, and MPI_ERR_OTHER or MPI_ERR_INTERN. */
#define ERROR_COUNT 2
#define ERROR_NO_MPI 16

#define REGISTERS mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word

/* Where on the stack the program's present call is, or 0. A call from further down is MPI's own or
 * another wrapper's. A depth counter would stay wrong for good after an error handler's longjmp or
 * exception. */
static THREAD_LOCAL uintptr_t outermost;

/* A function ignores the arguments beyond its own. */
static inline int invoke(enum mpi_call call, uint64_t link, const mpi_word *a)
{
    void *function = (void *)(link & LINK_ADDRESS);

    if (mpi_calls[call].arity <= 3)
        return ((int (*)(mpi_word, mpi_word, mpi_word))function)(a[0], a[1], a[2]);
    if (mpi_calls[call].arity <= 7)
        return ((int (*)(REGISTERS, mpi_word))function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6]);
    return ((int (*)(REGISTERS, REGISTERS, mpi_word))function)(
        a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

RARE static bool counts_fit_int(enum mpi_call call, const mpi_word *arguments)
{
    for (int i = 0; i < MPI_ARGUMENTS_MAX; i++) {
        enum role role = mpi_calls[call].roles[i];

        if ((role == COUNT || role == ALT_COUNT || role == WIDE) && arguments[i] > INT_MAX)
            return false;
    }
    return true;
}

/* Even a nested call counts here: an attribute's destructor may free the program's handles. */
static void note_free(const struct passage *passage)
{
    enum role role = passage_has(passage, FREED) ? FREED : REQUESTS;

    if (!passage_word(passage, role))
        return;
    if (role == FREED)
        mpi_handles_note_free(passage_handle_at(passage, role, 0));
    else
        mpi_requests_forget(passage_handle_at(passage, role, 0));
}

static inline bool never_waits(const struct passage *passage)
{
    enum call_kind kind = mpi_calls[passage->call].kind;

    return kind == POSTS || (kind == SENDS && passage_has(passage, NEW_REQUEST));
}

static inline int invoke_and_count(struct passage *passage, uint64_t link)
{
    union mpi_status status;
    struct timing start;
    int result;

    if (SELDOM(passage->thread->frees_seen != mpi_handles_freed))
        mpi_handles_catch_up(passage->thread);
    if (passage_has(passage, REQUESTS))
        mpi_requests_before(passage);
    else if (passage_has(passage, STATUS))
        passage_lend_statuses(passage, STATUS, &status);
    start = stopwatch_start(&passage->thread->stopwatch, never_waits(passage));
    result = invoke(passage->call, link, passage->arguments);
    passage->timing = stopwatch_stop(&passage->thread->stopwatch, start);
    if (SELDOM(guard_load(passage->thread->mark) != passage->thread->owner))
        counting_give_up();
    else if (SELDOM(result != 0))
        mpi_count_call(passage);
    else
        mpi_count_success(passage);
    return result;
}

static uint64_t precise_ns(const struct mpi_thread *thread)
{
    struct timespec now;

    if (!thread->stopwatch.clock.read)
        return kernel_clock(CLOCK_MONOTONIC);
    thread->stopwatch.clock.read(CLOCK_MONOTONIC, &now);
    return timespec_ns(now);
}

/* Returns the key of the matched message that the call is given, which it overwrites. */
static inline uint64_t prepare_for_trace(struct passage *passage, union mpi_status *status)
{
    if (passage_has(passage, REPLY_STATUS))
        passage_lend_statuses(passage, REPLY_STATUS, status);
    if (mpi_calls[passage->call].kind == RECEIVES)
        passage_lend_statuses(passage, STATUS, status);
    if (!passage_has(passage, MATCHED) || passage_has(passage, SOURCE)
        || !passage_word(passage, MATCHED))
        return 0;
    return key_of_matched(passage);
}

static inline int invoke_and_trace(struct passage *passage, uint64_t link)
{
    struct mpi_thread *thread = passage->thread;
    union mpi_status status;
    uint64_t matched = prepare_for_trace(passage, &status);
    uint64_t start_ns = precise_ns(thread);
    int result = mpi_calls[passage->call].kind == CREATES
                     ? invoke(passage->call, link, passage->arguments)
                     : invoke_and_count(passage, link);
    bool polls = passage_has(passage, FLAG) || passage->call == CALL_Iprobe
                 || passage->call == CALL_Testsome;

    if (!trace_writer_begin(&thread->trace))
        return result;
    if (counting_given_up || counting_is_bypassed)
        trace_note_loss();
    else if (result != 0)
        mpi_trace_failure(passage);
    else
        mpi_trace_success(passage, matched);
    trace_writer_end(&thread->trace, passage->call, start_ns, precise_ns(thread), polls);
    return result;
}

static inline int pass_counted(enum mpi_call call, bool wide, mpi_word *arguments, uint64_t link,
                               bool traced)
{
    struct mpi *mpi = mpi_counted;
    struct passage passage = {.mpi = mpi, .call = call, .wide = wide, .arguments = arguments};
    int result;

    if (mpi_calls[call].kind == FREES) {
        note_free(&passage);
        return invoke(call, link, arguments);
    }
    if (mpi_calls[call].kind == CREATES && !traced)
        return invoke(call, link, arguments);
    if (SELDOM((uintptr_t)arguments < outermost) || SELDOM(!counting_is_on())
        || (SELDOM(!(passage.thread = mpi_thread_self))
            && !(passage.thread = mpi_thread_begin(mpi))))
        return invoke(call, link, arguments);
    outermost = (uintptr_t)arguments;
    result = traced ? invoke_and_trace(&passage, link) : invoke_and_count(&passage, link);
    outermost = 0;
    return result;
}

/* One copy serves all calls, so that those of plain mode full carry none of it. */
__attribute__((noinline, flatten)) static int pass_otherwise(enum mpi_call call, bool wide,
                                                             mpi_word *arguments, uint64_t link)
{
    if (link & LINK_TRACED)
        return pass_counted(call, wide, arguments, link, true);
    return invoke(call, link, arguments);
}

static int pass(enum mpi_call call, unsigned spelling, mpi_word *arguments, const void *caller)
{
    uint64_t link = mpi_link(call, spelling, arguments, caller);
    const void *outer;
    int result;

    if (!link)
        return ERROR_NO_MPI;
    if (link & LINK_NARROWED && !counts_fit_int(call, arguments))
        return ERROR_COUNT;
    outer = frames_stand_for((const void *)(link & LINK_ADDRESS));
    if (SELDOM(!(link & LINK_COUNTED)))
        result = pass_otherwise(call, spelling & SPELLED_WIDE, arguments, link);
    else
        result = pass_counted(call, spelling & SPELLED_WIDE, arguments, link, false);
    frames_stand_for(outer);
    return result;
}

int mpi_pass_any(enum mpi_call call, unsigned spelling, mpi_word *arguments, const void *caller)
{
    return pass(call, spelling, arguments, caller);
}

#define DEFINE_HOT(name)                                                                           \
    __attribute__((flatten)) int mpi_pass_##name(unsigned spelling, mpi_word *arguments,           \
                                                 const void *caller)                               \
    {                                                                                              \
        return pass(CALL_##name, spelling, arguments, caller);                                     \
    }

/* The analyser has seen pass() above, and would take a minute over the copies. */
#ifndef __clang_analyzer__
HOT_CALLS(DEFINE_HOT)
#endif

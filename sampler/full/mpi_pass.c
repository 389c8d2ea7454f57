#include "sampler/full/mpi_pass.h"

#include <limits.h>

#include "sampler/full/books.h"
#include "sampler/full/frames.h"
#include "sampler/full/mpi_count.h"
#include "sampler/full/mpi_requests.h"
#include "sampler/machine.h"

/* MPI_ERR_COUNT in every MPI, and MPI_ERR_OTHER or MPI_ERR_INTERN. */
#define ERROR_COUNT 2
#define ERROR_NO_MPI 16

typedef int mpi_function(mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word,
                         mpi_word, mpi_word, mpi_word, mpi_word, mpi_word, mpi_word);

/* Where on the stack the program's present call is, or 0. A call from further down is MPI's own or
 * another wrapper's. A depth counter would stay wrong for good after an error handler's longjmp or
 * exception. */
static THREAD_LOCAL uintptr_t outermost;

/* A function ignores the arguments beyond its own. */
static inline int invoke(uint64_t link, const mpi_word *a)
{
    mpi_function *function = (mpi_function *)(link & LINK_ADDRESS);

    return function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                    a[12]);
}

static bool counts_fit_int(enum mpi_call call, const mpi_word *arguments)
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

static inline int invoke_and_count(struct passage *passage, uint64_t link)
{
    union mpi_status status;
    uint64_t start;
    int result;

    if (passage->thread->frees_seen != mpi_handles_freed)
        mpi_handles_catch_up(passage->thread);
    if (passage_has(passage, REQUESTS))
        mpi_requests_before(passage);
    else if (passage_has(passage, STATUS))
        passage_lend_statuses(passage, STATUS, &status);
    start = machine_ticks();
    result = invoke(link, passage->arguments);
    passage->ticks = machine_ticks_since(start);
    if (result == 0)
        mpi_count_success(passage);
    else
        mpi_count_call(passage);
    return result;
}

static inline int pass_counted(enum mpi_call call, bool wide, mpi_word *arguments, uint64_t link)
{
    struct mpi *mpi = mpi_counted;
    struct passage passage = {.mpi = mpi,
                              .call = call,
                              .wide = wide,
                              .places = mpi->places[call],
                              .arguments = arguments};
    int result;

    if (mpi_calls[call].kind == FREES) {
        note_free(&passage);
        return invoke(link, arguments);
    }
    if ((uintptr_t)&passage < outermost || !books_are_kept()
        || !(passage.thread = mpi_thread_self ?: mpi_thread_begin(mpi)))
        return invoke(link, arguments);
    outermost = (uintptr_t)&passage;
    result = invoke_and_count(&passage, link);
    outermost = 0;
    return result;
}

int mpi_pass(enum mpi_call call, unsigned spelling, mpi_word arguments[MPI_ARGUMENTS_MAX],
             const void *caller)
{
    uint64_t link = mpi_link(call, spelling, caller);
    const void *outer;
    int result;

    if (!link)
        return ERROR_NO_MPI;
    if (link & LINK_NARROWED && !counts_fit_int(call, arguments))
        return ERROR_COUNT;
    outer = frames_stand_for((const void *)(link & LINK_ADDRESS));
    if (link & LINK_COUNTED)
        result = pass_counted(call, spelling & SPELLED_WIDE, arguments, link);
    else
        result = invoke(link, arguments);
    frames_stand_for(outer);
    return result;
}

#include "sampler/full/mpi_handles.h"

#include <string.h>

#include "sampler/full/frames.h"

#define FREES_KEPT 256

_Atomic uint64_t mpi_handles_freed;

static struct {
    _Atomic mpi_word handle;
    _Atomic uint64_t number; /* its place in the sequence, plus one */
} frees[FREES_KEPT];

void mpi_handles_note_free(mpi_word handle)
{
    uint64_t number = mpi_handles_freed++;

    frees[number % FREES_KEPT].handle = handle;
    frees[number % FREES_KEPT].number = number + 1;
}

/* Fails if that entry is not written yet, or no longer there. */
static bool read_free(uint64_t number, mpi_word *handle)
{
    bool written = frees[number % FREES_KEPT].number == number + 1;

    *handle = frees[number % FREES_KEPT].handle;
    return written && mpi_handles_freed - number <= FREES_KEPT;
}

static void forget_all(struct mpi_thread *thread)
{
    struct aside aside = frames_step_aside();

    memset(thread->known, 0, sizeof thread->known);
    thread->known_count = 0;
    frames_step_back(aside);
}

void mpi_handles_catch_up(struct mpi_thread *thread)
{
    uint64_t end = mpi_handles_freed;
    uint64_t number = thread->frees_seen;
    mpi_word handle;

    for (; number < end && read_free(number, &handle); number++)
        mpi_handles_place(thread, handle)->valid = false;
    if (number < end)
        forget_all(thread);
    thread->frees_seen = end;
}

/* MPI lets one thread free a datatype while another's call still uses it. */
static bool was_freed_during_call(const struct mpi_thread *thread, mpi_word handle)
{
    uint64_t end = mpi_handles_freed;
    uint64_t number = end - thread->frees_seen > FREES_KEPT ? end - FREES_KEPT : thread->frees_seen;
    mpi_word freed;

    for (; number < end; number++) {
        if (read_free(number, &freed) && freed == handle)
            return true;
    }
    return false;
}

static bool ask_about_comm(const struct mpi *mpi, struct known_handle *known)
{
    int inter = 0;
    int size = 0;

    if (mpi->Comm_test_inter(known->handle, &inter) != 0
        || mpi->Comm_size(known->handle, &size) != 0
        || mpi->Comm_rank(known->handle, &known->rank) != 0)
        return false;
    known->inter = inter;
    known->size = known->peers = size;
    return !inter || mpi->Comm_remote_size(known->handle, &known->peers) == 0;
}

const struct known_handle *mpi_handles_learn(struct passage passage, enum role role,
                                             mpi_word handle)
{
    struct mpi_thread *thread = passage.thread;
    struct known_handle *known;
    struct aside aside;

    if (!handle || was_freed_during_call(thread, handle))
        return NULL;
    if (thread->known_count >= KNOWN_HANDLES / 4 * 3)
        forget_all(thread);
    known = mpi_handles_place(thread, handle);
    thread->known_count += known->handle == 0;
    *known =
        (struct known_handle){.handle = handle, .serial = role == TYPE ? 0 : ++thread->last_serial};
    aside = frames_step_aside();
    if (role == TYPE)
        known->valid = passage.mpi->Type_size_x(handle, &known->size) == 0 && known->size >= 0;
    else
        known->valid = role == WINDOW || ask_about_comm(passage.mpi, known);
    frames_step_back(aside);
    return known->valid ? known : NULL;
}

static int translate(const struct mpi *mpi, int (*get_group)(mpi_word handle, mpi_word *group),
                     mpi_word handle, int rank)
{
    mpi_word world = 0;
    mpi_word group = 0;
    int found = -1;

    if (get_group(handle, &group) != 0)
        return -1;
    if (mpi->Comm_group(mpi->world, &world) == 0) {
        mpi->Group_translate_ranks(group, 1, &rank, world, &found);
        mpi->Group_free(&world);
    }
    mpi->Group_free(&group);
    return found;
}

uint32_t mpi_handles_world_rank(struct passage passage)
{
    const struct known_handle *known = mpi_handles_group(&passage);
    const struct mpi *mpi = passage.mpi;
    int rank = passage_int(&passage, PEER);
    struct aside aside;

    if (!known || was_freed_during_call(passage.thread, known->handle))
        return PEER_UNPLACED;
    aside = frames_step_aside();
    if (passage_has(&passage, WINDOW))
        rank = translate(mpi, mpi->Win_get_group, known->handle, rank);
    else if (known->handle != mpi->world)
        rank = translate(mpi, known->inter ? mpi->Comm_remote_group : mpi->Comm_group,
                         known->handle, rank);
    frames_step_back(aside);
    return rank >= 0 ? (uint32_t)rank : PEER_UNPLACED;
}

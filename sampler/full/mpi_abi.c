#include "sampler/full/mpi_abi.h"

#include <dlfcn.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/full/counting.h"
#include "sampler/full/frames.h"
#include "sampler/full/mpi_symbol.h"

#define MPICH_COMM_WORLD 0x44000000
#define THREAD_MULTIPLE 3 /* in both */
#define IDENTIFYING_CALL "PMPI_Get_library_version"

struct mpi *_Atomic mpi_counted;

static bool is_mpich(const char *version)
{
    return text_starts_with(version, "MPICH") || text_starts_with(version, "MVAPICH")
           || text_starts_with(version, "Intel(R) MPI") || strstr(version, "CRAY MPICH");
}

/* Either may be built with MPI 5's standard interface, whose handles are different again. */
static bool has_standard_abi(const void *caller)
{
    int (*get_version)(int *major, int *minor) = mpi_find_symbol("PMPI_Abi_get_version", caller);
    int major = -1;
    int minor = -1;

    return get_version && get_version(&major, &minor) == 0 && major >= 0;
}

static bool find_constants(struct mpi *mpi, const void *caller)
{
    int (*get_version)(char *text, int *length) = mpi->identity;
    int length = 0;

    if (get_version(mpi->version, &length) != 0 || has_standard_abi(caller))
        return false;
    if (is_mpich(mpi->version)) {
        mpi->world = MPICH_COMM_WORLD;
        mpi->handle_mask = UINT32_MAX;
        mpi->in_place = (mpi_word)-1;
        mpi->status_ignore = 1;
        mpi->proc_null = -1;
        return true;
    }
    /* The program itself may hold the copy of this variable that counts. */
    mpi->world = (mpi_word)(dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world")
                                ?: mpi_find_symbol("ompi_mpi_comm_world", caller));
    mpi->open_mpi = true;
    mpi->handle_mask = UINTPTR_MAX;
    mpi->in_place = 1;
    mpi->status_ignore = 0;
    mpi->proc_null = -2;
    return mpi->world && text_starts_with(mpi->version, "Open MPI");
}

static bool find_questions(struct mpi *mpi, const void *caller)
{
    bool found = true;

#define FIND(name, parameters)                                                                     \
    mpi->name = mpi_find_symbol("PMPI_" #name, caller);                                            \
    found = found && mpi->name;
    MPI_QUESTIONS(FIND)
#undef FIND
    return found;
}

static void note_unrecognised(void)
{
    struct traffic_counts *traffic = counting_traffic();
    uint32_t unseen = TRAFFIC_MPI_UNSEEN;

    if (traffic)
        atomic_compare_exchange_strong(&traffic->mpi, &unseen, TRAFFIC_MPI_UNRECOGNISED);
}

/* Threads that get here together each do the work, and the first to finish wins. */
static void adopt(const void *identity, const void *caller)
{
    struct mpi *mpi = counting_allocate(sizeof *mpi);
    struct mpi *none = NULL;

    if (!mpi)
        return;
    mpi->identity = identity;
    if (!identity || !find_constants(mpi, caller) || !find_questions(mpi, caller))
        note_unrecognised();
    else if (atomic_compare_exchange_strong(&mpi_counted, &none, mpi))
        return;
    counting_free(mpi, sizeof *mpi);
}

bool mpi_recognise(const void *caller)
{
    const void *identity = mpi_find_symbol(IDENTIFYING_CALL, caller);

    if (!mpi_counted && counting_traffic())
        adopt(identity, caller);
    return mpi_counted && mpi_counted->identity == identity;
}

bool mpi_join_world(struct mpi *mpi)
{
    struct aside aside = frames_step_aside();
    struct traffic_counts *traffic = counting_traffic();
    int initialised = 0;
    int finalised = 0;
    int rank = 0;
    int size = 0;
    int level = THREAD_MULTIPLE;

    if (traffic && mpi->Initialized(&initialised) == 0 && initialised
        && mpi->Finalized(&finalised) == 0 && !finalised && mpi->Comm_rank(mpi->world, &rank) == 0
        && mpi->Comm_size(mpi->world, &size) == 0) {
        mpi->serial = mpi->Query_thread(&level) == 0 && level < THREAD_MULTIPLE;
        traffic->world_rank = (uint32_t)rank;
        traffic->world_size = (uint32_t)size;
        traffic->mpi = TRAFFIC_MPI_EXACT;
        mpi->world_size = (uint32_t)size;
    }
    frames_step_back(aside);
    return size > 0;
}

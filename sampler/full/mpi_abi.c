#include "sampler/full/mpi_abi.h"

#include <dlfcn.h>
#include <string.h>

#include "common/base/text.h"
#include "sampler/full/counting.h"
#include "sampler/full/frames.h"
#include "sampler/full/loaded.h"
#include "sampler/full/mpi_symbol.h"

#define MPICH_COMM_WORLD 0x44000000
#define MPICH_COMM_NULL 0x04000000
#define THREAD_MULTIPLE 3 /* in both */

struct mpi *_Atomic mpi_counted;

static bool is_mpich(const char *version)
{
    return text_starts_with(version, "MPICH") || text_starts_with(version, "MVAPICH")
           || text_starts_with(version, "Intel(R) MPI") || strstr(version, "CRAY MPICH");
}

/* Either may be built with MPI 5's standard interface, whose handles are different again. */
static bool has_standard_abi(const struct mpi *mpi)
{
    int (*get_version)(int *major, int *minor) =
        mpi_find_beside("PMPI_Abi_get_version", mpi->identity);
    int major = -1;
    int minor = -1;

    return get_version && get_version(&major, &minor) == 0 && major >= 0;
}

/* The program itself may hold the copy of the variable that counts. */
static mpi_word find_variable(const struct mpi *mpi, const char *name)
{
    return (mpi_word)(dlsym(RTLD_DEFAULT, name) ?: mpi_find_near(name, mpi->identity));
}

static bool find_constants(struct mpi *mpi)
{
    int (*get_version)(char *text, int *length) = mpi->identity;
    int length = 0;

    if (get_version(mpi->version, &length) != 0 || has_standard_abi(mpi))
        return false;
    if (is_mpich(mpi->version)) {
        mpi->world = MPICH_COMM_WORLD;
        mpi->comm_null = MPICH_COMM_NULL;
        mpi->handle_mask = UINT32_MAX;
        mpi->in_place = (mpi_word)-1;
        mpi->status_ignore = 1;
        mpi->proc_null = -1;
        return true;
    }
    mpi->world = find_variable(mpi, "ompi_mpi_comm_world");
    mpi->comm_null = find_variable(mpi, "ompi_mpi_comm_null");
    mpi->open_mpi = true;
    mpi->handle_mask = UINTPTR_MAX;
    mpi->in_place = 1;
    mpi->status_ignore = 0;
    mpi->proc_null = -2;
    return mpi->world && text_starts_with(mpi->version, "Open MPI");
}

static bool find_questions(struct mpi *mpi)
{
    bool found = true;

#define FIND(name, parameters)                                                                     \
    mpi->name = mpi_find_beside("PMPI_" #name, mpi->identity);                                     \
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
static void adopt(const void *identity)
{
    struct mpi *mpi = counting_allocate(sizeof *mpi);
    struct mpi *none = NULL;

    if (!mpi)
        return;
    mpi->identity = identity;
    if (!identity || !find_constants(mpi) || !find_questions(mpi)) {
        note_unrecognised();
    } else if (atomic_compare_exchange_strong(&mpi_counted, &none, mpi)) {
        loaded_hold(loaded_file_of(identity));
        return;
    }
    counting_free(mpi, sizeof *mpi);
}

static const void *identify(const void *function, const void *caller)
{
    if (mpi_provider_of(function) == PROVIDER_TOOL)
        return mpi_find_symbol(MPI_IDENTIFYING_CALL, caller);
    return mpi_find_beside(MPI_IDENTIFYING_CALL, function);
}

bool mpi_recognise(const void *function, const void *caller)
{
    const void *identity = identify(function, caller);

    if (!mpi_counted && counting_traffic())
        adopt(identity);
    if (mpi_counted && identity && mpi_counted->identity != identity)
        counting_note_bypass();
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

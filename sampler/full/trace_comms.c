#include "sampler/full/trace_comms.h"

#include "common/base/hash.h"
#include "sampler/full/frames.h"

/* Open MPI takes as long as the world is large to translate one rank, so not all are. */
#define RANKS_IN_FINGERPRINT 32

struct side {
    int leader; /* the world rank of its rank 0 */
    uint64_t fingerprint;
};

static bool translate(const struct mpi *mpi, mpi_word group, int count, const int *ranks,
                      int *found)
{
    mpi_word world = 0;
    bool translated;

    if (mpi->Comm_group(mpi->world, &world) != 0)
        return false;
    translated = mpi->Group_translate_ranks(group, count, ranks, world, found) == 0;
    mpi->Group_free(&world);
    return translated;
}

static bool survey(const struct mpi *mpi, int (*get_group)(mpi_word handle, mpi_word *group),
                   mpi_word handle, int size, struct side *side)
{
    int count = size < RANKS_IN_FINGERPRINT ? size : RANKS_IN_FINGERPRINT;
    int ranks[RANKS_IN_FINGERPRINT];
    int found[RANKS_IN_FINGERPRINT];
    mpi_word group = 0;
    bool in_world;

    if (count <= 0 || get_group(handle, &group) != 0)
        return false;
    for (int i = 0; i < count; i++)
        ranks[i] = i == 0 ? 0 : (int)((int64_t)i * (size - 1) / (count - 1));
    in_world = translate(mpi, group, count, ranks, found);
    mpi->Group_free(&group);
    for (int i = 0; in_world && i < count; i++)
        in_world = found[i] >= 0;
    if (in_world)
        *side = (struct side){found[0], hash_bytes((uint64_t)size, found, count * sizeof *found)};
    return in_world;
}

/* The group whose leader has the lower world rank comes first. */
static void describe_both_sides(const struct mpi *mpi, const struct known_handle *comm,
                                struct side own, uint64_t *values)
{
    struct side other;

    if (!survey(mpi, mpi->Comm_remote_group, comm->handle, comm->peers, &other))
        return;
    values[TRACE_COMM_SORT] = TRACE_COMM_INTER;
    if (own.leader < other.leader) {
        values[TRACE_COMM_FIRST_PEER] = (uint64_t)comm->size;
        values[TRACE_COMM_FINGERPRINT] = hash_number(own.fingerprint, other.fingerprint);
    } else {
        values[TRACE_COMM_POSITION] += (uint64_t)comm->peers;
        values[TRACE_COMM_FINGERPRINT] = hash_number(other.fingerprint, own.fingerprint);
    }
}

RARE static void describe(const struct passage *passage, const struct known_handle *comm)
{
    const struct mpi *mpi = passage->mpi;
    struct aside aside = frames_step_aside();
    struct side own;
    uint64_t values[TRACE_VALUES_MAX] = {
        [TRACE_COMM_SERIAL] = comm->serial,
        [TRACE_COMM_HANDLE] = comm->handle,
        [TRACE_COMM_SORT] = TRACE_COMM_FOREIGN,
        [TRACE_COMM_POSITION] = (uint64_t)comm->rank,
    };

    if (comm->handle == mpi->world) {
        values[TRACE_COMM_SORT] = TRACE_COMM_WORLD;
    } else if (survey(mpi, mpi->Comm_group, comm->handle, (int)comm->size, &own)) {
        values[TRACE_COMM_SORT] = comm->inter ? TRACE_COMM_FOREIGN : TRACE_COMM_INTRA;
        values[TRACE_COMM_FINGERPRINT] = own.fingerprint;
        if (comm->inter)
            describe_both_sides(mpi, comm, own, values);
    }
    frames_step_back(aside);
    trace_writer_add(&passage->thread->trace, TRACE_COMM, values);
}

uint32_t trace_comm(const struct passage *passage, mpi_word handle)
{
    struct known_handle *comm;

    if (!mpi_handles_know(passage, COMM, handle)) {
        trace_note_loss();
        return 0;
    }
    comm = mpi_handles_place(passage->thread, handle);
    if (SELDOM(!comm->traced)) {
        comm->traced = true;
        describe(passage, comm);
    }
    return comm->serial;
}

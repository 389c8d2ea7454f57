#include "sampler/full/mpi_thread.h"

#include "sampler/full/behind.h"
#include "sampler/full/counting.h"
#include "sampler/full/frames.h"
#include "sampler/preload/writer.h"

#define FIRST_INDEX_ENTRIES 128
#define ROUTES_LEAST 256
#define ROUTES_PER_RANK 4

/* The remaining tallies are kept for calls, which have nowhere else to go. */
#define TALLIES_FOR_PEERS (TRAFFIC_TALLIES / 8 * 7)

THREAD_LOCAL struct mpi_thread *mpi_thread_self;

static struct mpi_thread *_Atomic newest;
static pthread_key_t ending_key;
static bool has_ending_key;

static void end_thread(void *value)
{
    struct mpi_thread *thread = value;

    mpi_thread_self = NULL;
    thread->in_use = false;
}

static void make_ending_key(void)
{
    has_ending_key = BEHIND(pthread_key_create)(&ending_key, end_thread) == 0;
}

static struct tally_index *create_index(size_t entries)
{
    struct tally_index *index = counting_allocate(sizeof *index + entries * sizeof *index->entries);

    if (index)
        index->mask = entries - 1;
    return index;
}

static struct mpi_thread *create_thread(const struct mpi *mpi, const struct traffic_counts *traffic)
{
    struct mpi_thread *thread = counting_allocate(sizeof *thread);
    size_t routes = ROUTES_LEAST;

    while (routes < (size_t)mpi->world_size * ROUTES_PER_RANK)
        routes *= 2;
    if (!thread || !(thread->index = create_index(FIRST_INDEX_ENTRIES))
        || !(thread->routes = counting_allocate(routes * sizeof *thread->routes)))
        return NULL;
    thread->mark = &traffic->owner;
    thread->owner = process.info.id;
    thread->route_mask = routes - 1;
    thread->last_ticket = scatter((uintptr_t)thread) << 16;
    thread->in_use = true;
    thread->older = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->older, thread))
        continue;
    return thread;
}

struct mpi_thread *mpi_thread_begin(struct mpi *mpi)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct traffic_counts *traffic = counting_traffic();
    struct mpi_thread *thread = newest;
    struct aside aside;

    if (!traffic || (!mpi->world_size && !mpi_join_world(mpi)))
        return NULL;
    while (thread && (thread->in_use || atomic_exchange(&thread->in_use, true)))
        thread = thread->older;
    if (!thread && !(thread = create_thread(mpi, traffic)))
        return NULL;
    aside = frames_step_aside();
    if (!thread->stopwatch.clock.read)
        coarse_clock_init(&thread->stopwatch.clock);
    BEHIND(pthread_once)(&once, make_ending_key);
    if (has_ending_key)
        BEHIND(pthread_setspecific)(ending_key, thread);
    frames_step_back(aside);
    thread->trace.introduced = false;
    mpi_thread_self = thread;
    return thread;
}

void mpi_thread_reset_after_fork(void)
{
    if (newest) {
        newest = NULL;
        mpi_thread_self = NULL;
    }
}

void *mpi_thread_grow_scratch(struct mpi_thread *thread, size_t size)
{
    void *scratch = counting_allocate(2 * size + SEGMENT_PAGE);

    if (scratch) {
        thread->scratch = scratch;
        thread->scratch_size = 2 * size + SEGMENT_PAGE;
    }
    return scratch;
}

static bool make_room_in_index(struct mpi_thread *thread)
{
    const struct tally_index *old = thread->index;
    struct tally_index *index;

    if (old->count < old->mask / 2)
        return true;
    if (!(index = create_index(2 * (old->mask + 1))))
        return false;
    for (size_t i = 0; i <= old->mask; i++) {
        if (old->entries[i].key)
            *tally_index_find(index, old->entries[i].key) = old->entries[i];
    }
    index->count = old->count;
    thread->index = index;
    return true;
}

static struct tally_counts *claim_tally(uint64_t key, uint32_t limit)
{
    struct traffic_counts *traffic = counting_traffic();
    uint32_t index;

    if (!traffic || !counting_claim(&traffic->tally_count, limit, &index)
        || !writer_reserve(&traffic->tallies[index].scratch))
        return NULL;
    traffic->tallies[index].key = key;
    return &traffic->tallies[index];
}

static struct tally_counts *enter_tally(struct mpi_thread *thread, uint64_t key,
                                        struct tally_counts *tally)
{
    if (!tally) {
        counting_give_up();
        tally = &thread->spare;
    }
    if (make_room_in_index(thread)) {
        *tally_index_find(thread->index, key) = (struct tally_entry){key, tally};
        thread->index->count++;
    }
    return tally;
}

static struct tally_counts *unplaced_tally(struct mpi_thread *thread)
{
    uint64_t key = tally_key(TALLY_UNPLACED, 0, 0, 0, 0);

    return tally_index_find(thread->index, key)->tally
               ?: enter_tally(thread, key, claim_tally(key, TRAFFIC_TALLIES));
}

struct tally_counts *mpi_thread_add_tally(struct mpi_thread *thread, uint64_t key)
{
    if (tally_key_kind(key) == TALLY_SENT || tally_key_kind(key) == TALLY_FETCHED)
        return enter_tally(thread, key,
                           claim_tally(key, TALLIES_FOR_PEERS) ?: unplaced_tally(thread));
    return enter_tally(thread, key, claim_tally(key, TRAFFIC_TALLIES));
}

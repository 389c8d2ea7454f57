/* The traffic counts are copied with pread, which cannot fault on a hole, and nothing in it is
 * trusted. */
#include "sampler/collector/probes/traffic/reader.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/bounds.h"
#include "common/base/order.h"
#include "sampler/collector/probes/traffic/ticks.h"
#include "sampler/full/mpi_table.h"
#include "sampler/traffic.h"

/* What all the ranks of a run may list together, so that merging them stays within bounds. */
#define RUN_PEERS (16 * 1024 * 1024)
#define RUN_FILES (2 * 1024 * 1024)
#define LISTED_LEAST 16

_Static_assert((int)TRAFFIC_MPI_UNRECOGNISED == (int)MPI_COUNTING__UNRECOGNISED, "they must agree");

struct tally_copy {
    uint64_t key;
    uint64_t calls;
    uint64_t ns;
    uint64_t messages;
    uint64_t bytes;
};

/* A run of tallies, sorted by key, each key once. */
struct tally_range {
    struct tally_copy *first;
    size_t count;
};

struct reader {
    int fd;
    struct arena *arena;
    ProfileTraffic *traffic;
    bool failed;
};

static void *allocate(struct reader *reader, size_t count, size_t size)
{
    void *items = arena_array(reader->arena, count, size);

    reader->failed |= !items;
    return items;
}

static bool read_part(struct reader *reader, void *to, size_t size, size_t offset)
{
    reader->failed |=
        pread(reader->fd, to, size, (off_t)(traffic_offset() + offset)) != (ssize_t)size;
    return !reader->failed;
}

static uint32_t read_number(struct reader *reader, size_t offset)
{
    uint32_t number = 0;

    read_part(reader, &number, sizeof number, offset);
    return number;
}

static size_t listed_most(size_t in_run, uint32_t ranks, size_t limit)
{
    return lesser(greater(in_run / greater(ranks, 1), LISTED_LEAST), limit);
}

static int order_by_key(const void *left, const void *right)
{
    return ORDER(((const struct tally_copy *)left)->key, ((const struct tally_copy *)right)->key);
}

static int order_by_bytes(const void *left, const void *right)
{
    const struct tally_copy *a = left;
    const struct tally_copy *b = right;

    return ORDER(b->bytes, a->bytes) ?: order_by_key(a, b);
}

static void fold_tallies(struct tally_range *tallies)
{
    size_t kept = 0;

    qsort(tallies->first, tallies->count, sizeof *tallies->first, order_by_key);
    for (size_t i = 0; i < tallies->count; i++) {
        const struct tally_copy *next = &tallies->first[i];
        struct tally_copy *last = kept > 0 ? &tallies->first[kept - 1] : NULL;

        if (last && last->key == next->key) {
            last->calls += next->calls;
            last->ns += next->ns;
            last->messages += next->messages;
            last->bytes += next->bytes;
        } else {
            tallies->first[kept++] = *next;
        }
    }
    tallies->count = kept;
}

/* The caller frees `first`. */
static struct tally_range read_tallies(struct reader *reader)
{
    size_t count =
        lesser(read_number(reader, offsetof(struct traffic_counts, tally_count)), TRAFFIC_TALLIES);
    struct tally_range tallies = {calloc(count + 1, sizeof *tallies.first), 0};
    struct tally_counts batch[64];

    reader->failed |= !tallies.first;
    while (!reader->failed && tallies.count < count) {
        size_t size = lesser(count - tallies.count, sizeof batch / sizeof *batch);

        if (!read_part(reader, batch, size * sizeof *batch,
                       offsetof(struct traffic_counts, tallies) + tallies.count * sizeof *batch))
            break;
        for (const struct tally_counts *tally = batch; tally < batch + size; tally++)
            tallies.first[tallies.count++] = (struct tally_copy){
                tally->key, tally->calls, ticks_to_ns(tally->ticks) + tally->rough_ns,
                tally->messages, tally->bytes};
    }
    if (tallies.first)
        fold_tallies(&tallies);
    return tallies;
}

static size_t count_below(struct tally_range tallies, uint64_t key)
{
    size_t low = 0;
    size_t high = tallies.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (tallies.first[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct tally_range select_tallies(struct tally_range all, enum tally_kind kind,
                                         unsigned call)
{
    size_t start = count_below(all, tally_key(kind, call, 0, 0, 0));

    return (struct tally_range){all.first + start,
                                count_below(all, tally_key(kind, call + 1, 0, 0, 0)) - start};
}

static void add_duration_class(ProfileMpiCall *call, const struct tally_copy *tally,
                               size_t size_class)
{
    size_t at = call->n_bin_size;

    call->bin_size[at] = (uint32_t)size_class;
    call->bin_ranks[at] = tally_key_ranks(tally->key);
    call->bin_calls[at] = tally->calls;
    call->bin_time_ns[at] = tally->ns;
    call->bin_rough[at] = tally_key_duration_class(tally->key) == DURATION_CLASS_ROUGH;
    call->n_bin_size = call->n_bin_ranks = call->n_bin_calls = at + 1;
    call->n_bin_time_ns = call->n_bin_rough = at + 1;
}

static void add_tallies(ProfileMpiCall *call, struct tally_range tallies)
{
    for (const struct tally_copy *tally = tallies.first; tally < tallies.first + tallies.count;
         tally++) {
        size_t size_class = lesser(tally_key_size_class(tally->key), LIMIT_SIZE_CLASSES - 1);

        call->calls += tally->calls;
        call->time_ns += tally->ns;
        if (tally_key_ranks(tally->key) > 0 && tally->calls > 0 && tallies.count <= LIMIT_TIME_BINS)
            add_duration_class(call, tally, size_class);
        if (call->bytes_known && tally->messages > 0) {
            call->bytes += tally->bytes;
            call->sizes[size_class] += tally->messages;
            call->n_sizes = size_class + 1;
        }
    }
}

static void add_call(struct reader *reader, struct tally_range all, enum mpi_call number)
{
    const size_t name_bytes = sizeof "MPI_" + sizeof mpi_calls->name;
    struct tally_range tallies = select_tallies(all, TALLY_CALL, number);
    enum call_kind kind = mpi_calls[number].kind;
    ProfileMpiCall *call;

    if (tallies.count == 0 || !(call = allocate(reader, 1, sizeof *call)))
        return;
    profile_mpi_call__init(call);
    call->name = allocate(reader, name_bytes, 1);
    call->sizes = allocate(reader, LIMIT_SIZE_CLASSES, sizeof *call->sizes);
    call->bin_size = allocate(reader, tallies.count, sizeof *call->bin_size);
    call->bin_ranks = allocate(reader, tallies.count, sizeof *call->bin_ranks);
    call->bin_calls = allocate(reader, tallies.count, sizeof *call->bin_calls);
    call->bin_time_ns = allocate(reader, tallies.count, sizeof *call->bin_time_ns);
    call->bin_rough = allocate(reader, tallies.count, sizeof *call->bin_rough);
    if (reader->failed)
        return;
    stpcpy(stpcpy(call->name, "MPI_"), mpi_calls[number].name);
    call->sends = kind == SENDS || kind == STARTS;
    call->bytes_known = kind >= SENDS && select_tallies(all, TALLY_BYTES_LOST, number).count == 0;
    add_tallies(call, tallies);
    reader->traffic->calls[reader->traffic->n_calls++] = call;
}

/* It disturbs the order of these tallies, so it is the last to look at them. */
static ProfilePeers *list_peers(struct reader *reader, struct tally_range tallies)
{
    ProfileTraffic *traffic = reader->traffic;
    size_t most = lesser(tallies.count, listed_most(RUN_PEERS, traffic->world_size, LIMIT_PEERS));
    ProfilePeers *peers = allocate(reader, 1, sizeof *peers);
    uint32_t last = 0;

    if (!peers || tallies.count == 0)
        return NULL;
    profile_peers__init(peers);
    peers->rank_step = allocate(reader, most, sizeof *peers->rank_step);
    peers->messages = allocate(reader, most, sizeof *peers->messages);
    peers->bytes = allocate(reader, most, sizeof *peers->bytes);
    qsort(tallies.first, tallies.count, sizeof *tallies.first, order_by_bytes);
    qsort(tallies.first, most, sizeof *tallies.first, order_by_key);
    for (size_t i = 0; !reader->failed && i < tallies.count; i++) {
        uint32_t rank = tally_key_ranks(tallies.first[i].key);
        size_t at = peers->n_bytes;

        if (i >= most || rank >= traffic->world_size || rank < last
            || tallies.first[i].messages == 0) {
            traffic->unplaced_bytes += tallies.first[i].bytes;
            continue;
        }
        peers->rank_step[at] = rank - last;
        peers->messages[at] = tallies.first[i].messages;
        peers->bytes[at] = tallies.first[i].bytes;
        peers->n_rank_step = peers->n_messages = peers->n_bytes = at + 1;
        last = rank;
    }
    return peers;
}

static void read_mpi(struct reader *reader)
{
    ProfileTraffic *traffic = reader->traffic;
    struct tally_range all = read_tallies(reader);

    traffic->calls = allocate(reader, CALL_COUNT, sizeof(ProfileMpiCall *));
    if (!reader->failed) {
        struct tally_range sent = select_tallies(all, TALLY_SENT, 0);
        struct tally_range fetched = select_tallies(all, TALLY_FETCHED, 0);
        struct tally_range unplaced = select_tallies(all, TALLY_UNPLACED, 0);

        for (int call = 0; call < CALL_COUNT; call++)
            add_call(reader, all, (enum mpi_call)call);
        traffic->unplaced_bytes = unplaced.count > 0 ? unplaced.first->bytes : 0;
        traffic->sent = list_peers(reader, sent);
        traffic->fetched = list_peers(reader, fetched);
    }
    free(all.first);
}

static void add_file(ProfileFile *sum, const ProfileFile *file)
{
    sum->opens += file->opens;
    sum->reads += file->reads;
    sum->read_bytes += file->read_bytes;
    sum->read_ns += file->read_ns;
    sum->writes += file->writes;
    sum->written_bytes += file->written_bytes;
    sum->write_ns += file->write_ns;
    sum->other_ns += file->other_ns;
    sum->tiny_writes += file->tiny_writes;
    sum->tiny_ns += file->tiny_ns;
}

/* Returns NULL for a row that is not filled in. The first has no path, and is always there. */
static ProfileFile *read_file(struct reader *reader, size_t index)
{
    ProfileFile *file = allocate(reader, 1, sizeof *file);
    struct file_counts row;
    size_t length;

    if (!read_part(reader, &row, sizeof row,
                   offsetof(struct traffic_counts, files) + index * sizeof row))
        return NULL;
    length = index > 0 ? strnlen(row.path, sizeof row.path) : 0;
    if (index > 0 && (!row.ready || length == 0))
        return NULL;
    profile_file__init(file);
    if (!(file->path = allocate(reader, length + 1, 1)))
        return NULL;
    memcpy(file->path, row.path, length);
    file->opens = row.figures[FILE_OPENS];
    file->reads = row.figures[FILE_READS];
    file->read_bytes = row.figures[FILE_READ_BYTES];
    file->read_ns = ticks_to_ns(row.figures[FILE_READ_TICKS]);
    file->writes = row.figures[FILE_WRITES];
    file->written_bytes = row.figures[FILE_WRITTEN_BYTES];
    file->write_ns = ticks_to_ns(row.figures[FILE_WRITE_TICKS]);
    file->other_ns = ticks_to_ns(row.figures[FILE_OTHER_TICKS]);
    file->tiny_writes = row.figures[FILE_TINY_WRITES];
    file->tiny_ns = ticks_to_ns(row.figures[FILE_TINY_TICKS]);
    return file;
}

static void read_files(struct reader *reader)
{
    size_t count = lesser(read_number(reader, offsetof(struct traffic_counts, file_count)) + 1UL,
                          TRAFFIC_FILES);
    ProfileTraffic *traffic = reader->traffic;

    traffic->files = allocate(reader, count, sizeof(ProfileFile *));
    for (size_t i = 0; !reader->failed && i < count; i++) {
        ProfileFile *file = read_file(reader, i);

        if (file)
            traffic->files[traffic->n_files++] = file;
    }
}

static int order_files_by_time(const void *left, const void *right)
{
    const ProfileFile *a = *(ProfileFile *const *)left;
    const ProfileFile *b = *(ProfileFile *const *)right;

    return ORDER(b->read_ns + b->write_ns + b->other_ns, a->read_ns + a->write_ns + a->other_ns);
}

static int order_files_by_bytes(const void *left, const void *right)
{
    const ProfileFile *a = *(ProfileFile *const *)left;
    const ProfileFile *b = *(ProfileFile *const *)right;

    return ORDER(b->read_bytes + b->written_bytes, a->read_bytes + a->written_bytes)
               ?: strcmp(a->path, b->path);
}

/* Half of the places go by bytes, on which the ranks of a run tend to agree, and half by time. */
void traffic_keep_files(ProfileTraffic *traffic, size_t most)
{
    ProfileFile **named = traffic->files + 1;
    size_t count = traffic->n_files - 1;

    if (count <= most)
        return;
    qsort(named, count, sizeof(ProfileFile *), order_files_by_bytes);
    qsort(named + most / 2, count - most / 2, sizeof(ProfileFile *), order_files_by_time);
    for (size_t i = most; i < count; i++)
        add_file(traffic->files[0], named[i]);
    traffic->n_files = most + 1;
}

void traffic_drop_peers(ProfileTraffic *traffic)
{
    for (size_t i = 0; traffic->sent && i < traffic->sent->n_bytes; i++)
        traffic->unplaced_bytes += traffic->sent->bytes[i];
    for (size_t i = 0; traffic->fetched && i < traffic->fetched->n_bytes; i++)
        traffic->unplaced_bytes += traffic->fetched->bytes[i];
    traffic->sent = traffic->fetched = NULL;
}

static void read_world(struct reader *reader)
{
    uint32_t mpi = read_number(reader, offsetof(struct traffic_counts, mpi));
    uint32_t rank = read_number(reader, offsetof(struct traffic_counts, world_rank));
    uint32_t size = read_number(reader, offsetof(struct traffic_counts, world_size));

    if (mpi == TRAFFIC_MPI_EXACT && rank < size && size <= LIMIT_RANKS) {
        reader->traffic->world_rank = rank;
        reader->traffic->world_size = size;
    } else if (mpi != TRAFFIC_MPI_UNSEEN && mpi != TRAFFIC_MPI_UNRECOGNISED) {
        reader->failed = true;
    }
    reader->traffic->mpi = (MpiCounting)mpi;
    if (mpi == TRAFFIC_MPI_EXACT
        && read_number(reader, offsetof(struct traffic_counts, mpi_bypass)))
        reader->traffic->mpi = MPI_COUNTING__BYPASSED;
}

_Static_assert((int)FILE_BYPASS_WIDE == (int)FILE_BYPASS__BY_WIDE, "the two enums must agree");

/* A library that was not yet looked into may do anything. */
static void read_file_bypasses(struct reader *reader)
{
    reader->traffic->file_bypasses =
        read_number(reader, offsetof(struct traffic_counts, file_bypass));
    if (read_number(reader, offsetof(struct traffic_counts, mpi_bypass)) & BYPASS_SUSPECTED)
        reader->traffic->file_bypasses |= FILE_BYPASS_LIBRARY;
}

ProfileTraffic *traffic_read(int fd, uint32_t launch_ranks, struct arena *arena)
{
    struct reader reader = {.fd = fd, .arena = arena};

    if (!(reader.traffic = allocate(&reader, 1, sizeof *reader.traffic)))
        return NULL;
    profile_traffic__init(reader.traffic);
    read_world(&reader);
    if (reader.traffic->mpi == MPI_COUNTING__EXACT)
        read_mpi(&reader);
    read_files(&reader);
    read_file_bypasses(&reader);
    if (reader.failed)
        return NULL;
    traffic_keep_files(reader.traffic, listed_most(RUN_FILES, launch_ranks, LIMIT_FILES - 1));
    return reader.traffic;
}

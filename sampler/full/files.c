#include "sampler/full/files.h"

#include "common/base/hash.h"
#include "common/base/text.h"
#include "sampler/full/counting.h"
#include "sampler/full/frames.h"
#include "sampler/preload/kernel.h"
#include "sampler/preload/writer.h"

#define DESCRIPTORS 65536 /* a higher one is looked up at every call */
#define DESCRIPTOR_FOLDER "/proc/thread-self/fd/"
#define TINY_BYTES 4096

/* The first files get a row each. The other rows go to files that prove heavy, so that a program's
 * results are named even after it has read a million small files. */
#define FILES_UNASKED (TRAFFIC_FILES / 2)
#define CANDIDATES 1024
#define HEAVY_BYTES MIB
#define HEAVY_CALLS 1000

/* What a descriptor leads to; from PLACE_FIRST_ROW on, a row of the traffic counts. */
enum {
    PLACE_UNKNOWN,
    PLACE_NO_FILE,
    PLACE_FIRST_ROW,
};

static struct traffic_counts *traffic;
static _Atomic uint32_t descriptors_used; /* those from here on are all unknown */
LARGE_VARIABLE static _Atomic uint16_t places[DESCRIPTORS];
LARGE_VARIABLE static _Atomic uint8_t bytes_put_back[DESCRIPTORS];
LARGE_VARIABLE static _Atomic uint64_t path_hashes[TRAFFIC_FILES];

/* What each descriptor has added to the row of the unlisted files since it was opened. */
LARGE_VARIABLE static _Atomic uint64_t candidates[CANDIDATES][FILE_FIGURES];

/* UCX fills its shared memory with write(). */
static bool is_file_path(const char *path)
{
    return path[0] == '/' && !text_starts_with(path, "/proc/") && !text_starts_with(path, "/sys/")
           && !text_starts_with(path, "/memfd:") && !text_starts_with(path, "/dev/shm/ucx_")
           && (!text_starts_with(path, "/dev/") || text_starts_with(path, "/dev/shm/"));
}

/* Unlike stat, this asks nothing of a parallel file system's servers. */
static bool is_pipe(int fd)
{
    return RAW_SYSCALL(SYS_fcntl, fd, F_GETPIPE_SZ) > 0;
}

/* Returns the length, which is `size` if the path was cut. */
static size_t read_path(int fd, char *path, size_t size)
{
    char link[40] = DESCRIPTOR_FOLDER;
    char *digit = link + strlen(link);
    long length;

    for (int rest = fd / 10; rest > 0; rest /= 10)
        digit++;
    do {
        *digit-- = (char)('0' + fd % 10);
        fd /= 10;
    } while (fd > 0);
    length = RAW_SYSCALL(SYS_readlinkat, AT_FDCWD, link, path, size);
    return length > 0 ? (size_t)length : 0;
}

/* The process's id is part of it, because a fork's child still has its parent's hashes. */
static uint64_t hash_of(const char *path, size_t length)
{
    return hash_bytes(process.info.id, path, length) | 1;
}

/* Returns 0, the row of the unlisted files, if there is no room. */
static uint32_t find_row(const char *path, size_t length, uint32_t limit)
{
    uint64_t hash = hash_of(path, length);
    uint32_t count = traffic->file_count;
    uint32_t row;

    for (row = 1; row <= count && row < TRAFFIC_FILES; row++) {
        if (atomic_load_explicit(&path_hashes[row], memory_order_relaxed) == hash)
            return row;
    }
    if (!counting_claim(&traffic->file_count, limit - 1, &row)
        || !writer_reserve(&traffic->files[++row].scratch))
        return 0;
    for (size_t i = 0; i < length; i++)
        ((volatile char *)traffic->files[row].path)[i] = path[i];
    traffic->files[row].ready = true;
    path_hashes[row] = hash;
    return row;
}

static void remember(int fd, unsigned place)
{
    uint32_t used = descriptors_used;

    if (fd >= DESCRIPTORS)
        return;
    while (used <= (uint32_t)fd && !atomic_compare_exchange_weak(&descriptors_used, &used, fd + 1))
        continue;
    places[fd] = (uint16_t)place;
}

/* A child of vfork shares our tables but not our descriptors, so it must learn nothing. */
__attribute__((noinline)) static unsigned look_up(int fd, uint32_t row_limit)
{
    char path[sizeof traffic->files->path] = "";
    unsigned place = PLACE_NO_FILE;
    struct traffic_counts *opened;
    size_t length;

    if (!process_is_sampled())
        return PLACE_NO_FILE;
    if (!(length = read_path(fd, path, sizeof path))) {
        if (RAW_SYSCALL(SYS_faccessat, AT_FDCWD, DESCRIPTOR_FOLDER, F_OK) == 0)
            return PLACE_NO_FILE;
        counting_give_up();
    }
    if (is_file_path(path) && !is_pipe(fd) && (opened = counting_traffic())) {
        traffic = opened;
        place = PLACE_FIRST_ROW + (length < sizeof path ? find_row(path, length, row_limit) : 0);
    }
    remember(fd, place);
    return place;
}

static struct file_counts *file_at(unsigned place)
{
    return place >= PLACE_FIRST_ROW ? &traffic->files[place - PLACE_FIRST_ROW] : NULL;
}

static unsigned known_place(int fd)
{
    return fd < DESCRIPTORS ? places[fd] : PLACE_UNKNOWN;
}

static unsigned look_up_new(int fd)
{
    unsigned place = look_up(fd, FILES_UNASKED);

    if (fd < DESCRIPTORS && bytes_put_back[fd] > 0)
        bytes_put_back[fd] = 0;
    if (place == PLACE_FIRST_ROW && fd < CANDIDATES) {
        for (int i = 0; i < FILE_FIGURES; i++)
            candidates[fd][i] = 0;
    }
    return place;
}

static struct file_counts *find_file(int fd)
{
    if (fd < 0 || !counting_is_on() || counting_given_up)
        return NULL;
    return file_at(known_place(fd) ?: look_up_new(fd));
}

void files_note_bypass(int fd, enum file_bypass way)
{
    if (find_file(fd))
        counting_note_file_bypass(way);
}

void files_forget(unsigned first_fd, unsigned last_fd)
{
    for (unsigned fd = first_fd; fd <= last_fd && fd < descriptors_used; fd++) {
        if (places[fd] != PLACE_UNKNOWN)
            places[fd] = PLACE_UNKNOWN;
    }
}

static bool is_candidate(const struct io *io)
{
    return io->file == traffic->files && io->fd < CANDIDATES;
}

static void add(const struct io *io, enum file_figure figure, uint64_t amount)
{
    if (amount == 0)
        return;
    io->file->figures[figure] += amount;
    if (is_candidate(io))
        candidates[io->fd][figure] += amount;
}

/* The file takes along what it has done since it was opened. */
static void list_if_heavy(const struct io *io)
{
    _Atomic uint64_t *figures = is_candidate(io) ? candidates[io->fd] : NULL;
    struct file_counts *file;

    if (!figures || traffic->file_count >= TRAFFIC_FILES - 1
        || (figures[FILE_READ_BYTES] + figures[FILE_WRITTEN_BYTES] < HEAVY_BYTES
            && figures[FILE_READS] + figures[FILE_WRITES] < HEAVY_CALLS))
        return;
    file = file_at(look_up(io->fd, TRAFFIC_FILES));
    for (int i = 0; file && i < FILE_FIGURES; i++) {
        uint64_t amount = atomic_exchange(&figures[i], 0);

        io->file->figures[i] -= amount;
        file->figures[i] += amount;
    }
}

struct io io_begin_untimed(int fd, const void *function)
{
    const void *outer = frames_stand_for(function);

    return (struct io){.file = find_file(fd), .fd = fd, .outer = outer};
}

struct io io_begin(int fd, const void *function)
{
    struct io io = io_begin_untimed(fd, function);

    if (io.file)
        io.start = machine_ticks();
    return io;
}

struct io io_begin_direct(int fd, const void *function)
{
    struct io io = io_begin(fd, function);

    io.direct = true;
    return io;
}

struct io io_begin_open(const void *function)
{
    const void *outer = frames_stand_for(function);

    return (struct io){
        .start = counting_is_on() ? machine_ticks() : 0, .outer = outer, .direct = true};
}

/* The number may be another thread's before the call has returned, so it is forgotten twice. */
struct io io_begin_close(int fd, const void *function)
{
    struct io io = io_begin_direct(fd >= 0 && known_place(fd) ? fd : -1, function);

    io.fd = fd;
    files_forget((unsigned)fd, (unsigned)fd);
    return io;
}

static uint64_t ticks_of(const struct io *io)
{
    return io->start && !process.confined ? machine_ticks_since(io->start) : 0;
}

static bool is_counted(const struct io *io)
{
    return io->file && counting_can_write(io->file, io->direct);
}

void files_put_back(int fd)
{
    if (fd >= 0 && known_place(fd) >= PLACE_FIRST_ROW && bytes_put_back[fd] < UINT8_MAX)
        bytes_put_back[fd]++;
}

static uint64_t bytes_not_read_before(int fd, ssize_t bytes)
{
    ssize_t again = fd < DESCRIPTORS ? bytes_put_back[fd] : 0;

    if (bytes <= 0)
        return 0;
    if (again > bytes)
        again = bytes;
    if (again > 0)
        bytes_put_back[fd] -= (uint8_t)again;
    return (uint64_t)(bytes - again);
}

void io_end_read(struct io *io, ssize_t bytes)
{
    if (is_counted(io)) {
        add(io, FILE_READ_TICKS, ticks_of(io));
        add(io, FILE_READS, 1);
        add(io, FILE_READ_BYTES, bytes_not_read_before(io->fd, bytes));
        list_if_heavy(io);
    }
    frames_stand_for(io->outer);
}

static void add_write_time(const struct io *io, ssize_t flushed)
{
    uint64_t ticks = ticks_of(io);

    add(io, FILE_WRITE_TICKS, ticks);
    if (flushed > 0 && flushed < TINY_BYTES) {
        add(io, FILE_TINY_WRITES, 1);
        add(io, FILE_TINY_TICKS, ticks);
    }
}

void io_end_write(struct io *io, ssize_t bytes, ssize_t flushed)
{
    if (is_counted(io)) {
        add_write_time(io, flushed);
        add(io, FILE_WRITES, 1);
        add(io, FILE_WRITTEN_BYTES, bytes > 0 ? (uint64_t)bytes : 0);
        list_if_heavy(io);
    }
    frames_stand_for(io->outer);
}

void io_end_flush(struct io *io, ssize_t flushed)
{
    if (is_counted(io))
        add_write_time(io, flushed);
    frames_stand_for(io->outer);
}

void io_end_sync(struct io *io)
{
    if (is_counted(io))
        add(io, FILE_OTHER_TICKS, ticks_of(io));
    frames_stand_for(io->outer);
}

void io_end_close(struct io *io)
{
    files_forget((unsigned)io->fd, (unsigned)io->fd);
    io_end_sync(io);
}

void io_end_open(struct io *io, int fd, bool is_file)
{
    uint64_t ticks = ticks_of(io);

    files_forget((unsigned)fd, (unsigned)fd);
    io->fd = fd;
    io->file = is_file ? find_file(fd) : NULL;
    if (is_counted(io)) {
        add(io, FILE_OPENS, 1);
        add(io, FILE_OTHER_TICKS, ticks);
    }
    frames_stand_for(io->outer);
}

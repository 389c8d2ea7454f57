/* The wrappers of calls on descriptors. Each passes its call on under the same name. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "sampler/full/behind.h"
#include "sampler/full/files.h"
#include "sampler/full/frames.h"

#define DEFINE_TRANSFER(name, end, parameters, arguments)                                          \
    EXPORT ssize_t name(int fd, UNWRAP parameters);                                                \
    EXPORT ssize_t name(int fd, UNWRAP parameters)                                                 \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = io_begin_direct(fd, function);                                              \
        ssize_t bytes = function(fd, UNWRAP arguments);                                            \
                                                                                                   \
        end(&io, bytes);                                                                           \
        return bytes;                                                                              \
    }

static void end_write(struct io *io, ssize_t bytes)
{
    io_end_write(io, bytes, bytes);
}

#define INTO void *buffer, size_t size
#define FROM const void *buffer, size_t size
#define PIECES const struct iovec *pieces, int count

DEFINE_TRANSFER(read, io_end_read, (INTO), (buffer, size))
DEFINE_TRANSFER(pread, io_end_read, (INTO, off_t at), (buffer, size, at))
DEFINE_TRANSFER(pread64, io_end_read, (INTO, off_t at), (buffer, size, at))
DEFINE_TRANSFER(__read, io_end_read, (INTO), (buffer, size))
DEFINE_TRANSFER(__pread64, io_end_read, (INTO, off_t at), (buffer, size, at))
DEFINE_TRANSFER(__read_chk, io_end_read, (INTO, size_t room), (buffer, size, room))
DEFINE_TRANSFER(__pread_chk, io_end_read, (INTO, off_t at, size_t room), (buffer, size, at, room))
DEFINE_TRANSFER(__pread64_chk, io_end_read, (INTO, off_t at, size_t room), (buffer, size, at, room))
DEFINE_TRANSFER(readv, io_end_read, (PIECES), (pieces, count))
DEFINE_TRANSFER(preadv, io_end_read, (PIECES, off_t at), (pieces, count, at))
DEFINE_TRANSFER(preadv64, io_end_read, (PIECES, off_t at), (pieces, count, at))
DEFINE_TRANSFER(preadv2, io_end_read, (PIECES, off_t at, int flags), (pieces, count, at, flags))
DEFINE_TRANSFER(preadv64v2, io_end_read, (PIECES, off_t at, int flags), (pieces, count, at, flags))

DEFINE_TRANSFER(write, end_write, (FROM), (buffer, size))
DEFINE_TRANSFER(pwrite, end_write, (FROM, off_t at), (buffer, size, at))
DEFINE_TRANSFER(pwrite64, end_write, (FROM, off_t at), (buffer, size, at))
DEFINE_TRANSFER(__write, end_write, (FROM), (buffer, size))
DEFINE_TRANSFER(__pwrite64, end_write, (FROM, off_t at), (buffer, size, at))
DEFINE_TRANSFER(writev, end_write, (PIECES), (pieces, count))
DEFINE_TRANSFER(pwritev, end_write, (PIECES, off_t at), (pieces, count, at))
DEFINE_TRANSFER(pwritev64, end_write, (PIECES, off_t at), (pieces, count, at))
DEFINE_TRANSFER(pwritev2, end_write, (PIECES, off_t at, int flags), (pieces, count, at, flags))
DEFINE_TRANSFER(pwritev64v2, end_write, (PIECES, off_t at, int flags), (pieces, count, at, flags))

static bool opens_file(int flags)
{
    return !(flags & O_PATH) && (flags & O_TMPFILE) != O_DIRECTORY;
}

/* The mode is taken and passed on whether or not it was given. */
#define DEFINE_OPEN(name, parameters, arguments)                                                   \
    EXPORT int name(UNWRAP parameters, int flags, ...);                                            \
    EXPORT int name(UNWRAP parameters, int flags, ...)                                             \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = io_begin_open(function);                                                    \
        va_list rest;                                                                              \
        int fd;                                                                                    \
                                                                                                   \
        va_start(rest, flags);                                                                     \
        fd = function(UNWRAP arguments, flags, va_arg(rest, mode_t));                              \
        va_end(rest);                                                                              \
        io_end_open(&io, fd, opens_file(flags));                                                   \
        return fd;                                                                                 \
    }

DEFINE_OPEN(open, (const char *path), (path))
DEFINE_OPEN(open64, (const char *path), (path))
DEFINE_OPEN(__open, (const char *path), (path))
DEFINE_OPEN(__open64, (const char *path), (path))
DEFINE_OPEN(openat, (int folder, const char *path), (folder, path))
DEFINE_OPEN(openat64, (int folder, const char *path), (folder, path))

#define DEFINE_FIXED_OPEN(name, is_file, parameters, arguments)                                    \
    EXPORT int name(UNWRAP parameters);                                                            \
    EXPORT int name(UNWRAP parameters)                                                             \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = io_begin_open(function);                                                    \
        int fd = function(UNWRAP arguments);                                                       \
                                                                                                   \
        io_end_open(&io, fd, is_file);                                                             \
        return fd;                                                                                 \
    }

#define AT_FOLDER int folder, const char *path, int flags

DEFINE_FIXED_OPEN(creat, true, (const char *path, mode_t mode), (path, mode))
DEFINE_FIXED_OPEN(creat64, true, (const char *path, mode_t mode), (path, mode))
DEFINE_FIXED_OPEN(__open_2, opens_file(flags), (const char *path, int flags), (path, flags))
DEFINE_FIXED_OPEN(__open64_2, opens_file(flags), (const char *path, int flags), (path, flags))
DEFINE_FIXED_OPEN(__openat_2, opens_file(flags), (AT_FOLDER), (folder, path, flags))
DEFINE_FIXED_OPEN(__openat64_2, opens_file(flags), (AT_FOLDER), (folder, path, flags))

#define DEFINE_TEMPORARY(name, parameters, arguments)                                              \
    DEFINE_FIXED_OPEN(name, true, parameters, arguments)                                           \
    DEFINE_FIXED_OPEN(name##64, true, parameters, arguments)

DEFINE_TEMPORARY(mkstemp, (char *path), (path))
DEFINE_TEMPORARY(mkstemps, (char *path, int suffix), (path, suffix))
DEFINE_TEMPORARY(mkostemp, (char *path, int flags), (path, flags))
DEFINE_TEMPORARY(mkostemps, (char *path, int suffix, int flags), (path, suffix, flags))

/* The kernel moves the bytes from one descriptor to the other. The time goes to the writing. */
#define DEFINE_COPY(name, parameters, arguments)                                                   \
    EXPORT ssize_t name(UNWRAP parameters)                                                         \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io source = io_begin_untimed(from, function);                                       \
        struct io target = io_begin_direct(to, function);                                          \
        ssize_t bytes = function(UNWRAP arguments);                                                \
                                                                                                   \
        end_write(&target, bytes);                                                                 \
        io_end_read(&source, bytes);                                                               \
        return bytes;                                                                              \
    }

#define RANGES int from, off_t *from_at, int to, off_t *to_at, size_t size, unsigned flags

DEFINE_COPY(sendfile, (int to, int from, off_t *at, size_t size), (to, from, at, size))
DEFINE_COPY(sendfile64, (int to, int from, off_t *at, size_t size), (to, from, at, size))
DEFINE_COPY(splice, (RANGES), (from, from_at, to, to_at, size, flags))
DEFINE_COPY(copy_file_range, (RANGES), (from, from_at, to, to_at, size, flags))

#define DEFINE_ON_DESCRIPTOR(name, begin, end)                                                     \
    EXPORT int name(int fd);                                                                       \
    EXPORT int name(int fd)                                                                        \
    {                                                                                              \
        __typeof__(name) *function = BEHIND(name);                                                 \
        struct io io = begin(fd, function);                                                        \
        int result = function(fd);                                                                 \
                                                                                                   \
        end(&io);                                                                                  \
        return result;                                                                             \
    }

DEFINE_ON_DESCRIPTOR(close, io_begin_close, io_end_close)
DEFINE_ON_DESCRIPTOR(__close, io_begin_close, io_end_close)
DEFINE_ON_DESCRIPTOR(fsync, io_begin_direct, io_end_sync)
DEFINE_ON_DESCRIPTOR(fdatasync, io_begin_direct, io_end_sync)

EXPORT int dup2(int fd, int replaced)
{
    int result = BEHIND(dup2)(fd, replaced);

    files_forget((unsigned)replaced, (unsigned)replaced);
    return result;
}

EXPORT int dup3(int fd, int replaced, int flags)
{
    int result = BEHIND(dup3)(fd, replaced, flags);

    files_forget((unsigned)replaced, (unsigned)replaced);
    return result;
}

/* closedir accepts NULL, though its header tells the compiler otherwise. */
static int fd_of(DIR *volatile folder)
{
    struct aside aside = frames_step_aside();
    int fd = folder ? dirfd(folder) : -1;

    frames_step_back(aside);
    return fd;
}

EXPORT int closedir(DIR *folder)
{
    unsigned fd = (unsigned)fd_of(folder);
    int result = BEHIND(closedir)(folder);

    files_forget(fd, fd);
    return result;
}

/* A file may have been closed unseen, by a raw system call as libuv makes it. The traffic of the
 * pipe or socket that gets its number must not be taken for the file's. */
#define DEFINE_NEW(name, parameters, arguments)                                                    \
    EXPORT int name(UNWRAP parameters)                                                             \
    {                                                                                              \
        int made = BEHIND(name)(UNWRAP arguments);                                                 \
                                                                                                   \
        files_forget((unsigned)made, (unsigned)made);                                              \
        return made;                                                                               \
    }

#define DEFINE_NEW_PAIR(name, parameters, arguments)                                               \
    EXPORT int name(UNWRAP parameters)                                                             \
    {                                                                                              \
        int result = BEHIND(name)(UNWRAP arguments);                                               \
                                                                                                   \
        for (int i = 0; result == 0 && i < 2; i++)                                                 \
            files_forget((unsigned)ends[i], (unsigned)ends[i]);                                    \
        return result;                                                                             \
    }

#define SOCKET_KIND int domain, int type, int protocol
#define LISTENER int fd, __SOCKADDR_ARG peer, socklen_t *size

DEFINE_NEW(dup, (int fd), (fd))
DEFINE_NEW(socket, (SOCKET_KIND), (domain, type, protocol))
DEFINE_NEW(accept, (LISTENER), (fd, peer, size))
DEFINE_NEW(accept4, (LISTENER, int flags), (fd, peer, size, flags))
DEFINE_NEW_PAIR(pipe, (int ends[2]), (ends))
DEFINE_NEW_PAIR(pipe2, (int ends[2], int flags), (ends, flags))
DEFINE_NEW_PAIR(socketpair, (SOCKET_KIND, int ends[2]), (domain, type, protocol, ends))

#if !__GLIBC_PREREQ(2, 34)
EXPORT int close_range(unsigned first, unsigned last, int flags);
#endif

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    int result = BEHIND(close_range)(first, last, flags);

    files_forget(first, last);
    return result;
}

/* It has no way to fail, so only a program that was linked with glibc's own may find it. */
__asm__(".symver versioned_closefrom, closefrom@GLIBC_2.34");
EXPORT void versioned_closefrom(int first);
void versioned_closefrom(int first)
{
    ((void (*)(int))BEHIND_NAMED("closefrom"))(first);
    files_forget(first > 0 ? (unsigned)first : 0, UINT_MAX);
}

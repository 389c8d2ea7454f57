#include "sampler/full/bypass.h"

#include <aio.h>
#include <string.h>
#include <sys/syscall.h>

#include "sampler/full/behind.h"
#include "sampler/full/counting.h"
#include "sampler/full/files.h"
#include "sampler/preload/dynamic.h"
#include "sampler/preload/wrappers.h"
#include "sampler/unwind/object.h"

/* Kernel headers before 5.1 lack it. */
#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif

static bool sounds_like_io(const char *name)
{
    static const char *const stems[] = {"read",  "write", "get",    "put",      "printf",
                                        "scanf", "flow",  "splice", "sendfile", "copy_file"};

    for (size_t i = 0; i < sizeof stems / sizeof *stems; i++) {
        if (strstr(name, stems[i]))
            return !strstr(name, "thread") && !strstr(name, "MPI_") && !strstr(name, "mpi_");
    }
    return false;
}

void bypass_note_deep_reference(const char *name)
{
    struct dynamic own;

    if (!sounds_like_io(name))
        return;
    own = dynamic_read(object_own_map());
    if (dynamic_find_function(&own, name))
        counting_note_file_bypass(FILE_BYPASS_LIBRARY);
}

void wrappers_see_syscall(long number, int fd)
{
    switch (number) {
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
    case SYS_sendfile:
    case SYS_copy_file_range:
        files_note_bypass(fd, FILE_BYPASS_SYSTEM_CALL);
        break;
    case SYS_io_submit:
    case SYS_io_uring_enter:
        counting_note_file_bypass(FILE_BYPASS_ASYNCHRONOUS);
        break;
    case SYS_close:
        files_forget((unsigned)fd, (unsigned)fd);
        break;
    default:
        break;
    }
}

/* Every request ends in this call, however it was made. */
#define DEFINE_AIO_RETURN(name, type)                                                              \
    EXPORT ssize_t name(struct type *request)                                                      \
    {                                                                                              \
        files_note_bypass(request->aio_fildes, FILE_BYPASS_ASYNCHRONOUS);                          \
        return BEHIND(name)(request);                                                              \
    }

DEFINE_AIO_RETURN(aio_return, aiocb)
DEFINE_AIO_RETURN(aio_return64, aiocb64)

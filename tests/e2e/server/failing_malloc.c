/* Preloaded into siteprofd, it fails the one allocation that the file $SHORTAGE_FILE asks for.
 * Only threads that begin during a countdown take part: those of a request, and not the background
 * work, whose timing would move the count. With $SHORTAGE_IN, only that library's allocations
 * count. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/e2e/server/shortage.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static struct shortage *shortage;
static const char *only_library;

__attribute__((constructor)) static void map_shortage(void)
{
    int fd = open(getenv("SHORTAGE_FILE") ?: "", O_RDWR | O_CLOEXEC);

    if (fd < 0)
        abort();
    shortage = mmap(NULL, sizeof *shortage, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    only_library = getenv("SHORTAGE_IN");
    unsetenv("LD_PRELOAD");
}

static bool is_in(const void *caller, const char *library)
{
    Dl_info place;

    return dladdr(caller, &place) && strstr(place.dli_fname, library);
}

/* libmunge crashes at a failed allocation. That ends the daemon, and the node sends again. */
static bool is_spared(const void *caller)
{
    return is_in(caller, "libmunge");
}

static bool fails(const void *caller)
{
    static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
        bool decided;
        bool takes_part;
    } thread;

    if (!thread.decided)
        thread.takes_part = shortage && shortage->countdown > 0;
    thread.decided = true;
    if (!thread.takes_part || (only_library && !is_in(caller, only_library)))
        return false;
    if (atomic_fetch_sub(&shortage->countdown, 1) != 1 || is_spared(caller))
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_realloc(memory, size);
}

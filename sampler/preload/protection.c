/* Keeps the sampler's code, variables and signal stacks usable when the program protects whole
 * mappings, as an incremental checkpointer does to learn which pages change. No fault there could
 * be caught: the kernel kills a thread on whose signal stack it cannot write. */
#include <sys/mman.h>

#include "sampler/preload/addons.h"
#include "sampler/preload/next.h"
#include "sampler/preload/process.h"
#include "sampler/preload/rivals.h"
#include "sampler/preload/thread.h"
#include "sampler/unwind/memory.h"

/* From the linker. */
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));
extern const char variables_start[] __attribute__((visibility("hidden")));

typedef int protector(void *start, size_t size, int access);

static protector *next_mprotect(void)
{
    static protector *_Atomic found;

    if (!found)
        found = rival_or_libc("mprotect");
    return found;
}

static uintptr_t page_end(uintptr_t address)
{
    return (address + MEMORY_PAGE - 1) & -MEMORY_PAGE;
}

/* The lowest that ends after `from`. It begins at UINTPTR_MAX if there is none. */
static struct own_part find_own_part(uintptr_t from)
{
    uintptr_t variables = (uintptr_t)variables_start;
    struct own_part library = {(uintptr_t)__ehdr_start, variables, PROT_READ | PROT_EXEC};
    struct own_part thread = {.needs = PROT_READ | PROT_WRITE};

    thread_find_memory(from, &thread.start, &thread.end);
    thread.end = page_end(thread.end);
    if (from >= library.end)
        library = (struct own_part){variables, page_end((uintptr_t)_end), PROT_READ | PROT_WRITE};
    return addons_find_part(from,
                            from < library.end && library.start < thread.start ? library : thread);
}

static int protect_in_parts(uintptr_t from, uintptr_t end, int access)
{
    int result = 0;

    while (from < end && result == 0) {
        struct own_part part = find_own_part(from);
        bool is_ours = part.start <= from;
        uintptr_t border = is_ours ? part.end : part.start;
        uintptr_t to = border < end ? border : end;

        result = next_mprotect()((void *)from, to - from, is_ours ? access | part.needs : access);
        from = to;
    }
    return result;
}

EXPORT int mprotect(void *start, size_t size, int access)
{
    uintptr_t from = (uintptr_t)start;

    /* Another library's IFUNC resolver may call before ours has been relocated. */
    if (!next_mprotect())
        return (int)syscall(SYS_mprotect, start, size, access);
    if (!process.active || from + size <= from || find_own_part(from).start >= from + size)
        return next_mprotect()(start, size, access);
    return protect_in_parts(from, from + size, access);
}

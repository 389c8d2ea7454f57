#include "sampler/full/coarse_clock.h"

#include <dlfcn.h>
#include <string.h>

#include "sampler/preload/kernel.h"

#define PAGE_WORDS 512
#define TRIES 3 /* a tick may come between asking and looking */
#define MAPPING_NAME " [vvar]"

static const uint64_t never_shown[2];

/* Recent headers would have strtoul ask for a version that older glibcs lack. */
static uintptr_t read_address(const char *line)
{
    uintptr_t address = 0;

    for (; *line && *line != '-'; line++)
        address = address * 16 + (uintptr_t)(*line >= 'a' ? *line - 'a' + 10 : *line - '0');
    return address;
}

/* Returns NULL if there is none. Its line in the list is short, so longer ones may be cut. */
static const volatile uint64_t *find_kernel_page(void)
{
    long fd = RAW_SYSCALL(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    uintptr_t page = 0;
    char block[1024] = "";
    char line[128];
    size_t length = 0;
    long size;

    while (fd >= 0 && !page && (size = RAW_SYSCALL(SYS_read, fd, block, sizeof block)) > 0) {
        for (long i = 0; i < size && !page; i++) {
            if (block[i] != '\n') {
                line[length] = block[i];
                length += length + 1 < sizeof line;
                continue;
            }
            line[length] = '\0';
            length = 0;
            if (strstr(line, MAPPING_NAME) && strstr(line, " r--p ") && !strchr(line, '/'))
                page = read_address(line);
        }
    }
    if (fd >= 0)
        RAW_SYSCALL(SYS_close, fd);
    return (const volatile uint64_t *)page;
}

/* The page's layout differs between kernels, so the time is found by its value. */
static const volatile uint64_t *find_shown_time(struct coarse_clock *clock)
{
    const volatile uint64_t *page = find_kernel_page();

    for (int try = 0; page && try < TRIES; try++) {
        uint64_t now_ns = coarse_clock_ask(clock);

        for (size_t i = 0; i + 1 < PAGE_WORDS; i++) {
            if (page[i] == now_ns / NS_PER_S && page[i + 1] == now_ns % NS_PER_S)
                return page + i;
        }
    }
    return never_shown;
}

/* libc's clock_gettime may be that of a library which fakes the time. */
void coarse_clock_init(struct coarse_clock *clock)
{
    static const volatile uint64_t *_Atomic shown;
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);

    clock->read = vdso ? dlsym(vdso, "__vdso_clock_gettime") : NULL;
    dlerror();
    if (!clock->read)
        return;
    if (!shown)
        shown = find_shown_time(clock);
    clock->shown = shown;
    coarse_clock_ask(clock);
}

uint64_t coarse_clock_ask(struct coarse_clock *clock)
{
    struct timespec now;

    clock->read(CLOCK_MONOTONIC_COARSE, &now);
    clock->last_ns = timespec_ns(now);
    return clock->last_ns;
}

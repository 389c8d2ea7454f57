/* The sampler's side of addon.h. */
#include "sampler/preload/addons.h"

#include <errno.h>
#include <sys/mman.h>

#include "sampler/addon.h"
#include "sampler/preload/guard.h"
#include "sampler/preload/handlers.h"
#include "sampler/preload/life.h"
#include "sampler/preload/next.h"
#include "sampler/preload/opening.h"
#include "sampler/preload/process.h"
#include "sampler/preload/sample.h"
#include "sampler/preload/signal_stack.h"
#include "sampler/preload/thread.h"

/* The last two are ids of segments. A fork inherits them, but not the mapping. */
struct mapped_area {
    uint64_t *start;
    size_t size;
    struct program_headers library; /* the add-on's */
    uintptr_t bias;
    _Atomic uint64_t tried_for;
    _Atomic uint64_t opened_for;
};

struct stack_request {
    struct machine_caller caller;
    stack_user use;
    void *argument;
    bool served;
};

LARGE_VARIABLE static struct mapped_area areas[AREAS - AREA_FIRST_ADDON];

/* A child of vfork has our memory, and must not open a segment in it. */
static struct segment_header *find_segment(void)
{
    if (!process.active || process.confined)
        return NULL;
    if (writer_header_unchecked())
        return writer_header();
    return process_is_sampled() ? opening_segment() : NULL;
}

static void map_area(enum area area, size_t size)
{
    struct mapped_area *mapped = &areas[area - AREA_FIRST_ADDON];
    uint64_t *start = writer_map_far(addon_area_offset(area), size);

    if (!start)
        return;
    if (!writer_reserve(start)) {
        RAW_SYSCALL(SYS_munmap, start, size);
        return;
    }
    guard_watch(GUARDED_FIRST_ADDON + (area - AREA_FIRST_ADDON), start, size);
    *start = process.info.id;
    mapped->start = start;
    mapped->size = size;
    mapped->opened_for = process.info.id;
}

static void *find_area(enum area area, size_t size)
{
    struct mapped_area *mapped = &areas[area - AREA_FIRST_ADDON];
    uint64_t id;

    if (size > ADDON_AREA_BYTES || !find_segment())
        return NULL;
    id = process.info.id;
    if (mapped->tried_for != id && atomic_exchange(&mapped->tried_for, id) != id)
        map_area(area, size);
    return mapped->opened_for == id && guard_check(mapped->start, id) ? mapped->start : NULL;
}

static void serve(void *argument)
{
    struct stack_request *request = argument;
    ucontext_t context;

    machine_context_of_caller(&context, &request->caller);
    request->served = sample_lend_stack(&context, request->use, request->argument);
}

/* The program's own stack may have no room for a walk. */
static bool with_stack(stack_user use, void *argument)
{
    struct stack_request request = {.use = use, .argument = argument};
    stack_t stack = {.ss_flags = SS_DISABLE};
    int saved_errno = errno;
    uint64_t mask;

    if (!thread_self() || !process_is_sampled())
        return false;
    mask = kernel_change_mask(SIG_SETMASK, GUARD_SAMPLE_MASK);
    RAW_SYSCALL(SYS_sigaltstack, NULL, &stack);
    machine_note_caller(&request.caller);
    if (signal_stack_is_ours(&stack) && (stack.ss_flags & SS_ONSTACK))
        serve(&request);
    else if (signal_stack_is_ours(&stack))
        machine_call_on_stack((uintptr_t)stack.ss_sp + stack.ss_size, serve, &request);
    kernel_set_mask(mask);
    errno = saved_errno;
    return request.served;
}

static void add_code(enum area area, struct address_range code)
{
    struct mapped_area *mapped = &areas[area - AREA_FIRST_ADDON];
    struct object library;

    guard_add_code(GUARDED_FIRST_ADDON + (area - AREA_FIRST_ADDON), code);
    if (object_find(code.end - 1, &library)) {
        mapped->bias = library.bias;
        mapped->library = library.headers;
    }
}

static struct own_part part_of_library(const Elf64_Phdr *header, uintptr_t bias)
{
    uintptr_t start = bias + header->p_vaddr;

    return (struct own_part){start & -SEGMENT_PAGE,
                             (start + header->p_memsz + SEGMENT_PAGE - 1) & -SEGMENT_PAGE,
                             PROT_READ | (header->p_flags & PF_W ? PROT_WRITE : 0)
                                 | (header->p_flags & PF_X ? PROT_EXEC : 0)};
}

static bool comes_first(struct own_part part, uintptr_t from, struct own_part other)
{
    return part.end > from && part.start < other.start;
}

struct own_part addons_find_part(uintptr_t from, struct own_part other)
{
    const struct mapped_area *counts = &areas[AREA_COUNTS - AREA_FIRST_ADDON];
    struct own_part part;

    if (!process.addons)
        return other;
    for (const struct mapped_area *addon = areas; addon < areas + AREAS - AREA_FIRST_ADDON;
         addon++) {
        for (size_t i = 0; i < addon->library.count; i++) {
            part = part_of_library(&addon->library.first[i], addon->bias);
            if (addon->library.first[i].p_type == PT_LOAD && comes_first(part, from, other))
                other = part;
        }
    }
    part = (struct own_part){(uintptr_t)counts->start, (uintptr_t)counts->start + counts->size,
                             PROT_READ | PROT_WRITE};
    if (comes_first(part, from, other) && guard_check(counts->start, counts->opened_for))
        return part;
    return other;
}

static void add_stubs(uintptr_t (*origin_of)(uintptr_t pc),
                      uintptr_t (*resume_at)(uintptr_t pc, uintptr_t address))
{
    walker_add_stubs(origin_of);
    handlers_note_displaced_code(origin_of, resume_at);
}

static bool start_sampler(void (*prepare)(void))
{
    if (!life_start_after(prepare) && process.active)
        prepare();
    return process.active;
}

EXPORT const struct sampler_services siteprof_sampler_services = {
    .segment = find_segment,
    .area = find_area,
    .reserve = writer_reserve,
    .with_stack = with_stack,
    .add_code = add_code,
    .start = start_sampler,
    .is_sampled = process_is_sampled,
    .add_stubs = add_stubs,
    .confined = &process.confined,
};

#include "sampler/preload/go_runtime.h"

#include "sampler/preload/kernel.h"
#include "sampler/unwind/memory.h"
#include "sampler/unwind/object.h"

#define GO_FLAGS (SA_SIGINFO | SA_ONSTACK | SA_RESTART)
#define STANDARD_SIGNAL_BITS 0x7fffffffULL

/* Go's linker puts this among the writable data, where `go version` finds it in a stripped file. */
#define BUILD_INFO_MAGIC "\xff Go buildinf:"
#define BUILD_INFO_ALIGNMENT 16UL

static const void *_Atomic go_handler;
static const void *_Atomic other_handler; /* the last that proved not to be Go's */

static bool holds_build_info(uintptr_t start, size_t size)
{
    struct memory memory = MEMORY_UNKNOWN;
    uintptr_t at = (start + BUILD_INFO_ALIGNMENT - 1) & -BUILD_INFO_ALIGNMENT;

    for (; at + BUILD_INFO_ALIGNMENT <= start + size; at += BUILD_INFO_ALIGNMENT) {
        if (!memory_is_readable(&memory, at, BUILD_INFO_ALIGNMENT))
            return false;
        if (strncmp((const char *)at, BUILD_INFO_MAGIC, sizeof BUILD_INFO_MAGIC - 1) == 0)
            return true;
    }
    return false;
}

static bool is_in_go_file(const void *handler)
{
    struct object object;

    if (!object_find((uintptr_t)handler, &object))
        return false;
    for (size_t i = 0; i < object.headers.count; i++) {
        const Elf64_Phdr *header = &object.headers.first[i];

        if (header->p_type == PT_LOAD && header->p_flags & PF_W
            && holds_build_info(object.bias + header->p_vaddr, header->p_filesz))
            return true;
    }
    return false;
}

bool go_runtime_owns(const struct sigaction *action)
{
    const void *handler = action->sa_sigaction;
    uint64_t mask = action->sa_mask.__val[0] | UNBLOCKABLE_SIGNAL_BITS;

    if ((action->sa_flags & GO_FLAGS) != GO_FLAGS || ~mask & STANDARD_SIGNAL_BITS
        || handler == other_handler)
        return false;
    if (handler != go_handler && !is_in_go_file(handler)) {
        other_handler = handler;
        return false;
    }
    go_handler = handler;
    return true;
}

bool go_runtime_is_loaded(void)
{
    return go_handler != NULL;
}

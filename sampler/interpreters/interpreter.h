/* What each interpreter's reader gives: a way to know its file, and a way to list a thread's
 * frames. The same code runs in the signal handler and in the collector, so it allocates nothing,
 * takes no lock and never calls the interpreter. A new one is a row in merge.c and in `enum
 * source_language`. */
#ifndef SITEPROF_SAMPLER_INTERPRETERS_INTERPRETER_H
#define SITEPROF_SAMPLER_INTERPRETERS_INTERPRETER_H

#include "sampler/interpreters/exports.h"

#define INTERPRETED_FRAMES_MAX 512
#define RUNTIME_DETAIL_WORDS 12

/* An interpreter that was found in a process. */
struct runtime {
    struct interpreter_version version;
    struct address_range code;               /* of its file */
    bool alone;                              /* that file holds nothing of the program's */
    uintptr_t details[RUNTIME_DETAIL_WORDS]; /* its reader's own */
};

struct native_stack {
    const struct frame_position *positions; /* innermost first */
    unsigned depth;
    bool whole;
    uintptr_t thread; /* its pthread_t */
};

struct interpreted_frame {
    uint64_t frame; /* as the target gave it */
    unsigned host;  /* the native frame that runs it; the stack's depth if that is missing */
};

/* Innermost first, so the hosts never fall. */
struct interpreted_stack {
    unsigned depth;
    bool whole;
    struct interpreted_frame frames[INTERPRETED_FRAMES_MAX];
};

struct interpreter {
    /* Whether a file is this interpreter. If so it fills in all but the code's range and the
     * language. `name` has no folder. */
    bool (*recognise)(struct target *target, const struct exports *exports, const char *name,
                      struct runtime *runtime);

    /* Whether the thread has frames, and all of them made sense. `*hint` is the reader's own: it
     * starts at 0, and may be left from any earlier walk. */
    bool (*walk)(struct target *target, const struct runtime *runtime,
                 const struct native_stack *native, uintptr_t *hint,
                 struct interpreted_stack *stack);
};

#define HOST_NONE UINT32_MAX

/* The native frame, from `first` outwards, in whose part of the stack an address lies. Beyond the
 * end of a stack that is cut, that is its depth. HOST_NONE if the address is elsewhere. */
static inline unsigned native_stack_host(const struct native_stack *native, unsigned first,
                                         uintptr_t address)
{
    for (unsigned i = first; i + 1 < native->depth; i++) {
        if (address >= native->positions[i].sp && address < native->positions[i + 1].sp)
            return i;
    }
    return native->whole ? HOST_NONE : native->depth;
}

#endif

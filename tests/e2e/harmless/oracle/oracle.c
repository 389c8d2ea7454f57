/* A library to preload, which walks each sampled stack twice: with our walker, and with libunwind.
 * At exit it prints "oracle: STACKS EQUAL_STACKS FRAMES EQUAL_FRAMES" on stderr.
 *
 * libunwind is not safe in a signal handler, so this is for well-behaved programs only. */
#define UNW_LOCAL_ONLY
#include <errno.h>
#include <libunwind.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "sampler/segment.h"
#include "sampler/unwind/walker.h"

static _Atomic uintptr_t biases[SEGMENT_MODULES];
static _Atomic uint32_t modules;
static _Atomic unsigned long stacks, equal_stacks, frames, equal_frames;

static uint32_t index_module(const struct object *object)
{
    uint32_t index;

    for (index = 0; index < modules; index++) {
        if (biases[index] == object->bias + 1)
            return index;
    }
    index = modules++;
    biases[index] = object->bias + 1;
    return index;
}

/* The marks of a cut stack and of code in no file equal nothing. */
static uintptr_t address_of(uint64_t frame)
{
    uint32_t module = frame_module(frame);

    return module < SEGMENT_MODULES ? biases[module] - 1 + frame_address(frame) : 0;
}

static unsigned walk_with_libunwind(ucontext_t *context, uintptr_t addresses[WALK_FRAMES_MAX])
{
    unw_cursor_t cursor;
    unsigned depth = 0;

    unw_init_local2(&cursor, context, UNW_INIT_SIGNAL_FRAME);
    do {
        unw_word_t address;

        unw_get_reg(&cursor, UNW_REG_IP, &address);
        addresses[depth] = address - (depth > 0);
    } while (++depth < WALK_FRAMES_MAX && unw_step(&cursor) > 0);
    return depth;
}

static void compare_walks(int number, siginfo_t *info, void *context)
{
    uint64_t ours[WALK_FRAMES_MAX];
    uintptr_t theirs[WALK_FRAMES_MAX];
    int saved_errno = errno;
    struct frame_position positions[WALK_FRAMES_MAX];
    unsigned our_depth =
        walker_walk(context, index_module, &(struct jit_hints){0}, ours, positions);
    unsigned their_depth = walk_with_libunwind(context, theirs);
    unsigned depth = our_depth > their_depth ? our_depth : their_depth;
    unsigned equal = 0;

    (void)number;
    (void)info;
    while (equal < our_depth && equal < their_depth && address_of(ours[equal]) == theirs[equal])
        equal++;
    stacks++;
    equal_stacks += equal == depth;
    frames += depth;
    equal_frames += equal;
    errno = saved_errno;
}

__attribute__((constructor)) static void start(void)
{
    struct sigaction action = {.sa_sigaction = compare_walks, .sa_flags = SA_SIGINFO | SA_RESTART};

    object_init(_dl_find_object);
    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}

__attribute__((destructor)) static void finish(void)
{
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    dprintf(2, "oracle: %lu %lu %lu %lu\n", stacks, equal_stacks, frames, equal_frames);
}

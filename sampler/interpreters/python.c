/* Knows CPython's file and version, and finds a thread's state in it. */
#include "sampler/interpreters/python.h"

#include <string.h>

#include "common/base/text.h"
#include "sampler/interpreters/python_frames.h"

#define FIRST_WITH_DEBUG_OFFSETS 13
#define DEBUG_COOKIE "xdebugpy"
#define DEBUG_FREE_THREADED 16
#define RELEASE_CANDIDATE 0xc
#define STATES_MAX (2 * LIMIT_THREADS)

struct python_runtime {
    uintptr_t state; /* _PyRuntime */
    const struct python_layout *layout;
    struct python_thread_layout threads;
    struct address_range evaluator;
} __attribute__((may_alias));

_Static_assert(sizeof(struct python_runtime) <= RUNTIME_DETAIL_WORDS * sizeof(uintptr_t),
               "it is kept in a runtime's details");

/* Before 3.11 no variable holds the version, but each release exports something new. */
static uint8_t minor_by_exports(struct target *target, const struct exports *exports)
{
    if (exports_find(target, exports, "PyAIter_Check").start)
        return 10;
    if (exports_find(target, exports, "PyCMethod_New").start)
        return 9;
    return exports_find(target, exports, "PyConfig_Clear").start ? 8 : VERSION_UNTOLD;
}

/* Returns whether it is a release, whose layout is settled. */
static bool read_version(struct target *target, const struct exports *exports,
                         struct interpreter_version *version)
{
    uintptr_t address = exports_find(target, exports, "Py_Version").start;
    uintptr_t number = address ? target_word(target, address) : 0;

    if (!address) {
        version->major = 3;
        version->minor = minor_by_exports(target, exports);
        version->patch = VERSION_UNTOLD;
        return true;
    }
    version->major = (uint8_t)(number >> 24);
    version->minor = (uint8_t)(number >> 16);
    version->patch = (uint8_t)(number >> 8);
    return (number >> 4 & 0xf) >= RELEASE_CANDIDATE;
}

static bool has_debug_offsets(struct target *target, uintptr_t state)
{
    char cookie[sizeof DEBUG_COOKIE - 1];

    return target->read(target, state, cookie, sizeof cookie)
           && strncmp(cookie, DEBUG_COOKIE, sizeof cookie) == 0;
}

static struct python_thread_layout read_debug_offsets(struct target *target, uintptr_t state,
                                                      const struct python_thread_layout *at)
{
    return (struct python_thread_layout){
        .first_interpreter = (uint16_t)target_word(target, state + at->first_interpreter),
        .next_interpreter = (uint16_t)target_word(target, state + at->next_interpreter),
        .first_thread = (uint16_t)target_word(target, state + at->first_thread),
        .next_thread = (uint16_t)target_word(target, state + at->next_thread),
        .thread_id = (uint16_t)target_word(target, state + at->thread_id),
        .frame = (uint16_t)target_word(target, state + at->frame),
    };
}

/* Returns whether the version is known. */
static bool choose_layout(struct target *target, struct python_runtime *python,
                          struct interpreter_version *version)
{
    bool described = version->minor >= FIRST_WITH_DEBUG_OFFSETS;

    if (version->major != 3 || described != has_debug_offsets(target, python->state))
        return false;
    version->free_threaded = described && target_word(target, python->state + DEBUG_FREE_THREADED);
    python->layout = python_layout_of(version->minor, version->free_threaded);
    if (!python->layout)
        return false;
    python->threads = python->layout->threads;
    if (described)
        python->threads = read_debug_offsets(target, python->state, &python->layout->threads);
    return true;
}

static bool recognise(struct target *target, const struct exports *exports, const char *name,
                      struct runtime *runtime)
{
    struct python_runtime *python = (struct python_runtime *)runtime->details;

    python->evaluator = exports_find(target, exports, "_PyEval_EvalFrameDefault");
    if (!python->evaluator.start)
        return false;
    python->state = exports_find(target, exports, "_PyRuntime").start;
    runtime->alone = text_starts_with(name, "python3") || strcmp(name, "python") == 0
                     || text_starts_with(name, "libpython3");
    runtime->version.readable = read_version(target, exports, &runtime->version)
                                && choose_layout(target, python, &runtime->version);
    return true;
}

struct search {
    struct python_walk walk;
    const struct python_thread_layout *threads;
    struct interpreted_stack *stack;
    unsigned states; /* seen so far */
};

static bool try_state(const struct search *search, uintptr_t state)
{
    struct target *target = search->walk.target;

    return target_word(target, state + search->threads->thread_id) == search->walk.native->thread
           && python_follow_frames(
               &search->walk, target_word(target, state + search->threads->frame), search->stack);
}

/* Other threads change these lists meanwhile. A state that is missed costs one sample its frames,
 * and one that is freed has none. */
static uintptr_t search_interpreter(struct search *search, uintptr_t interpreter)
{
    struct target *target = search->walk.target;
    uintptr_t state = target_word(target, interpreter + search->threads->first_thread);

    for (; state && ++search->states < STATES_MAX;
         state = target_word(target, state + search->threads->next_thread)) {
        if (try_state(search, state))
            return state;
    }
    return 0;
}

static uintptr_t search_runtime(struct search *search, uintptr_t runtime)
{
    struct target *target = search->walk.target;
    uintptr_t interpreter = target_word(target, runtime + search->threads->first_interpreter);

    for (; interpreter && ++search->states < STATES_MAX;
         interpreter = target_word(target, interpreter + search->threads->next_interpreter)) {
        uintptr_t state = search_interpreter(search, interpreter);

        if (state)
            return state;
    }
    return 0;
}

/* The hint is the thread's state. */
static bool walk(struct target *target, const struct runtime *runtime,
                 const struct native_stack *native, uintptr_t *hint,
                 struct interpreted_stack *stack)
{
    const struct python_runtime *python = (const struct python_runtime *)runtime->details;
    struct search search = {
        .walk = {target, python->layout, runtime->code, python->evaluator, native},
        .threads = &python->threads,
        .stack = stack,
    };

    if (!*hint || !try_state(&search, *hint))
        *hint = search_runtime(&search, python->state);
    return *hint != 0;
}

const struct interpreter python_interpreter = {recognise, walk};

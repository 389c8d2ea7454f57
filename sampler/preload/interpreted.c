#include "sampler/preload/interpreted.h"

#include <pthread.h>
#include <string.h>

#include "sampler/preload/process.h"
#include "sampler/preload/source_names.h"
#include "sampler/preload/writer.h"
#include "sampler/unwind/memory.h"

#define PAGES_REMEMBERED 64

enum runtime_state {
    RUNTIME_ABSENT,
    RUNTIME_CLAIMED,
    RUNTIME_FOUND,
};

/* A fork keeps them. */
LARGE_VARIABLE static struct runtime runtimes[LANGUAGES];
static _Atomic uint32_t runtime_states[LANGUAGES];

/* For one walk: an interpreter gives its memory back at any time. */
struct own_target {
    struct target target;
    uintptr_t readable[PAGES_REMEMBERED];
};

/* Not by memcpy, which a sanitizer in the program would check. */
__attribute__((no_sanitize("address"))) static void copy_unchecked(char *to, uintptr_t from,
                                                                   size_t size)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) any_word;
    size_t done = 0;

    for (; done + sizeof(any_word) <= size; done += sizeof(any_word))
        *(any_word *)(to + done) = *(const volatile any_word *)(from + done);
    for (; done < size; done++)
        to[done] = *(const volatile char *)(from + done);
}

static bool read_own(struct target *target, uintptr_t address, void *to, size_t size)
{
    struct own_target *own = (struct own_target *)target;

    if (address < MEMORY_PAGE || address + size < address)
        return false;
    for (uintptr_t page = address & -MEMORY_PAGE; page < address + size; page += MEMORY_PAGE) {
        uintptr_t *known = &own->readable[page / MEMORY_PAGE % PAGES_REMEMBERED];

        if (*known != page && !page_is_readable(page))
            return false;
        *known = page;
    }
    copy_unchecked(to, address, size);
    return true;
}

static uint64_t make_frame(struct target *target, const struct source_function *function,
                           uint32_t line)
{
    (void)target;
    return source_frame(function->language, source_names_offset(function), line);
}

static void examine(const struct object *object)
{
    struct own_target own = {.target = {read_own, make_frame}};
    struct loaded_file file = {
        .path = object->name[0] ? object->name : process.info.executable,
        .bias = object->bias,
        .dynamic = (uintptr_t)object->map->l_ld,
        .code = {object->code_start, object->code_end},
    };
    uint32_t absent = RUNTIME_ABSENT;
    struct runtime runtime;

    if (!runtime_recognise(&own.target, &file, &runtime)
        || !atomic_compare_exchange_strong(&runtime_states[runtime.version.language], &absent,
                                           RUNTIME_CLAIMED))
        return;
    runtimes[runtime.version.language] = runtime;
    runtime_states[runtime.version.language] = RUNTIME_FOUND;
}

uint32_t interpreted_module_index(const struct object *object)
{
    uint32_t listed = writer_header_unchecked()->modules;
    uint32_t index = writer_module_index(object);

    if (index >= listed && index != MODULE_NO_FILE)
        examine(object);
    return index;
}

/* A fork has a new segment to tell. */
static void announce(const struct runtime *runtime)
{
    _Atomic uint64_t *word = &writer_header_unchecked()->areas[AREA_SOURCES].words[0];
    union interpreter_word told = {0};

    told.version = runtime->version;
    if (*word == 0)
        *word = told.word;
}

/* The native positions have served, so their room takes a copy of the native frames. */
static unsigned rewrite_frames(struct interpreted_room *room, uint64_t *frames,
                               unsigned native_depth)
{
    const struct merged_stack *merged = &room->merged;
    unsigned depth = merged->depth;

    for (unsigned i = 0; i < native_depth; i++)
        room->positions[i].pc = frames[i];
    for (unsigned i = 0; i < depth; i++) {
        unsigned number = merged->order[i];

        frames[i] = number < native_depth ? room->positions[number].pc
                                          : merged->interpreted.frames[number - native_depth].frame;
    }
    if (!merged->whole)
        frames[depth++] = frame_mark(FRAME_CUT);
    return depth;
}

static bool merge(struct interpreted_room *room, enum source_language language,
                  const struct native_stack *native)
{
    const struct runtime *runtime = &runtimes[language];
    struct own_target own = {.target = {read_own, make_frame}};

    announce(runtime);
    return runtime->version.readable && source_names_prepare()
           && runtime_merge(&own.target, runtime, native, &room->hints[language], &room->merged);
}

unsigned interpreted_add_frames(struct interpreted_room *room, uint64_t frames[WALK_FRAMES_MAX],
                                unsigned depth)
{
    bool whole = depth > 0 && frame_kind_of(frames[depth - 1]) != FRAME_CUT;
    struct native_stack native = {room->positions, depth - !whole, whole,
                                  (uintptr_t)pthread_self()};

    for (enum source_language language = 0; depth > 0 && language < LANGUAGES; language++) {
        if (runtime_states[language] == RUNTIME_FOUND && merge(room, language, &native))
            return rewrite_frames(room, frames, native.depth);
    }
    return depth;
}

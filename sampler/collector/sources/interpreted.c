#include "sampler/collector/sources/interpreted.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/hash.h"
#include "sampler/collector/sources/python_names.h"
#include "sampler/collector/sources/r_names.h"
#include "sampler/collector/sources/source.h"
#include "sampler/interpreters/merge.h"

#define FRAMES_REMEMBERED 50000

/* What is kept for one process. */
struct interpreters {
    struct map functions; /* of the state, by a ring's word or by the hash of a blocked frame */
    struct map examined;  /* modules */
    struct runtime runtimes[LANGUAGES];
};

struct remote_target {
    struct target target;
    struct collector *collector;
    struct watch *watch;
};

static const struct {
    const char *name;
    uint32_t (*function)(struct state *state, const struct loader *loader,
                         const struct source_function *function, uint32_t line);
} languages[LANGUAGES] = {
    [LANGUAGE_PYTHON] = {"Python", python_function},
    [LANGUAGE_R] = {"R", r_function},
};

const char *interpreted_language(enum source_language language)
{
    return language < LANGUAGES ? languages[language].name : "";
}

static bool prepare(struct watch *watch)
{
    if (!watch->interpreters)
        watch->interpreters = calloc(1, sizeof *watch->interpreters);
    return watch->interpreters != NULL;
}

void interpreted_release(struct watch *watch)
{
    if (!watch->interpreters)
        return;
    map_release(&watch->interpreters->functions);
    map_release(&watch->interpreters->examined);
    free(watch->interpreters);
}

static void remember(struct watch *watch, uint64_t key, uint32_t function)
{
    struct map *functions = &watch->interpreters->functions;

    if (functions->count >= FRAMES_REMEMBERED)
        map_release(functions);
    if (function)
        map_put(functions, key, function);
}

static uint32_t nameless_function(struct state *state, enum source_language language)
{
    struct source_info source = {languages[language].name, "[function with no room for its name]",
                                 "", "", .role = PROFILE_SOURCE__ROLE__GENERATED};

    return source_function(state, &source);
}

/* The program may have scribbled on the record, so it must match its key. */
static uint32_t read_record(struct state *state, const struct watch *watch, uint64_t word)
{
    union {
        struct source_record record;
        char bytes[sizeof(struct source_record) + 2UL * SOURCE_TEXT_BYTES + 1];
    } copy = {.bytes = ""};
    struct source_function function = {.language = frame_index(word), .name = copy.record.texts};
    off_t offset = (off_t)(sources_offset() + source_frame_offset(word));

    if (function.language >= LANGUAGES)
        return 0;
    if (source_frame_offset(word) == 0)
        return nameless_function(state, function.language);
    if (pread(watch->fd, &copy, sizeof copy.bytes - 1, offset) < 0
        || strlen(function.name) >= SOURCE_TEXT_BYTES)
        return 0;
    function.file = function.name + strlen(function.name) + 1;
    function.first_line = copy.record.first_line;
    if (strlen(function.file) >= SOURCE_TEXT_BYTES || source_key(&function) != copy.record.key)
        return 0;
    return languages[function.language].function(state, &watch->loader, &function,
                                                 source_frame_line(word));
}

struct frame interpreted_read_frame(struct collector *collector, struct watch *watch, uint64_t word)
{
    struct frame frame = {.kind = FRAME_SOURCE};

    if (!prepare(watch))
        return frame;
    frame.index = map_get(&watch->interpreters->functions, word);
    if (!frame.index) {
        frame.index = read_record(collector->state, watch, word);
        remember(watch, word, frame.index);
    }
    return frame;
}

static bool read_remote(struct target *target, uintptr_t address, void *to, size_t size)
{
    return remote_read(((struct remote_target *)target)->watch->remote, address, to, size);
}

/* Here a frame is its function's number, under the mark of its kind. */
static uint64_t name_remote(struct target *target, const struct source_function *function,
                            uint32_t line)
{
    const struct remote_target *remote = (struct remote_target *)target;
    uint64_t key = hash_number(source_key(function), line);
    uint32_t number = map_get(&remote->watch->interpreters->functions, key);

    if (!number) {
        number = languages[function->language].function(remote->collector->state,
                                                        &remote->watch->loader, function, line);
        remember(remote->watch, key, number);
    }
    return frame_mark(FRAME_SOURCE) | number;
}

static void examine(struct remote_target *target, uintptr_t pc)
{
    const struct image *image = remote_find(target->watch->remote, pc);
    struct runtime *runtimes = target->watch->interpreters->runtimes;
    struct loaded_file file;
    struct runtime runtime;

    if (!image || !image->dynamic)
        return;
    file =
        (struct loaded_file){image->path, image->bias, image->dynamic, {image->start, image->end}};
    if (runtime_recognise(&target->target, &file, &runtime)
        && !runtimes[runtime.version.language].version.major)
        runtimes[runtime.version.language] = runtime;
}

static void examine_new_modules(struct remote_target *target, const struct stack *stack)
{
    struct map *examined = &target->watch->interpreters->examined;

    for (unsigned i = 0; i < stack->depth; i++) {
        if (!map_get(examined, stack->places[i].module)
            && map_put(examined, stack->places[i].module, 1) == 0)
            examine(target, stack->pcs[i]);
    }
}

static bool merge(struct remote_target *target, struct thread_watch *thread,
                  const struct stack *stack, struct merged_stack *merged)
{
    static struct frame_position positions[LIMIT_STACK_DEPTH];
    struct native_stack native = {positions, stack->depth, stack->whole, thread->pthread};

    if (!thread->pthread || stack->depth == 0 || !prepare(target->watch))
        return false;
    examine_new_modules(target, stack);
    for (unsigned i = 0; i < stack->depth; i++)
        positions[i] = (struct frame_position){stack->pcs[i], stack->sps[i]};
    for (enum source_language language = 0; language < LANGUAGES; language++) {
        if (runtime_merge(&target->target, &target->watch->interpreters->runtimes[language],
                          &native, &thread->interpreter_hint, merged))
            return true;
    }
    return false;
}

static void keep_native(const struct stack *stack, struct merged_stack *merged)
{
    merged->depth = stack->depth;
    merged->whole = stack->whole;
    for (unsigned i = 0; i < stack->depth; i++)
        merged->order[i] = (uint16_t)i;
}

static struct frame frame_at(const struct stack *stack, const struct merged_stack *merged,
                             unsigned number)
{
    if (number < stack->depth)
        return (struct frame){FRAME_NATIVE, stack->places[number].module,
                              stack->places[number].address};
    return (struct frame){FRAME_SOURCE,
                          (uint32_t)merged->interpreted.frames[number - stack->depth].frame, 0};
}

size_t interpreted_blocked_frames(struct collector *collector, struct watch *watch,
                                  struct thread_watch *thread, const struct stack *stack,
                                  struct frame frames[LIMIT_STACK_DEPTH + 1])
{
    static struct merged_stack merged;
    struct remote_target target = {{read_remote, name_remote}, collector, watch};
    size_t count = 0;

    if (!merge(&target, thread, stack, &merged))
        keep_native(stack, &merged);
    if (!merged.whole)
        frames[count++] = (struct frame){.kind = FRAME_CUT};
    for (unsigned i = merged.depth; i-- > 0;)
        frames[count++] = frame_at(stack, &merged, merged.order[i]);
    return count;
}

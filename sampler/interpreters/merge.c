#include "sampler/interpreters/merge.h"

#include "common/base/text.h"
#include "sampler/interpreters/python.h"
#include "sampler/interpreters/r.h"

static const struct interpreter *const interpreters[LANGUAGES] = {
    [LANGUAGE_PYTHON] = &python_interpreter,
    [LANGUAGE_R] = &r_interpreter,
};

bool runtime_recognise(struct target *target, const struct loaded_file *file,
                       struct runtime *runtime)
{
    struct exports exports = exports_open(target, file->bias, file->dynamic);

    for (enum source_language language = 0; language < LANGUAGES; language++) {
        *runtime = (struct runtime){.version.language = (uint8_t)language, .code = file->code};
        if (interpreters[language]->recognise(target, &exports, text_file_name(file->path),
                                              runtime))
            return true;
    }
    return false;
}

static bool may_be_interpreting(const struct runtime *runtime, const struct native_stack *native)
{
    for (unsigned i = 0; i < native->depth; i++) {
        if (address_range_holds(runtime->code, native->positions[i].pc))
            return true;
    }
    return !native->whole;
}

static void add_frame(struct merged_stack *merged, unsigned number)
{
    if (merged->depth < LIMIT_STACK_DEPTH)
        merged->order[merged->depth++] = (uint16_t)number;
    else
        merged->whole = false;
}

/* The interpreter's own frames between two interpreted ones tell nothing, and are left out. */
static void interleave(const struct runtime *runtime, const struct native_stack *native,
                       struct merged_stack *merged)
{
    const struct interpreted_stack *interpreted = &merged->interpreted;
    unsigned next = 0;

    merged->depth = 0;
    merged->whole = native->whole && interpreted->whole;
    for (unsigned i = 0; i < interpreted->depth; i++) {
        for (; next < interpreted->frames[i].host; next++) {
            if (i == 0 || !runtime->alone
                || !address_range_holds(runtime->code, native->positions[next].pc))
                add_frame(merged, next);
        }
        add_frame(merged, native->depth + i);
    }
    for (; interpreted->whole && next < native->depth; next++)
        add_frame(merged, next);
}

bool runtime_merge(struct target *target, const struct runtime *runtime,
                   const struct native_stack *native, uintptr_t *hint, struct merged_stack *merged)
{
    const struct interpreter *interpreter = interpreters[runtime->version.language];

    if (!runtime->version.readable || !may_be_interpreting(runtime, native)
        || !interpreter->walk(target, runtime, native, hint, &merged->interpreted))
        return false;
    interleave(runtime, native, merged);
    return true;
}

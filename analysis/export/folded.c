/* Folded stacks, as flamegraph.pl and speedscope read them: "program;main;solve 123456". */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/export.h"
#include "common/base/buffer.h"

#define OUT_OF_MEMORY "out of memory for the stacks"

struct folded_writer {
    FILE *out;
    json_t *sums; /* microseconds by stack */
    struct buffer line;
};

static void *begin(const struct job *job, const char *folder, FILE *out, struct error *err)
{
    struct folded_writer *writer = calloc(1, sizeof *writer);

    (void)job;
    (void)folder;
    if (!writer) {
        error_set(err, OUT_OF_MEMORY);
        return NULL;
    }
    *writer = (struct folded_writer){.out = out, .sums = json_object()};
    return writer;
}

static int add_frame(struct buffer *line, const char *name)
{
    size_t start = line->size + (line->size > 0);

    if (buffer_append(line, ";", line->size > 0) < 0 || buffer_append(line, name, strlen(name)) < 0)
        return -1;
    for (char *at = line->data + start; (at = strchr(at, ';'));)
        *at = ':';
    return 0;
}

static int add_stack(struct folded_writer *writer, const struct exported_thread *thread,
                     const struct exported_stack *stack)
{
    uint32_t frames[LIMIT_STACK_DEPTH + 1];
    size_t depth = export_frames(thread, stack->call, frames);
    json_int_t sum;
    int result;

    writer->line.size = 0;
    result = add_frame(&writer->line, thread->program);
    if (depth == 0)
        result |= add_frame(&writer->line, EXPORT_UNPLACED);
    while (depth > 0)
        result |= add_frame(&writer->line,
                            thread->functions[thread->calls[frames[--depth]].function].name);
    if (result < 0)
        return -1;
    if (__builtin_add_overflow(json_integer_value(json_object_get(writer->sums, writer->line.data)),
                               stack->time_us, &sum))
        sum = INT64_MAX;
    return json_object_set_new_nocheck(writer->sums, writer->line.data, json_integer(sum));
}

static int add_thread(void *writer, const struct exported_thread *thread, struct error *err)
{
    for (size_t i = 0; i < thread->stack_count; i++) {
        if (add_stack(writer, thread, &thread->stacks[i]) < 0)
            return error_set(err, OUT_OF_MEMORY);
    }
    return 0;
}

static int end(void *context, struct error *err)
{
    struct folded_writer *writer = context;
    const json_t *sum;
    const char *stack;

    (void)err;
    json_object_foreach(writer->sums, stack, sum)
        fprintf(writer->out, "%s %lld\n", stack, json_integer_value(sum));
    json_decref(writer->sums);
    buffer_release(&writer->line);
    free(writer);
    return 0;
}

const struct export_format export_folded = {"folded",   false, begin,         NULL,
                                            add_thread, end,   &export_folded};

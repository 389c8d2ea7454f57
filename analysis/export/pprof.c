/* pprof's format. Protocol buffers that follow one another read as one, so each piece is written
 * as soon as it is known and a large job takes no memory. */
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "analysis/export/export.h"
#include "common/base/clock.h"
#include "common/format/message.h"
#include "pprof.pb-c.h"

#define LABELS 3

struct pprof_writer {
    gzFile file;
    json_t *texts;    /* their indexes in the string table */
    json_t *mappings; /* their ids, by library */
    size_t functions; /* of the catalog that are written; an id is the number plus one */
    struct buffer packed;
    bool failed;
};

static void write_piece(struct pprof_writer *writer, const PprofProfile *piece)
{
    writer->packed.size = 0;
    writer->failed |=
        message_pack(&piece->base, &writer->packed) < 0
        || gzwrite(writer->file, writer->packed.data, (unsigned)writer->packed.size) <= 0;
}

static int64_t text_index(struct pprof_writer *writer, const char *text)
{
    const json_t *known = json_object_get(writer->texts, text);
    int64_t index = (int64_t)json_object_size(writer->texts);
    PprofProfile piece = PPROF_PROFILE__INIT;

    if (known)
        return json_integer_value(known);
    writer->failed |= json_object_set_new_nocheck(writer->texts, text, json_integer(index)) < 0;
    piece.string_table = (char **)&text;
    piece.n_string_table = 1;
    write_piece(writer, &piece);
    return index;
}

static void write_header(struct pprof_writer *writer, const struct job *job, const char *processor)
{
    PprofValueType cpu = PPROF_VALUE_TYPE__INIT;
    PprofValueType time = PPROF_VALUE_TYPE__INIT;
    PprofProfile piece = PPROF_PROFILE__INIT;

    text_index(writer, "");
    cpu.type = text_index(writer, processor);
    time.type = text_index(writer, "time");
    cpu.unit = time.unit = text_index(writer, "microseconds");
    piece.sample_type = (PprofValueType *[]){&cpu, &time};
    piece.n_sample_type = 2;
    piece.time_nanos = (int64_t)(job->start_us * NS_PER_US);
    piece.duration_nanos = (int64_t)((job->end_us - job->start_us) * NS_PER_US);
    write_piece(writer, &piece);
}

static uint64_t mapping_id(struct pprof_writer *writer, const char *library)
{
    PprofMapping mapping = PPROF_MAPPING__INIT;
    PprofProfile piece = PPROF_PROFILE__INIT;

    if (!*library || json_object_get(writer->mappings, library))
        return (uint64_t)json_integer_value(json_object_get(writer->mappings, library));
    mapping.id = json_object_size(writer->mappings) + 1;
    mapping.filename = text_index(writer, library);
    mapping.has_functions = true;
    writer->failed |=
        json_object_set_new_nocheck(writer->mappings, library, json_integer((json_int_t)mapping.id))
        < 0;
    piece.mapping = (PprofMapping *[]){&mapping};
    piece.n_mapping = 1;
    write_piece(writer, &piece);
    return mapping.id;
}

static void write_function(struct pprof_writer *writer, const char *name, const char *library)
{
    PprofFunction function = PPROF_FUNCTION__INIT;
    PprofLocation location = PPROF_LOCATION__INIT;
    PprofLine line = PPROF_LINE__INIT;
    PprofProfile piece = PPROF_PROFILE__INIT;

    function.id = location.id = line.function_id = ++writer->functions;
    function.name = text_index(writer, name);
    location.mapping_id = mapping_id(writer, library);
    location.line = (PprofLine *[]){&line};
    piece.function = (PprofFunction *[]){&function};
    piece.location = (PprofLocation *[]){&location};
    location.n_line = piece.n_function = piece.n_location = 1;
    write_piece(writer, &piece);
}

static void *begin_for(const char *processor, const struct job *job, FILE *out, struct error *err)
{
    struct pprof_writer *writer = calloc(1, sizeof *writer);

    if (!writer || !(writer->file = gzdopen(dup(fileno(out)), "wb"))) {
        error_set(err, "cannot begin the profile (%s)", strerror(errno));
        free(writer);
        return NULL;
    }
    writer->texts = json_object();
    writer->mappings = json_object();
    write_header(writer, job, processor);
    write_function(writer, EXPORT_UNPLACED, "");
    mapping_id(writer, job->runs[0].program); /* pprof takes the first for the program */
    return writer;
}

static void *begin(const struct job *job, const char *folder, FILE *out, struct error *err)
{
    (void)folder;
    return begin_for("cpu", job, out, err);
}

static void *begin_of_gpu(const struct job *job, const char *folder, FILE *out, struct error *err)
{
    (void)folder;
    return begin_for("gpu", job, out, err);
}

static int check(const struct pprof_writer *writer, struct error *err)
{
    return writer->failed ? error_set(err, "cannot write the profile (%s)", strerror(errno)) : 0;
}

static int add_node(void *context, const struct exported_thread *first, struct error *err)
{
    struct pprof_writer *writer = context;

    while (writer->functions < first->function_count)
        write_function(writer, first->functions[writer->functions].name,
                       first->functions[writer->functions].library);
    return check(writer, err);
}

static PprofLabel make_label(struct pprof_writer *writer, const char *key, const char *text,
                             uint32_t number)
{
    PprofLabel label = PPROF_LABEL__INIT;
    char digits[16];

    snprintf(digits, sizeof digits, "%u", number);
    label.key = text_index(writer, key);
    label.str = text_index(writer, text ? text : digits);
    return label;
}

static void write_sample(struct pprof_writer *writer, const struct exported_thread *thread,
                         const struct exported_stack *stack, PprofLabel **labels)
{
    uint32_t frames[LIMIT_STACK_DEPTH + 1];
    uint64_t locations[LIMIT_STACK_DEPTH + 1] = {FUNCTION_UNPLACED_CPU + 1};
    size_t depth = export_frames(thread, stack->call, frames);
    PprofSample sample = PPROF_SAMPLE__INIT;
    PprofProfile piece = PPROF_PROFILE__INIT;

    for (size_t i = 0; i < depth; i++)
        locations[i] = thread->calls[frames[i]].function + 1ULL;
    sample.location_id = locations;
    sample.n_location_id = depth ? depth : 1;
    sample.value = (int64_t[]){(int64_t)stack->cpu_us, (int64_t)stack->time_us};
    sample.n_value = 2;
    sample.label = labels;
    sample.n_label = LABELS;
    piece.sample = (PprofSample *[]){&sample};
    piece.n_sample = 1;
    write_piece(writer, &piece);
}

static int add_thread(void *writer, const struct exported_thread *thread, struct error *err)
{
    PprofLabel program = make_label(writer, "program", thread->program, 0);
    PprofLabel rank = make_label(writer, "rank", NULL, thread->rank);
    PprofLabel number = make_label(writer, "thread", NULL, thread->thread);

    for (size_t i = 0; i < thread->stack_count; i++)
        write_sample(writer, thread, &thread->stacks[i],
                     (PprofLabel *[LABELS]){&program, &rank, &number});
    return check(writer, err);
}

static int end(void *context, struct error *err)
{
    struct pprof_writer *writer = context;
    int result;

    writer->failed |= gzclose(writer->file) != Z_OK;
    result = check(writer, err);
    json_decref(writer->texts);
    json_decref(writer->mappings);
    buffer_release(&writer->packed);
    free(writer);
    return result;
}

static const struct export_format of_gpu = {"pprof",    false, begin_of_gpu, add_node,
                                            add_thread, end,   NULL};

const struct export_format export_pprof = {"pprof",    false, begin,  add_node,
                                           add_thread, end,   &of_gpu};

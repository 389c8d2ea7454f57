/* Loops and the use of vectors as JSON. */
#include <inttypes.h>
#include <math.h>

#include "analysis/sections/lines/lines.h"
#include "analysis/sections/loops/loops.h"
#include "common/base/bounds.h"
#include "common/base/text.h"

#define LOOPS_LISTED_MAX 40
#define OUTER_LISTED_MAX 8
#define SHARE_MIN 0.002

static void put_lines(struct fields *object, const struct loop_row *loop)
{
    put_place(object, &loop->place);
    put_amount(object, "last_line",
               loop->place.line ? (double)greater(loop->last_line, loop->place.line) : NAN);
    put_text(object, "address", phrase("0x%" PRIx64, loop->function->offset + loop->offset).text);
}

/* A compiler that copies part of a loop can leave two, one inside the other. */
static bool is_same_in_source(const struct loop_row *a, const struct loop_row *b)
{
    return b && a->place.line && a->place.line == b->place.line && a->place.file == b->place.file
           && a->place.call_line == b->place.call_line;
}

/* Nodes that disagree on the nesting could make a circle of it, so the walk is bounded. */
static void put_nesting(struct fields *object, const struct loop_row *loop, double whole_s)
{
    const struct loop_row *outer = loop->outer;
    struct fields list = {json_array()};
    unsigned depth = 1;

    for (size_t steps = 0; outer && steps < LIMIT_LOOPS; steps++, outer = outer->outer) {
        struct fields fields;

        if (is_same_in_source(outer, loop) || is_same_in_source(outer, outer->outer)
            || depth++ > OUTER_LISTED_MAX)
            continue;
        fields.json = json_object();
        put_lines(&fields, outer);
        put_figure(&fields, "total_pct", share_of(outer->total_s, whole_s));
        put_item(&list, fields.json);
    }
    put_count(object, "depth", depth);
    put_json(object, "innermost", json_boolean(loop->innermost));
    put_json(object, "outer", list.json);
}

static json_t *loop_to_json(const struct loop_row *loop, double whole_s)
{
    struct fields object = {json_object()};

    put_text(&object, "function", loop->function->name);
    put_text(&object, "library", text_file_name(loop->function->path));
    put_figure(&object, "cpu_s", loop->cpu_s);
    put_figure(&object, "share_pct", share_of(loop->cpu_s, whole_s));
    put_figure(&object, "total_pct", share_of(loop->total_s, whole_s));
    put_count(&object, "vector_bits", loop_vector_bits(loop));
    put_json(&object, "floating_point", json_boolean(loop_is_floating(loop)));
    put_lines(&object, loop);
    put_nesting(&object, loop, whole_s);
    put_text(&object, "compiler", loop->function->compiler);
    put_json(&object, "unoptimized", json_boolean(loop->function->unoptimized));
    return object.json;
}

static double widest_bits(InstructionSet cpu)
{
    switch (cpu) {
    case INSTRUCTION_SET__SSE:
        return 128;
    case INSTRUCTION_SET__AVX:
    case INSTRUCTION_SET__AVX2:
        return 256;
    case INSTRUCTION_SET__AVX512:
        return 512;
    default:
        return NAN;
    }
}

static json_t *vectors_to_json(const struct run *run)
{
    const struct loops *loops = loops_of(run);
    const double *work_s = loops->work_s;
    struct fields object = {json_object()};

    put_json(&object, "has_decoder", json_boolean(!loops->no_decoder));
    put_amount(&object, "cpu_bits", widest_bits(loops->cpu));
    put_figure(&object, "cpu_s", loops_whole_s(run));
    put_figure(&object, "float_scalar_s", work_s[PROFILE_LOOPS__WORK__FLOAT_SCALAR]);
    put_figure(&object, "float_128_s", work_s[PROFILE_LOOPS__WORK__FLOAT_128]);
    put_figure(&object, "float_256_s", work_s[PROFILE_LOOPS__WORK__FLOAT_256]);
    put_figure(&object, "float_512_s", work_s[PROFILE_LOOPS__WORK__FLOAT_512]);
    put_figure(&object, "other_vector_s",
               work_s[PROFILE_LOOPS__WORK__OTHER_128] + work_s[PROFILE_LOOPS__WORK__OTHER_256]
                   + work_s[PROFILE_LOOPS__WORK__OTHER_512]);
    put_figure(&object, "plain_s", work_s[PROFILE_LOOPS__WORK__PLAIN]);
    put_figure(&object, "undecoded_s", loops->undecoded_s);
    return object.json;
}

void loops_to_json(struct fields *object, const struct run_json *view)
{
    const struct loops *loops = loops_of(view->run);
    size_t most = lesser(loops->count, lesser(view->bounds->functions, LOOPS_LISTED_MAX));
    double whole_s = loops_whole_s(view->run);
    struct fields list = {json_array()};

    for (size_t i = 0; i < most && loops->rows[i]->cpu_s >= SHARE_MIN * whole_s; i++)
        put_item(&list, loop_to_json(loops->rows[i], whole_s));
    put_json(object, "loops", list.json);
    put_json(object, "vectors", loops->measured ? vectors_to_json(view->run) : json_null());
}

#include "analysis/sections/loops/loops.h"

#include <math.h>
#include <string.h>

#include "analysis/core/charge.h"
#include "analysis/core/section.h"
#include "analysis/sections/lines/lines.h"
#include "analysis/sections/stops/stops.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "common/format/extension.h"

#define CPU_US_MAX (LIMIT_DURATION_US * LIMIT_THREADS)

/* What a leader has. Outer loops come before their inner ones. */
struct led_loops {
    struct loops sums;
    struct loop_row *rows;
    size_t count;
};

struct process_loops {
    struct led_loops *led; /* NULL for most */
};

static struct process_loops *data_of(const struct process_record *process)
{
    return process_data(process, SECTION_LOOPS);
}

static bool has_loops(const ProfileProcess *process)
{
    return extension_is_present(&process->base, &profile_loops__descriptor);
}

static bool work_is_sound(const uint64_t *work_us, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (work_us[i] > CPU_US_MAX)
            return false;
    }
    return true;
}

static bool code_is_sound(const ProfileLoops__Code *code, const NodeProfile *profile)
{
    return code->function < profile->n_functions && profile->functions[code->function]->module
           && code->cpu_us <= CPU_US_MAX;
}

static bool loop_is_sound(const ProfileLoops *message, size_t index, const NodeProfile *profile)
{
    const ProfileLoops__Loop *loop = message->loops[index];

    return loop->code < message->n_codes && loop->outer <= index && loop->total_us <= CPU_US_MAX
           && work_is_sound(loop->work_us, loop->n_work_us)
           && (!loop->place || line_is_sound(loop->place, profile));
}

static bool is_sound(const ProfileProcess *process, const NodeProfile *profile)
{
    ProfileLoops *message;
    bool sound;

    if (!has_loops(process))
        return true;
    message = extension_unpack(&process->base, &profile_loops__descriptor);
    sound = message && message->n_codes <= LIMIT_LOOPS && message->n_loops <= LIMIT_LOOPS
            && message->undecoded_us <= CPU_US_MAX
            && work_is_sound(message->work_us, message->n_work_us);
    for (size_t i = 0; sound && i < message->n_codes; i++)
        sound = code_is_sound(message->codes[i], profile);
    for (size_t i = 0; sound && i < message->n_loops; i++)
        sound = loop_is_sound(message, i, profile);
    extension_destroy(message);
    return sound;
}

/* Returns their sum. Kinds that a later release may add are left out. */
static double read_work(const uint64_t *work_us, size_t count, double work_s[WORK_KINDS])
{
    double sum_s = 0;

    for (size_t kind = 0; kind < count && kind < WORK_KINDS; kind++) {
        work_s[kind] = seconds_of(work_us[kind]);
        sum_s += work_s[kind];
    }
    return sum_s;
}

static struct compiled_function read_code(struct analysis *analysis,
                                          const struct digestion *digestion,
                                          const ProfileLoops__Code *code)
{
    const ProfileFunction *function = digestion->profile->functions[code->function];
    const ProfileModule *module = digestion->profile->modules[function->module - 1];
    const char *name = line_function_name(analysis->catalog, digestion, code->function);
    const char *path = catalog_text(analysis->catalog, module->path);
    enum group group = rules_function_group(analysis->rules, name, text_file_name(path));

    return (struct compiled_function){
        .name = name,
        .path = path,
        .build = hash_bytes(0, module->build_id.data ?: (uint8_t *)"", module->build_id.len),
        .offset = function->offset,
        .compiler = catalog_text(analysis->catalog, code->compiler),
        .can_rebuild = code->users_own && group == GROUP_USER,
        .unoptimized = code->unoptimized,
        .only_sse = code->only_sse,
    };
}

static void add_blame(struct blamed_time *sum, struct blamed_time part)
{
    sum->cpu_s += part.cpu_s;
    if (part.most_s > sum->most_s) {
        sum->most_s = part.most_s;
        sum->function = part.function;
    }
}

static void read_loop(struct analysis *analysis, const struct digestion *digestion,
                      const ProfileLoops__Loop *loop, struct loop_row *row)
{
    row->offset = loop->offset;
    row->innermost = loop->innermost;
    row->on_arrays = loop->on_arrays;
    row->place = loop->place ? line_digest(analysis->catalog, digestion, loop->place)
                             : (struct line_row){.file = "", .call_file = "", .inlined = ""};
    row->last_line = loop->last_line;
    row->cpu_s = read_work(loop->work_us, loop->n_work_us, row->work_s);
    row->total_s = fmax(seconds_of(loop->total_us), row->cpu_s);
}

static int keep_loops(struct analysis *analysis, const struct digestion *digestion,
                      const ProfileLoops *message)
{
    struct arena *arena = &analysis->arena;
    struct compiled_function *functions = arena_array(arena, message->n_codes, sizeof *functions);
    struct loop_row *rows = arena_array(arena, message->n_loops, sizeof *rows);
    struct led_loops *led = arena_array(arena, 1, sizeof *led);

    if (!functions || !rows || !led)
        return -1;
    *led = (struct led_loops){.rows = rows, .count = message->n_loops};
    led->sums.no_decoder = message->no_decoder;
    led->sums.cpu = digestion->profile->instruction_set;
    led->sums.undecoded_s = seconds_of(message->undecoded_us);
    read_work(message->work_us, message->n_work_us, led->sums.work_s);
    for (size_t i = 0; i < message->n_codes; i++) {
        double cpu_s = seconds_of(message->codes[i]->cpu_us);

        functions[i] = read_code(analysis, digestion, message->codes[i]);
        if (functions[i].unoptimized && functions[i].can_rebuild)
            add_blame(&led->sums.unoptimized, (struct blamed_time){cpu_s, cpu_s, &functions[i]});
    }
    for (size_t i = 0; i < message->n_loops; i++) {
        const ProfileLoops__Loop *loop = message->loops[i];

        rows[i].function = &functions[loop->code];
        rows[i].outer = loop->outer ? &rows[loop->outer - 1] : NULL;
        read_loop(analysis, digestion, loop, &rows[i]);
    }
    data_of(digestion->record)->led = led;
    return 0;
}

static int digest(struct analysis *analysis, const struct digestion *digestion)
{
    ProfileLoops *message;
    int result;

    if (!has_loops(digestion->process))
        return 0;
    message = extension_unpack(&digestion->process->base, &profile_loops__descriptor);
    result = message ? keep_loops(analysis, digestion, message) : -1;
    extension_destroy(message);
    return result;
}

static void add_sums(struct loops *all, const struct loops *part)
{
    all->cpu = all->measured && all->cpu < part->cpu ? all->cpu : part->cpu;
    all->measured = true;
    all->no_decoder |= part->no_decoder;
    all->undecoded_s += part->undecoded_s;
    for (size_t kind = 0; kind < WORK_KINDS; kind++)
        all->work_s[kind] += part->work_s[kind];
    add_blame(&all->unoptimized, part->unoptimized);
}

/* Ranks may load one build by several paths. */
static int order_by_code(const void *left, const void *right)
{
    const struct loop_row *a = *(const struct loop_row *const *)left;
    const struct loop_row *b = *(const struct loop_row *const *)right;

    return ORDER(a->function->offset, b->function->offset)
               ?: ORDER(a->offset, b->offset)
               ?: ORDER(a->function->build, b->function->build)
               ?: strcmp(a->function->name, b->function->name)
               ?: strcmp(text_file_name(a->function->path), text_file_name(b->function->path));
}

static int order_by_time(const void *left, const void *right)
{
    const struct loop_row *a = *(const struct loop_row *const *)left;
    const struct loop_row *b = *(const struct loop_row *const *)right;

    return ORDER(b->cpu_s, a->cpu_s) ?: order_by_code(left, right);
}

/* One node may have had no time to look up the lines. */
static void add_row(struct loop_row *sum, const struct loop_row *part)
{
    if (!sum->place.line && part->place.line) {
        sum->place = part->place;
        sum->last_line = part->last_line;
        sum->function = part->function;
    }
    for (size_t kind = 0; kind < WORK_KINDS; kind++)
        sum->work_s[kind] += part->work_s[kind];
    sum->cpu_s += part->cpu_s;
    sum->total_s += part->total_s;
}

/* `rows` are in the order of their code. Each is replaced by the sum of its kind; returns how many
 * those are, or -1. */
static long fold_rows(struct arena *arena, const struct loop_row **rows, size_t count)
{
    struct loop_row *sum = NULL;
    long kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && order_by_code(&rows[kept - 1], &rows[i]) == 0) {
            add_row(sum, rows[i]);
            continue;
        }
        sum = arena_array(arena, 1, sizeof *sum);
        if (!sum)
            return -1;
        *sum = *rows[i];
        rows[kept++] = sum;
    }
    return kept;
}

/* A sum's outer loop is still one node's. Its own sum is found by its code. */
static void link_sums(const struct loop_row **sums, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct loop_row *sum = (struct loop_row *)sums[i];
        const struct loop_row **outer =
            sum->outer ? bsearch(&sum->outer, sums, count, sizeof(struct loop_row *), order_by_code)
                       : NULL;

        sum->outer = outer ? *outer : NULL;
    }
}

static int keep_sums(struct arena *arena, const struct loop_row **rows, size_t count,
                     struct loops *loops)
{
    long kept = fold_rows(arena, rows, count);

    loops->rows = kept < 0 ? NULL : arena_array(arena, (size_t)kept, sizeof(struct loop_row *));
    if (!loops->rows)
        return -1;
    link_sums(rows, (size_t)kept);
    for (long i = 0; i < kept; i++) {
        if (rows[i]->cpu_s > 0)
            loops->rows[loops->count++] = rows[i];
    }
    qsort(loops->rows, loops->count, sizeof(struct loop_row *), order_by_time);
    return 0;
}

static int merge(struct analysis *analysis, struct run *run)
{
    struct loops *loops = run->sections[SECTION_LOOPS];
    VECTOR(const struct loop_row *) rows = {0};
    int result = 0;

    for (size_t i = 0; i < run->ranks_reported; i++) {
        const struct led_loops *led = data_of(run->processes[i])->led;

        if (!led || !leads_within_run(run->processes[i]))
            continue;
        add_sums(loops, &led->sums);
        for (size_t k = 0; k < led->count; k++)
            result |= vector_push(&rows, &led->rows[k]);
    }
    vector_sort(&rows, order_by_code);
    if (result == 0 && rows.count > 0)
        result = keep_sums(&analysis->arena, rows.items, rows.count, loops);
    vector_release(&rows);
    return result;
}

unsigned loop_vector_bits(const struct loop_row *loop)
{
    double vector_s = 0;
    double most_s = 0;
    unsigned bits = 0;

    for (unsigned width = 0; width < 3; width++) {
        double width_s = loop->work_s[PROFILE_LOOPS__WORK__FLOAT_128 + width]
                         + loop->work_s[PROFILE_LOOPS__WORK__OTHER_128 + width];

        vector_s += width_s;
        bits = width_s > most_s ? 128U << width : bits;
        most_s = fmax(most_s, width_s);
    }
    return vector_s > loop->cpu_s / 2 ? bits : 0;
}

bool loop_is_floating(const struct loop_row *loop)
{
    double floating_s = 0;

    for (unsigned kind = PROFILE_LOOPS__WORK__FLOAT_SCALAR; kind <= PROFILE_LOOPS__WORK__FLOAT_512;
         kind++)
        floating_s += loop->work_s[kind];
    return floating_s >= loop->cpu_s / 2;
}

/* The samples and the run's CPU time come from different readings, so either can be the larger. */
double loops_whole_s(const struct run *run)
{
    const struct loops *loops = loops_of(run);
    double sampled_s = loops->undecoded_s;

    for (size_t kind = 0; kind < WORK_KINDS; kind++)
        sampled_s += loops->work_s[kind];
    return fmax(sampled_s, run_sampled_cpu_s(run));
}

const struct section loops_section = {
    .name = "loops",
    .extension = &profile_loops__descriptor,
    .process_size = sizeof(struct process_loops),
    .run_size = sizeof(struct loops),
    .is_sound = is_sound,
    .digest = digest,
    .merge = merge,
    .to_json = loops_to_json,
    .text = &loops_text,
};

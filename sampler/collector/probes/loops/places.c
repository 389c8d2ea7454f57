#include "sampler/collector/probes/loops/places.h"

#include <stdio.h>
#include <string.h>

#include "common/base/order.h"
#include "sampler/collector/core/errand.h"
#include "sampler/collector/probes/loops/hot_code.h"
#include "sampler/collector/symbols/debug_info.h"

#define QUESTIONS_MAX 1000
#define BODY_LOOKS 64
#define BODY_STEP_BYTES_MIN 4

struct question {
    struct hot_function *hot;
    uint32_t module;
    uint16_t loop; /* 0 asks for the compiler */
};

struct answer {
    size_t index; /* of its question */
    struct source_place place;
    uint32_t last_line;
    char compiler[320];
};

struct query {
    const struct active_probe *probe;
    VECTOR(struct question) questions;
    struct map asked;
};

/* A loop of a function that begins at `start`. */
struct sought {
    const struct debug_info *info;
    const struct outline *outline;
    uint64_t start;
    uint16_t loop;
};

static unsigned inlining_depth(const struct source_place *place)
{
    unsigned depth = place->inlined[0] != '\0';

    for (const char *at = place->inlined; (at = strstr(at, " < ")); at++)
        depth++;
    return depth;
}

/* A loop's condition stands above its breaks, and outside the functions that it calls. */
static void find_condition(const struct sought *sought, struct source_place *best)
{
    const struct loop *loop = outline_loop(sought->outline, sought->loop);

    for (size_t i = 0; i < greater(loop->branch_count, 1); i++) {
        uint32_t offset = loop->branch_count > 0 ? loop->branches[i] : loop->offset;
        struct source_place place = {0};
        int order;

        debug_info_place(sought->info, sought->start + offset, &place);
        order =
            ORDER(inlining_depth(&place), inlining_depth(best)) ?: ORDER(place.line, best->line);
        if (place.line && (!best->line || order < 0))
            *best = place;
    }
}

/* The line that `place` has in the same function and file as `condition`, or 0. */
static uint32_t line_beside(const struct source_place *condition, const struct source_place *place)
{
    if (strcmp(place->inlined, condition->inlined) == 0 && place->call_line == condition->call_line)
        return strcmp(place->file, condition->file) == 0 ? place->line : 0;
    if (!condition->inlined[0] && strcmp(place->call_file, condition->file) == 0)
        return place->call_line;
    return 0;
}

/* Returns the new last line. Reading the scopes is dear, and most lines tell nothing new. */
static uint32_t extend_lines(const struct sought *sought, const struct source_place *condition,
                             uint64_t address, uint32_t last)
{
    uint32_t line = debug_info_line(sought->info, address);
    struct source_place place = {0};

    if (line >= condition->line && line <= last)
        return last;
    debug_info_place(sought->info, address, &place);
    return (uint32_t)greater(last, line_beside(condition, &place));
}

/* 0 if the stretch is not in the loop. */
static uint32_t bytes_in_loop(const struct sought *sought, size_t index)
{
    const struct outline *outline = sought->outline;
    const struct code_stretch *stretch = &outline->stretches.items[index];
    uint32_t end = index + 1 < outline->stretches.count ? stretch[1].offset : outline->size;

    return outline_is_within(outline, stretch->loop, sought->loop) ? end - stretch->offset : 0;
}

/* Looks at evenly spread bytes of the loop. */
static uint32_t find_last_line(const struct sought *sought, const struct source_place *condition)
{
    size_t count = sought->outline->stretches.count;
    uint32_t last = condition->line;
    uint64_t size = 0;
    uint64_t step;
    uint64_t next = 0;

    for (size_t i = 0; i < count; i++)
        size += bytes_in_loop(sought, i);
    step = greater(size / BODY_LOOKS, BODY_STEP_BYTES_MIN);
    for (size_t i = 0; i < count; i++) {
        uint64_t start = sought->start + sought->outline->stretches.items[i].offset;
        uint32_t bytes = bytes_in_loop(sought, i);

        for (; next < bytes; next += step)
            last = extend_lines(sought, condition, start + next, last);
        next -= bytes;
    }
    return last;
}

static void answer_query(void *context, int out_fd)
{
    const struct query *query = context;
    const struct collector *collector = query->probe->collector;
    struct debug_info info = {0};

    for (size_t i = 0; i < query->questions.count; i++) {
        const struct question *question = &query->questions.items[i];
        struct sought sought = {&info, &question->hot->outline,
                                collector->state->functions[question->hot->function].offset,
                                question->loop};
        struct answer answer = {.index = i};

        debug_info_turn_to(&info, collector->symbolizer, question->module);
        if (question->loop)
            find_condition(&sought, &answer.place);
        else
            snprintf(answer.compiler, sizeof answer.compiler, "%s",
                     debug_info_compiler(&info, sought.start));
        if (answer.place.line)
            answer.last_line = find_last_line(&sought, &answer.place);
        if (errand_answer(out_fd, &answer, sizeof answer) < 0)
            return;
    }
}

static void keep_answer(void *context, const void *bytes)
{
    const struct query *query = context;
    const struct answer *answer = bytes;
    const struct question *question = &query->questions.items[answer->index];
    struct state *state = query->probe->collector->state;

    if (!question->loop)
        question->hot->compiler = state_add_text(state, answer->compiler);
    question->hot->places[question->loop] = (struct loop_place){
        .looked_up = true,
        .file = state_add_text(state, answer->place.file),
        .line = answer->place.line,
        .last_line = answer->last_line,
        .inlined = state_add_text(state, answer->place.inlined),
        .call_file = state_add_text(state, answer->place.call_file),
        .call_line = answer->place.call_line,
    };
}

/* As with lines, only the user's code is looked up: the libraries' debug files are costly. */
static void ask(struct query *query, struct hot_function *hot, uint16_t loop)
{
    uint64_t key = key_pair(hot->function, loop);
    struct question question = {
        hot, query->probe->collector->state->functions[hot->function].module, loop};

    if (hot->places[loop].looked_up || query->questions.count == QUESTIONS_MAX
        || map_get(&query->asked, key))
        return;
    if (hot_code_group(query->probe, hot->function) != GROUP_USER)
        hot->places[loop].looked_up = true;
    else if (map_put(&query->asked, key, 1) == 0)
        (void)vector_push(&query->questions, question);
}

static int order_by_code(const void *left, const void *right)
{
    const struct question *a = left;
    const struct question *b = right;

    return ORDER(a->module, b->module) ?: ORDER(a->hot, b->hot) ?: ORDER(a->loop, b->loop);
}

void loop_places_look_up(const struct active_probe *self)
{
    static const struct errand errand = {answer_query, keep_answer, sizeof(struct answer)};
    struct addresses addresses = hot_code_addresses(self);
    struct query query = {.probe = self};

    for (uint32_t i = 1; i <= addresses.count; i++) {
        const struct code_stretch *stretch = hot_code_stretch(self, &addresses.rows[i]);
        struct hot_function *hot = hot_code_find(self->node, addresses.rows[i].function);

        if (!stretch)
            continue;
        ask(&query, hot, 0);
        for (uint16_t loop = stretch->loop; loop; loop = outline_loop(&hot->outline, loop)->outer)
            ask(&query, hot, loop);
    }
    vector_sort(&query.questions, order_by_code);
    if (query.questions.count > 0)
        errand_run(&errand, &query, self->collector->state);
    vector_release(&query.questions);
    map_release(&query.asked);
}

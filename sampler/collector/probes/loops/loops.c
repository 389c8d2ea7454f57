/* The loops in which a run's samples fell, and how wide their instructions are. */
#include <string.h>

#include "common/base/order.h"
#include "common/base/text.h"
#include "common/format/extension.h"
#include "sampler/collector/probes/lines/led_time.h"
#include "sampler/collector/probes/loops/hot_code.h"
#include "sampler/collector/probes/loops/places.h"

#define FIRST_DECODING_NS (NS_PER_S / 4) /* of the job's CPU time */
#define LISTED_LOOPS 24                  /* for a leader, beside those around them */
#define LISTED_SHARE 0.005

/* A leader's time in one loop, without its inner ones; or in a function outside all its loops. */
struct loop_time {
    const struct hot_function *hot;
    uint32_t leader;
    uint16_t loop;
    uint64_t cpu_ns;
    uint64_t work_ns[WORK_KINDS];
};

/* One leader's message in the making. */
struct writing {
    const struct active_probe *probe;
    struct arena *arena;
    const struct led_time *led;
    const struct loop_time *times; /* largest first */
    size_t count;
    ProfileLoops message;
    ProfileLoops__Code *codes[LIMIT_LOOPS];
    ProfileLoops__Loop *loops[LIMIT_LOOPS];
};

/* A program may be deleted or rebuilt as soon as it ends, so decoding does not wait for a profile.
 * It is due each time that the job's CPU time has grown by half. */
static void decode_when_due(const struct active_probe *self)
{
    struct hot_code *code = self->node;
    uint64_t cpu_ns = self->collector->job_cpu_ns;

    if (!decoder_is_built() || cpu_ns < greater(code->due_cpu_ns, FIRST_DECODING_NS))
        return;
    code->due_cpu_ns = cpu_ns + cpu_ns / 2;
    hot_code_update(self);
}

static void prepare(const struct active_probe *self)
{
    if (!decoder_is_built())
        return;
    hot_code_update(self);
    hot_code_search_files(self);
    loop_places_look_up(self);
}

static uint64_t fitted_us(const struct writing *writing, uint64_t cpu_ns)
{
    return lesser(led_time_fit(writing->led, cpu_ns) / NS_PER_US,
                  LIMIT_DURATION_US * LIMIT_THREADS);
}

/* Leaves out the zeros at the end. */
static bool write_work(const struct writing *writing, const uint64_t work_ns[WORK_KINDS],
                       uint64_t **work_us, size_t *count)
{
    *work_us = arena_array(writing->arena, WORK_KINDS, sizeof **work_us);
    for (size_t kind = 0; *work_us && kind < WORK_KINDS; kind++) {
        (*work_us)[kind] = fitted_us(writing, work_ns[kind]);
        *count = work_ns[kind] ? kind + 1 : *count;
    }
    return *work_us != NULL;
}

/* With all that is inside; the loop 0 is the whole function. */
static uint64_t total_ns(const struct writing *writing, const struct hot_function *hot,
                         uint16_t loop)
{
    uint64_t sum_ns = 0;

    for (size_t i = 0; i < writing->count; i++) {
        const struct loop_time *time = &writing->times[i];

        if (time->hot == hot && outline_is_within(&hot->outline, time->loop, loop))
            sum_ns += time->cpu_ns;
    }
    return sum_ns;
}

static char *text(const struct writing *writing, uint32_t number)
{
    return (char *)state_text(writing->probe->collector->state, number);
}

/* gcc records its flags, of which the last -O counts. A function can have its own level, though, so
 * the code must agree. Link-time optimization records only the linker's flags. */
static bool is_unoptimized(const struct outline *outline, const char *compiler)
{
    const char *level = NULL;

    for (const char *at = compiler; (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    if (level)
        return *level == '0' && outline->may_be_unoptimized;
    if (text_starts_with(compiler, "GNU ") && strstr(compiler, " -g")
        && !strstr(compiler, "GIMPLE"))
        return outline->may_be_unoptimized;
    return outline->is_unoptimized;
}

/* Returns its index in the message, or -1 if there is no room. */
static long add_code(struct writing *writing, const struct hot_function *hot)
{
    const struct hot_code *all = writing->probe->node;
    const struct state *state = writing->probe->collector->state;
    const struct hot_module *module = &all->modules[state->functions[hot->function].module];
    ProfileLoops *message = &writing->message;
    ProfileLoops__Code *code;

    for (size_t i = 0; i < message->n_codes; i++) {
        if (message->codes[i]->function == hot->function - 1)
            return (long)i;
    }
    code = message->n_codes < LIMIT_LOOPS ? arena_array(writing->arena, 1, sizeof *code) : NULL;
    if (!code)
        return -1;
    profile_loops__code__init(code);
    code->function = hot->function - 1;
    code->cpu_us = fitted_us(writing, total_ns(writing, hot, 0));
    code->compiler = text(writing, hot->compiler);
    code->unoptimized = is_unoptimized(&hot->outline, code->compiler);
    code->only_sse = module->has_only_sse && !hot->outline.has_avx;
    code->users_own = module->is_users_own;
    message->codes[message->n_codes] = code;
    return (long)message->n_codes++;
}

static void write_place(const struct writing *writing, const struct hot_function *hot,
                        uint16_t number, ProfileLoops__Loop *loop)
{
    const struct loop_place *place = &hot->places[number];

    loop->place = place->line ? arena_array(writing->arena, 1, sizeof *loop->place) : NULL;
    if (!loop->place)
        return;
    profile_line__init(loop->place);
    loop->place->function = hot->function - 1;
    loop->place->file = text(writing, place->file);
    loop->place->line = place->line;
    loop->place->inlined = text(writing, place->inlined);
    loop->place->call_file = text(writing, place->call_file);
    loop->place->call_line = place->call_line;
    loop->last_line = place->last_line;
}

static bool write_times(const struct writing *writing, const struct hot_function *hot,
                        uint16_t number, ProfileLoops__Loop *loop)
{
    loop->total_us = fitted_us(writing, total_ns(writing, hot, number));
    for (size_t i = 0; i < writing->count; i++) {
        if (writing->times[i].hot == hot && writing->times[i].loop == number)
            return write_work(writing, writing->times[i].work_ns, &loop->work_us, &loop->n_work_us);
    }
    return true;
}

/* Adds it after the loops around it. Returns its index plus one, or 0 if there is no room. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as loops may nest
static uint32_t add_loop(struct writing *writing, const struct hot_function *hot, uint16_t number)
{
    const struct loop *found = outline_loop(&hot->outline, number);
    ProfileLoops *message = &writing->message;
    long code = add_code(writing, hot);
    ProfileLoops__Loop *loop;
    uint32_t outer;

    for (uint32_t i = 0; i < message->n_loops; i++) {
        if (message->loops[i]->code == code && message->loops[i]->offset == found->offset)
            return i + 1;
    }
    outer = found->outer ? add_loop(writing, hot, found->outer) : 0;
    if (code < 0 || (found->outer && !outer) || message->n_loops == LIMIT_LOOPS)
        return 0;
    loop = arena_array(writing->arena, 1, sizeof *loop);
    if (!loop)
        return 0;
    profile_loops__loop__init(loop);
    loop->code = (uint32_t)code;
    loop->offset = found->offset;
    loop->outer = outer;
    loop->innermost = found->innermost;
    loop->on_arrays = found->on_arrays;
    write_place(writing, hot, number, loop);
    if (!write_times(writing, hot, number, loop))
        return 0;
    message->loops[message->n_loops++] = loop;
    return (uint32_t)message->n_loops;
}

static void add_loops_and_codes(struct writing *writing)
{
    size_t listed = 0;

    for (size_t i = 0; i < writing->count; i++) {
        const struct loop_time *time = &writing->times[i];
        const struct hot_function *hot = time->hot;

        if ((double)time->cpu_ns < LISTED_SHARE * writing->led->sampled_ns)
            break;
        if (time->loop && listed++ < LISTED_LOOPS)
            add_loop(writing, hot, time->loop);
        else if (is_unoptimized(&hot->outline, text(writing, hot->compiler)))
            add_code(writing, hot);
    }
}

static bool write_message(struct writing *writing, ProfileProcess *leader)
{
    ProfileLoops *message = &writing->message;
    uint64_t work_ns[WORK_KINDS] = {0};
    uint64_t undecoded_ns = 0;

    profile_loops__init(message);
    message->codes = writing->codes;
    message->loops = writing->loops;
    for (size_t i = 0; i < writing->count; i++) {
        const struct loop_time *time = &writing->times[i];

        undecoded_ns += time->hot->outline.size == 0 ? time->cpu_ns : 0;
        for (size_t kind = 0; kind < WORK_KINDS; kind++)
            work_ns[kind] += time->work_ns[kind];
    }
    message->undecoded_us = fitted_us(writing, undecoded_ns);
    add_loops_and_codes(writing);
    return write_work(writing, work_ns, &message->work_us, &message->n_work_us)
           && extension_add(&leader->base, &message->base, writing->arena) == 0;
}

typedef VECTOR(struct loop_time) time_list;

/* `known` leads from a leader, a function and a loop to their row. */
static int add_address(const struct active_probe *self, const struct stored_address *sampled,
                       struct map *known, time_list *times)
{
    const struct hot_code *code = self->node;
    const struct hot_function *hot = hot_code_find(code, sampled->function);
    const struct code_stretch *stretch = hot_code_stretch(self, sampled);
    struct loop_time empty = {hot, sampled->leader, stretch ? stretch->loop : 0, 0, {0}};
    uint64_t key;
    uint32_t number;

    if (!hot)
        return 0;
    key = key_pair(sampled->leader, (uint32_t)(hot - code->functions.items) << 16 | empty.loop);
    number = map_get(known, key) ?: (uint32_t)times->count + 1;
    if (number > times->count && (vector_push(times, empty) < 0 || map_put(known, key, number) < 0))
        return -1;
    times->items[number - 1].cpu_ns += sampled->cpu_ns;
    if (stretch)
        times->items[number - 1].work_ns[stretch->work] += sampled->cpu_ns;
    return 0;
}

static int order_by_leader_and_time(const void *left, const void *right)
{
    const struct loop_time *a = left;
    const struct loop_time *b = right;

    return ORDER(a->leader, b->leader) ?: ORDER(b->cpu_ns, a->cpu_ns);
}

static int sum_times(const struct active_probe *self, time_list *times)
{
    struct addresses addresses = hot_code_addresses(self);
    struct map known = {0};
    int result = 0;

    for (uint32_t i = 1; result == 0 && i <= addresses.count; i++)
        result = add_address(self, &addresses.rows[i], &known, times);
    map_release(&known);
    vector_sort(times, order_by_leader_and_time);
    return result;
}

static bool say_no_decoder(NodeProfile *profile, struct arena *arena)
{
    ProfileLoops message = PROFILE_LOOPS__INIT;

    message.no_decoder = true;
    for (size_t i = 0; i < profile->n_processes; i++) {
        ProfileProcess *process = profile->processes[i];

        if (!process->leader && process->n_threads > 0
            && extension_add(&process->base, &message.base, arena) < 0)
            return false;
    }
    return true;
}

/* Without memory, some runs' loops are left out. */
static bool describe(const struct active_probe *self, NodeProfile *profile, struct arena *arena)
{
    const struct led_time *led;
    time_list times = {0};
    bool going;

    if (!decoder_is_built())
        return say_no_decoder(profile, arena);
    led = led_times_sum(self->collector->state, profile, arena);
    going = led && sum_times(self, &times) == 0;
    for (size_t first = 0, end = 0; going && first < times.count; first = end) {
        uint32_t leader = times.items[first].leader;
        struct writing writing = {
            .probe = self, .arena = arena, .led = &led[leader], .times = &times.items[first]};

        while (end < times.count && times.items[end].leader == leader)
            end++;
        writing.count = end - first;
        going = write_message(&writing, profile->processes[leader - 1]);
    }
    vector_release(&times);
    return true;
}

const struct probe loops_probe = {
    .node_bytes = sizeof(struct hot_code),
    .tables = {{sizeof(struct stored_decoding), 1, NULL}},
    .after_round = decode_when_due,
    .before_snapshot = prepare,
    .to_snapshot = describe,
    .release = hot_code_release,
};

#include "sampler/collector/probes/loops/hot_code.h"

#include <stdatomic.h>

#include "common/base/order.h"
#include "common/base/text.h"
#include "sampler/collector/probes/loops/binary.h"

#define HOT_SHARE 0.002 /* of the node's samples */
#define SEARCH_SHARE 0.1
#define FUNCTIONS_MAX 2000
#define KEPT_BYTES_MAX (2 * MIB)
#define BEGUN_MAX 2

/* A mebibyte takes about 60 ms, so this is under 0.1% of the job's CPU time. */
#define DECODED_BYTES_AT_FIRST (128 * KIB)
#define DECODED_BYTES_PER_S (16 * KIB)
#define DECODED_BYTES_AT_ONCE (512 * KIB)

struct candidate {
    uint32_t function;
    uint32_t module;
    uint64_t cpu_ns;
};

typedef VECTOR(struct candidate) candidate_list;

struct addresses hot_code_addresses(const struct active_probe *self)
{
    const struct active_probe *lines = probe_find(self->collector, &lines_probe);

    return (struct addresses){lines_rows(lines), state_count(self->collector->state, lines->table)};
}

struct hot_function *hot_code_find(const struct hot_code *code, uint32_t function)
{
    uint32_t number = map_get(&code->by_function, function);

    return number ? &code->functions.items[number - 1] : NULL;
}

const struct code_stretch *hot_code_stretch(const struct active_probe *self,
                                            const struct stored_address *sampled)
{
    const struct hot_function *hot = hot_code_find(self->node, sampled->function);
    uint64_t start = self->collector->state->functions[sampled->function].offset;

    return hot ? outline_stretch_at(&hot->outline, sampled->address - start) : NULL;
}

static const char *path_of(const struct state *state, uint32_t module)
{
    return state_text(state, state->modules[module].path);
}

enum group hot_code_group(const struct active_probe *self, uint32_t function)
{
    const struct state *state = self->collector->state;
    const struct rules *rules = self->collector->rules;
    const char *name = text_file_name(path_of(state, state->functions[function].module));

    if (rules_is_runtime(rules, name) || rules_is_plumbing(rules, name)
        || text_starts_with(name, "libsiteprof"))
        return GROUP_ETC;
    return rules_library_group(rules, name);
}

/* The loops of MPI, OpenMP, libc and interpreters wait, copy or interpret. */
static bool is_worth_decoding(const struct active_probe *self, uint32_t function)
{
    enum group group;

    if (!self->collector->state->functions[function].module || hot_code_find(self->node, function))
        return false;
    group = hot_code_group(self, function);
    return group == GROUP_USER || group == GROUP_BLAS || group == GROUP_FFT || group == GROUP_MATH
           || group == GROUP_PETSC || group == GROUP_COMPRESS;
}

static int order_by_time(const void *left, const void *right)
{
    return ORDER(((const struct candidate *)right)->cpu_ns,
                 ((const struct candidate *)left)->cpu_ns);
}

/* Heaviest first. Returns the time of all samples. */
static uint64_t list_candidates(const struct active_probe *self, candidate_list *candidates)
{
    const struct state *state = self->collector->state;
    struct addresses addresses = hot_code_addresses(self);
    uint32_t count = state_count(state, TABLE_FUNCTIONS);
    uint64_t *times_ns = calloc(count + 1UL, sizeof *times_ns);
    uint64_t all_ns = 0;

    for (uint32_t i = 1; times_ns && i <= addresses.count; i++) {
        times_ns[addresses.rows[i].function] += addresses.rows[i].cpu_ns;
        all_ns += addresses.rows[i].cpu_ns;
    }
    for (uint32_t function = 1; times_ns && function <= count; function++) {
        struct candidate candidate = {function, state->functions[function].module,
                                      times_ns[function]};

        if ((double)candidate.cpu_ns > HOT_SHARE * (double)all_ns
            && is_worth_decoding(self, function) && vector_push(candidates, candidate) < 0)
            break;
    }
    free(times_ns);
    vector_sort(candidates, order_by_time);
    return all_ns;
}

static void keep_function(struct hot_code *code, struct hot_function hot)
{
    size_t loops = hot.outline.loops.count;

    hot.places = calloc(loops + 1, sizeof *hot.places);
    if (!hot.places || vector_reserve(&code->functions, 1) < 0
        || map_put(&code->by_function, hot.function, (uint32_t)code->functions.count + 1) < 0) {
        outline_release(&hot.outline);
        free(hot.places);
        return;
    }
    code->functions.items[code->functions.count++] = hot;
    code->kept_bytes += hot.outline.stretches.capacity * sizeof(struct code_stretch)
                        + hot.outline.loops.capacity * sizeof(struct loop)
                        + loops * sizeof *hot.places;
}

/* `binary` is NULL if the file is gone. */
static void decode_function(const struct active_probe *self, const struct binary *binary,
                            uint32_t function)
{
    struct hot_code *code = self->node;
    struct hot_function hot = {.function = function};
    uint64_t start = self->collector->state->functions[function].offset;
    size_t size = binary ? binary_function_size(binary, start) : 0;

    code->decoded_bytes += size;
    if (size > 1 && code->kept_bytes < KEPT_BYTES_MAX)
        binary_outline(binary, start, size, &hot.outline);
    keep_function(code, hot);
}

static bool has_room(const struct hot_code *code, uint64_t allowed_bytes)
{
    return code->decoded_bytes < allowed_bytes && code->functions.count < FUNCTIONS_MAX;
}

/* Those of the candidates from `first` on that are in its file. */
static void decode_module(const struct active_probe *self, const candidate_list *candidates,
                          size_t first, uint64_t allowed_bytes)
{
    struct hot_code *code = self->node;
    uint32_t number = candidates->items[first].module;
    struct hot_module *module = &code->modules[number];
    struct binary binary;
    bool is_open = binary_open(&binary, self->collector->symbolizer, number) == 0;

    if (is_open && !module->examined) {
        module->examined = true;
        module->is_users_own =
            binary_is_users_own(&binary, path_of(self->collector->state, number));
    }
    for (size_t i = first; i < candidates->count && has_room(code, allowed_bytes); i++) {
        if (candidates->items[i].module == number)
            decode_function(self, is_open ? &binary : NULL, candidates->items[i].function);
    }
    binary_close(&binary);
}

static void decode_candidates(const struct active_probe *self)
{
    struct hot_code *code = self->node;
    candidate_list candidates = {0};
    uint64_t all_ns = list_candidates(self, &candidates);
    uint64_t allowed_bytes =
        lesser(DECODED_BYTES_AT_FIRST + all_ns / NS_PER_S * DECODED_BYTES_PER_S,
               code->decoded_bytes + DECODED_BYTES_AT_ONCE);

    for (size_t i = 0; i < candidates.count && has_room(code, allowed_bytes); i++) {
        if (!hot_code_find(code, candidates.items[i].function))
            decode_module(self, &candidates, i, allowed_bytes);
    }
    vector_release(&candidates);
}

static void search_file(const struct active_probe *self, uint32_t number)
{
    struct hot_module *module = &((struct hot_code *)self->node)->modules[number];
    struct binary binary;

    module->searched = true;
    module->has_only_sse = binary_open(&binary, self->collector->symbolizer, number) == 0
                           && binary_has_only_sse(&binary);
    binary_close(&binary);
}

static void search_files(const struct active_probe *self)
{
    const struct state *state = self->collector->state;
    const struct hot_code *code = self->node;
    struct addresses addresses = hot_code_addresses(self);
    uint32_t count = state_count(state, TABLE_MODULES);
    uint64_t *sse_ns = calloc(count + 1UL, sizeof *sse_ns);
    uint64_t all_ns = 0;

    for (uint32_t i = 1; sse_ns && i <= addresses.count; i++) {
        const struct stored_address *sampled = &addresses.rows[i];
        const struct code_stretch *stretch = hot_code_stretch(self, sampled);

        all_ns += sampled->cpu_ns;
        if (stretch && stretch->work == PROFILE_LOOPS__WORK__FLOAT_128
            && !hot_code_find(code, sampled->function)->outline.has_avx)
            sse_ns[state->functions[sampled->function].module] += sampled->cpu_ns;
    }
    for (uint32_t number = 1; sse_ns && number <= count; number++) {
        if (code->modules[number].is_users_own && !code->modules[number].searched
            && (double)sse_ns[number] > SEARCH_SHARE * (double)all_ns)
            search_file(self, number);
    }
    free(sse_ns);
}

/* Should some file's code bring the collector down, it costs the loops and not the profile. Like
 * the reading of symbols this is done once, so it is no reason to lower the rate. */
static void guard(const struct active_probe *self, void (*work)(const struct active_probe *self))
{
    struct state *state = self->collector->state;
    uint64_t *loading_ns = &self->collector->symbolizer->loading_cpu_ns;
    uint64_t loading_before_ns = *loading_ns;
    uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    struct stored_decoding *decoding;

    if (state_count(state, self->table) == 0
        && !state_append(state, self->table, &(struct stored_decoding){0}, 1))
        return;
    decoding = state_row(state, self->table, 1);
    if (decoding->begun >= BEGUN_MAX)
        return;
    decoding->begun++;
    atomic_signal_fence(memory_order_seq_cst);
    work(self);
    atomic_signal_fence(memory_order_seq_cst);
    decoding->begun--;
    *loading_ns = loading_before_ns + clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

void hot_code_update(const struct active_probe *self)
{
    guard(self, decode_candidates);
}

void hot_code_search_files(const struct active_probe *self)
{
    guard(self, search_files);
}

void hot_code_release(const struct active_probe *self)
{
    struct hot_code *code = self->node;

    for (size_t i = 0; i < code->functions.count; i++) {
        outline_release(&code->functions.items[i].outline);
        free(code->functions.items[i].places);
    }
    vector_release(&code->functions);
    map_release(&code->by_function);
}

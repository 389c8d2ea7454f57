#include "sampler/collector/probes/lines/look_up.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "common/base/order.h"
#include "common/base/text.h"
#include "common/site/rules.h"
#include "sampler/collector/core/errand.h"
#include "sampler/collector/symbols/debug_info.h"

#define ADDRESSES_AT_ONCE 4000
#define MODULE_SHARE_MIN 0.02 /* of the node's samples */

struct answer {
    uint32_t number;
    struct source_place place;
};

struct query {
    const struct active_probe *probe;
    struct state *state;
    struct stored_address *rows;
    uint32_t row_count;
    uint32_t *chosen; /* numbers of rows, by module and address */
    size_t count;
};

static uint32_t module_of(const struct query *query, uint32_t number)
{
    return query->state->functions[query->rows[number].function].module;
}

static int compare_weights(const void *left, const void *right, void *context)
{
    const struct query *query = context;
    uint64_t left_ns = query->rows[*(const uint32_t *)left].cpu_ns;
    uint64_t right_ns = query->rows[*(const uint32_t *)right].cpu_ns;

    return ORDER(right_ns, left_ns);
}

static int compare_places(const void *left_address, const void *right_address, void *context)
{
    const struct query *query = context;
    uint32_t left = *(const uint32_t *)left_address;
    uint32_t right = *(const uint32_t *)right_address;

    return ORDER(module_of(query, left), module_of(query, right))
               ?: ORDER(query->rows[left].address, query->rows[right].address);
}

/* Lines help where the user can change them: not in libc or MPI, whose debug files are the costly
 * ones. Leaves a weight for each file that is worth reading, and 0 for the others. */
static void weigh_modules(const struct query *query, const struct rules *rules, double *weights)
{
    const struct state *state = query->state;
    double sum = 0;

    for (uint32_t number = 1; number <= query->row_count; number++) {
        weights[module_of(query, number)] += (double)query->rows[number].cpu_ns;
        sum += (double)query->rows[number].cpu_ns;
    }
    for (uint32_t number = 1; number <= state_count(state, TABLE_PROCESSES); number++) {
        const struct lines_record *record = probe_record(query->probe, number);

        if (record->crash_address)
            weights[module_of(query, record->crash_address)] = sum;
    }
    weights[0] = 0;
    for (uint32_t number = 1; number <= state_count(state, TABLE_MODULES); number++) {
        const struct stored_module *module = &state->modules[number];
        const char *name = text_file_name(state_text(state, module->path));

        if (weights[number] < MODULE_SHARE_MIN * sum || module->build_id_size == 0
            || rules_library_group(rules, name) != GROUP_USER || rules_is_plumbing(rules, name))
            weights[number] = 0;
    }
}

static void choose_addresses(struct query *query)
{
    struct rules *rules = rules_load(NULL, NULL);
    double *weights = calloc(state_count(query->state, TABLE_MODULES) + 1UL, sizeof *weights);

    query->chosen = calloc(query->row_count + 1UL, sizeof *query->chosen);
    if (rules && weights && query->chosen) {
        weigh_modules(query, rules, weights);
        for (uint32_t number = 1; number <= query->row_count; number++) {
            if (!query->rows[number].looked_up && weights[module_of(query, number)] > 0)
                query->chosen[query->count++] = number;
        }
        qsort_r(query->chosen, query->count, sizeof *query->chosen, compare_weights, query);
        query->count = query->count < ADDRESSES_AT_ONCE ? query->count : ADDRESSES_AT_ONCE;
        qsort_r(query->chosen, query->count, sizeof *query->chosen, compare_places, query);
    }
    rules_destroy(rules);
    free(weights);
}

static void answer_query(void *context, int out_fd)
{
    const struct query *query = context;
    struct debug_info info = {0};

    for (size_t i = 0; i < query->count; i++) {
        struct answer answer = {.number = query->chosen[i]};

        debug_info_turn_to(&info, query->probe->collector->symbolizer,
                           module_of(query, answer.number));
        debug_info_place(&info, query->rows[answer.number].address, &answer.place);
        if (errand_answer(out_fd, &answer, sizeof answer) < 0)
            return;
    }
}

static void keep_answer(void *context, const void *bytes)
{
    const struct query *query = context;
    const struct answer *answer = bytes;
    struct state *state = query->state;
    struct stored_address *row = &query->rows[answer->number];

    row->file = state_add_text(state, answer->place.file);
    row->line = answer->place.line;
    row->inlined = state_add_text(state, answer->place.inlined);
    row->call_file = state_add_text(state, answer->place.call_file);
    row->call_line = answer->place.call_line;
    atomic_signal_fence(memory_order_release);
    row->looked_up = true;
}

void lines_look_up(const struct active_probe *self)
{
    static const struct errand errand = {answer_query, keep_answer, sizeof(struct answer)};
    struct state *state = self->collector->state;
    struct query query = {.probe = self,
                          .state = state,
                          .rows = lines_rows(self),
                          .row_count = state_count(state, self->table)};

    choose_addresses(&query);
    if (query.count > 0)
        errand_run(&errand, &query, state);
    free(query.chosen);
}

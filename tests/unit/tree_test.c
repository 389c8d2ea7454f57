/* A run's call tree against the report's own figures, on seeded stacks. */
#include <endian.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analysis/export/tree.h"
#include "common/format/upload.h"
#include "tests/support/simulated.h"

#define RANKS 2
#define MOST_DEPTH 7

struct grown {
    struct buffer uploads;
    struct rules *rules;
    struct exporter *exporter;
    const struct run *run;
    json_t *tree;
};

/* Whole hundredths of a second, so that rounding loses nothing. */
static void add_random_stack(struct simulated *sim, ProfileProcess *process, unsigned *seed)
{
    static const char *const frames[] = {"a", "b", "c", "d", "e", "f", "g", "h", "exp@libm.so.6"};
    char stack[256] = "main";
    size_t length = strlen(stack);
    double seconds = (1 + rand_r(seed) % 50) / 100.0;

    for (int depth = rand_r(seed) % MOST_DEPTH; depth >= 0; depth--)
        length += (size_t)snprintf(stack + length, sizeof stack - length, " > %s",
                                   frames[rand_r(seed) % (sizeof frames / sizeof *frames)]);
    if (rand_r(seed) % 4)
        simulated_cpu(sim, process, 0, rand_r(seed) % 20 ? stack : "", seconds);
    else
        simulated_blocked(sim, process, 0, rand_r(seed) % 20 ? stack : "", seconds);
}

static struct grown grow(unsigned seed, int stacks, bool raw)
{
    struct simulated *sim = simulated_create(1, 0, "n1");
    struct buffer upload = {0};
    struct grown grown = {.rules = rules_load(NULL, NULL)};
    uint32_t length;

    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ProfileProcess *process = simulated_rank(sim, "wave", "0", rank, RANKS);

        for (int i = 0; i < stacks; i++)
            add_random_stack(sim, process, &seed);
    }
    assert_int_equal(upload_encode(simulated_upload(sim), &upload, NULL), 0);
    length = htole32((uint32_t)upload.size);
    assert_int_equal(buffer_append(&grown.uploads, &length, sizeof length), 0);
    assert_int_equal(buffer_append(&grown.uploads, upload.data, upload.size), 0);
    grown.exporter = exporter_create(&grown.uploads, grown.rules, NULL, NULL);
    grown.tree = tree_to_json(grown.exporter, &(struct tree_options){.run = 1, .raw = raw}, NULL);
    grown.run = exporter_job(grown.exporter)->runs;
    assert_non_null(grown.tree);
    buffer_release(&upload);
    simulated_destroy(sim);
    return grown;
}

static void release(struct grown *grown)
{
    json_decref(grown->tree);
    exporter_destroy(grown->exporter);
    rules_destroy(grown->rules);
    buffer_release(&grown->uploads);
}

/* Of the function `name`, or of all with NULL. */
static double self_seconds(const json_t *tree, const char *name)
{
    const json_t *call;
    double sum = 0;
    size_t i;

    json_array_foreach(json_object_get(tree, "calls"), i, call) {
        size_t place = (size_t)json_integer_value(json_object_get(call, "function"));
        const json_t *function = json_array_get(json_object_get(tree, "functions"), place);

        if (!name || strcmp(name, json_string_value(json_object_get(function, "name"))) == 0)
            sum += json_number_value(json_object_get(call, "self_s"));
    }
    return sum;
}

static void each_function_has_the_reports_self_time(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 20; seed++) {
        struct grown grown = grow(seed, 60, false);

        assert_true(grown.run->function_count > 5);
        for (size_t i = 0; i < grown.run->function_count; i++) {
            const struct function_row *row = &grown.run->functions[i];

            assert_true(fabs(self_seconds(grown.tree, row->name) - row->self_s.mean) < 1e-3);
        }
        release(&grown);
    }
}

static void a_large_tree_is_bounded_and_loses_no_time(void **state)
{
    struct grown grown = grow(1, 2000, true);
    size_t calls = json_array_size(json_object_get(grown.tree, "calls"));

    (void)state;
    assert_in_range(calls, TREE_MOST_CALLS / 2, 2 * TREE_MOST_CALLS + 1);
    assert_true(self_seconds(grown.tree, "[smaller calls]") > 0);
    assert_true(fabs(self_seconds(grown.tree, NULL) - grown.run->time_s) < 1e-3);
    release(&grown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_has_the_reports_self_time),
        cmocka_unit_test(a_large_tree_is_bounded_and_loses_no_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

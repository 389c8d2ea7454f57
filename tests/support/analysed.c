#include "tests/support/analysed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int analysed_setup(void **state)
{
    struct analysed *test = calloc(1, sizeof *test);

    *state = test;
    return test && (test->rules = rules_load(NULL, NULL)) ? 0 : -1;
}

static void forget_results(struct analysed *test)
{
    analysis_destroy(test->analysis);
    json_decref(test->json);
    free(test->text);
    test->analysis = NULL;
    test->json = NULL;
    test->text = NULL;
}

int analysed_teardown(void **state)
{
    struct analysed *test = *state;

    forget_results(test);
    for (size_t i = 0; i < test->node_count; i++)
        simulated_destroy(test->nodes[i]);
    rules_destroy(test->rules);
    free(test);
    return 0;
}

struct simulated *analysed_node(struct analysed *test, uint32_t step_id, const char *node)
{
    assert_true(test->node_count < ANALYSED_MAX_NODES);
    return test->nodes[test->node_count++] = simulated_create(ANALYSED_JOB_ID, step_id, node);
}

void analysed_begin(struct analysed *test)
{
    forget_results(test);
    test->analysis = analysis_create(test->rules, NULL);
    assert_non_null(test->analysis);
}

const struct job *analysed_finish(struct analysed *test)
{
    test->job = analysis_finish(test->analysis, NULL);
    assert_non_null(test->job);
    test->json = report_to_json(test->job, "https://profile.example.org/jobs/12345", NULL);
    assert_non_null(test->json);
    test->text = report_text(test->json, NULL);
    return test->job;
}

const struct job *analyse(struct analysed *test)
{
    analysed_begin(test);
    for (size_t i = 0; i < test->node_count; i++)
        assert_int_equal(
            analysis_add_upload(test->analysis, simulated_upload(test->nodes[i]), NULL), 0);
    assert_int_equal(analysed_finish(test)->profiles_unreadable, 0);
    return test->job;
}

char *report_text(const json_t *report, const struct report_options *options)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    assert_non_null(out);
    report_print(report, options, out);
    assert_int_equal(fclose(out), 0);
    return text;
}

const struct function_row *find_function(const struct run *run, const char *name)
{
    for (size_t i = 0; i < run->function_count; i++) {
        if (strcmp(run->functions[i].name, name) == 0)
            return &run->functions[i];
    }
    return NULL;
}

uint32_t draw(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 32) % bound;
}

void assert_text_has(const char *text, const char *part)
{
    if (strstr(text, part))
        return;
    fputs(text, stderr);
    fail_msg("'%s' is missing from the text above", part);
}

void check_near(double value, double expected, double margin, const char *name, int line)
{
    if (!(fabs(value - expected) <= margin))
        fail_msg("line %d: %s is %f, not %f", line, name, value, expected);
}
